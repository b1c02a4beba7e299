"""Choosing the notes that are relevant to a model's question, only to decide staleness.

This rule is frozen. It shares no tokenizer, word list or weight with search, so that better ranking
makes no model stale. A model's file records the version that it is judged by. To change the rule,
add a version.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping

import Stemmer

from pensieve.record import Record


class _Version(Record):
    share: float  # The share of the query, weighted by rarity, that one block of a note must have.
    most: int  # How many of the top-scoring notes are watched.
    by_part: bool  # Whether each part of the query also counts as a query.
    headed: bool  # Whether a note with the whole query in one heading is watched, beyond `most`.
    level: bool  # Whether a block with several query words can tie for last place, titles aside.
    absent: float  # The weight of a word that is in no note, relative to the rarest word.
    ending: str = ""  # What a file's name must end in, for it to count as new.


# Version 1 is strict because it judges models that were written without it. It must rarely report
# as new a note that their refresh rightly skipped.
_VERSIONS = {
    1: _Version(
        share=0.6, most=4, by_part=False, headed=False, level=False, absent=1.0, ending=".md"
    ),
    2: _Version(share=0.5, most=16, by_part=True, headed=True, level=True, absent=0.3),
}
CURRENT = 2

_IGNORED = frozenset(
    """
    a about an and any are as at be been by can could describe did do does explain for from had has
    have he her his how i if in into is it its list me must my of on or our she should so summarise
    summarize summary that the their them there these they this those to us was we were what when
    where which who whom whose why will with would you your
    """.split()
)
_IGNORED_CHINESE = "为什么|什么|怎么|如何|哪些|哪个|哪里|多少|是否|我们|总结|[的了吗呢是在和与他她]"
_BETWEEN_PARTS = r"[,;?，、；？。和与]|\.\s|\s(?:and|or)\s"
_BETWEEN_BLOCKS = r"\n[ \t]*\n|\n(?=[ \t]*(?:[-*+|]|\d+\.) )"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_LEAST_WEIGHT = 0.1  # The weight of a word that is in every note.
_STEM_LETTERS = 6  # Outside ASCII, a word's start stands in for its stem.


def counts(version: object, path: str) -> bool:
    """Whether this version of the rule considers the file at `path`."""
    return path.lower().endswith(_named(version).ending)


def watched(query: str, version: object, texts: Mapping[str, str], most: int = 0) -> list[str]:
    """Return the ids of the notes relevant to `query`. Each text's first line is its title."""
    rule = _named(version)
    rule = rule._replace(most=most or rule.most)
    pieces = [query, *re.split(_BETWEEN_PARTS, query)] if rule.by_part else [query]
    folded = {name: _folded(text) for name, text in texts.items()}
    found: set[str] = set()
    for words in dict.fromkeys(map(_asked, pieces)):
        found.update(_best(words, folded, rule))
    return sorted(found)


def _named(version: object) -> _Version:
    return {str(number): rule for number, rule in _VERSIONS.items()}.get(
        str(version), _VERSIONS[CURRENT]
    )


def _best(words: frozenset[str], texts: Mapping[str, str], rule: _Version) -> list[str]:
    weights: dict[str, float] = {}
    at_most: dict[str, float] = dict.fromkeys(texts, 0.0)
    for word in sorted(words):
        start = word[:-1] if len(word) > 3 else word  # A stem may end in a changed letter.
        holders = [name for name, text in texts.items() if start in text]
        rarity = math.log(1 + (len(texts) + 1) / (len(holders) + 0.5)) / math.log(2 + len(texts))
        weights[word] = _LEAST_WEIGHT + (min(rarity, 1.0) if holders else rule.absent)
        for name in holders:
            at_most[name] += weights[word]

    needed = rule.share * sum(weights.values())
    scores, headed, several = {}, [], []
    for name in (name for name in texts if at_most[name] >= needed > 0):
        title, _, body = texts[name].partition("\n")
        in_title = words.intersection(_words(title))
        headings = [title, *re.findall(r"(?m)^#+ (.*)", body)] if rule.headed else []
        if any(words.issubset(_words(heading)) for heading in headings):
            headed.append(name)
        blocks = [in_title | words.intersection(_words(b)) for b in re.split(_BETWEEN_BLOCKS, body)]
        held = [math.fsum(weights[word] for word in block) for block in blocks]
        best = blocks[held.index(max(held))]
        if max(held) >= needed and (len(best) > 1 or in_title or len(words) == 1):
            scores[name] = (round(max(held), 6), len(in_title), round(sum(held) / len(held), 6))
            if rule.level and len(best) > 1:
                several.append(name)
    # Notes that tie for last place are all watched, so the result does not depend on names.
    lowest = min(sorted(scores.values(), reverse=True)[: rule.most], default=None)
    if lowest is None:
        return headed
    level = [name for name in several if scores[name][0] >= lowest[0]]
    return headed + level + [name for name, score in scores.items() if score >= lowest]


def _asked(text: str) -> frozenset[str]:
    if not text.isascii():
        text = re.sub(_IGNORED_CHINESE, " ", text)
    return frozenset(_words(_folded(text)))


def _words(text: str) -> Iterator[str]:
    stem = Stemmer.Stemmer("english", 0).stemWord
    if text.isascii():
        words = re.findall("[a-z0-9]+", text)
    else:
        for run in re.findall(f"[{_UNSPACED}]+", text):
            yield from (run[at : at + 2] for at in range(len(run) - 1))
        words = re.findall(rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])+", text)
    for word in words:
        if word not in _IGNORED and (len(word) > 1 or word.isdigit()):
            yield stem(word) if word.isascii() else word[:_STEM_LETTERS]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
