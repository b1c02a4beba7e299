"""Choosing the passages that bear on a model's question, only to decide staleness.

This rule is frozen. It shares no tokenizer, word list or weight with search, so that better ranking
makes no model stale. A change to it may only make it watch less.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping

import Stemmer

from pensieve.record import Record

MOST = 8  # How many of the best passages are watched, for the query and for each of its parts.
_MOST_NOTES = 16  # The same for the rule before, which watched whole notes.
_SHARE = 0.5  # The share of the query, weighted by rarity, that a passage must have.
_ABSENT_WEIGHT = 0.3  # The weight of a word that is in no passage, relative to the rarest word.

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
_BLOCK_END = r"\n[ \t]*\n|\n(?=[ \t]*(?:[-*+|]|\d+\.) )"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"
_LEAST_WEIGHT = 0.1  # The weight of a word that is in every note.
_STEM_LETTERS = 6  # Outside ASCII, a word's start stands in for its stem.


class WordBag(Record):
    """All the words that count for one passage or note."""

    labels: str  # Its heading and the like. One word of the query is enough here.
    others: str


def watched(query: str, passages: Mapping[str, WordBag], most: int = MOST) -> list[str]:
    """Return the keys of the passages that bear on `query`."""
    labels = {name: _folded(one.labels) for name, one in passages.items()}
    texts = {name: _folded(f"{one.labels} {one.others}") for name, one in passages.items()}
    found: set[str] = set()
    for words in dict.fromkeys(map(_asked, [query, *re.split(_BETWEEN_PARTS, query)])):
        found.update(_best(words, texts, labels, most))
    return sorted(found)


def watched_notes(query: str, notes: Mapping[str, WordBag]) -> list[str]:
    """Return the keys of the whole notes that the rule before this one watched.

    In a large scope a model recorded only notes like these.
    """
    folded = {name: _folded(f"{one.labels} {one.others}") for name, one in notes.items()}
    found: set[str] = set()
    for words in dict.fromkeys(map(_asked, [query, *re.split(_BETWEEN_PARTS, query)])):
        weights, needed, candidates = _weighed(words, folded)
        scores = {}
        for name in candidates:
            title, body = _folded(notes[name].labels), _folded(notes[name].others)
            in_title = words.intersection(_words(title))
            blocks = (in_title | words.intersection(_words(b)) for b in re.split(_BLOCK_END, body))
            best = max(blocks, key=lambda held: math.fsum(map(weights.__getitem__, held)))
            weight = math.fsum(map(weights.__getitem__, best))
            if weight >= needed and (len(best) > 1 or in_title or len(words) == 1):
                scores[name] = round(weight, 6)
        found.update(_highest(scores, _MOST_NOTES))
    return sorted(found)


def _weighed(
    words: frozenset[str], texts: Mapping[str, str]
) -> tuple[dict[str, float], float, list[str]]:
    """Return each word's weight, the weight that a text needs, and the texts that may have it."""
    weights: dict[str, float] = {}
    at_most: dict[str, float] = dict.fromkeys(texts, 0.0)
    for word in sorted(words):
        start = word[:-1] if len(word) > 3 else word  # A stem may end in a changed letter.
        holders = [name for name, text in texts.items() if start in text]
        rarity = math.log(1 + (len(texts) + 1) / (len(holders) + 0.5)) / math.log(2 + len(texts))
        weights[word] = _LEAST_WEIGHT + (min(rarity, 1.0) if holders else _ABSENT_WEIGHT)
        for name in holders:
            at_most[name] += weights[word]

    needed = _SHARE * sum(weights.values())
    return weights, needed, [name for name in texts if at_most[name] >= needed > 0]


def _best(
    words: frozenset[str], texts: Mapping[str, str], labels: Mapping[str, str], most: int
) -> list[str]:
    weights, needed, candidates = _weighed(words, texts)
    scores = {}
    for name in candidates:
        in_headings = words.intersection(_words(labels[name]))
        held = words.intersection(_words(texts[name]))
        weight = round(math.fsum(weights[word] for word in held), 6)
        if weight >= needed and (len(held) > 1 or in_headings):  # One word in passing says little.
            scores[name] = weight
    return _highest(scores, most)


def _highest(scores: Mapping[str, float], most: int) -> list[str]:
    # Passages that tie for last place are all watched, so the result does not depend on names.
    lowest = min(sorted(scores.values(), reverse=True)[:most], default=0.0)
    return [name for name, score in scores.items() if score >= lowest]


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
