"""The one tokenizer, for notes and for questions alike.

Patterns with ranges of other scripts take milliseconds to compile, so they are left to `re`'s
cache, and ASCII text never meets them.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

import Stemmer

from pensieve.text import languages
from pensieve.text.languages import CJK, ENGLISH
from pensieve.text.lexicon import SAME_WORD

# Scripts that put no spaces between words: Thai, Lao, Burmese and Khmer, beside CJK.
_UNSPACED = f"{CJK}\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
# Accents and vowel signs, which `\w` leaves out although they stand inside words.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = r"(?:--)?{0}+(?:[-_.]{0}+)*(?:\+\+|#)?(?:['’](?:s|t|d|m|re|ve|ll)\b)?"
_ASCII_WORD = re.compile(_WORD.format("[A-Za-z0-9]"))
_PART_BOUNDARY = (
    r"[-_]|(?<!\d)\.|\.(?!\d)"  # A dot between digits belongs to a number or a version.
    r"|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_NAME_AND_NUMBER = r"v([\d.]+)|([A-Za-z]{2,})([\d.]+)|([\d.]+)([A-Za-z]{2,})"
_LONGEST_WORD = 80
_LONGEST_SLUG = 56
_CLAUSE_END = (
    r"[,;:.!?](?!\w)|[,;:](?![ -~])|[(。、—]| [-–] "
    r"| (?:and|but|or|so|because|since|when|while|if|unless|until|which|before|after) "
)
_CACHE_SIZE = 1 << 17
# Stress marks, the Devanagari nukta and the two ways of writing its nasal: writers vary in these.
_SPELLINGS = {0x301: None, 0x93C: None, 0x901: 0x902}
# Latin letters that Unicode does not split into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def is_unspaced(text: str) -> bool:
    """Whether the text has a script that puts no spaces between words, such as Chinese."""
    return not text.isascii() and re.search(f"[{_UNSPACED}]", text) is not None


def words(text: str) -> list[str]:
    """Split text into words. An identifier, a version or a run of an unspaced script is one."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    text = re.sub("[\u200c\u200d\xad]", "", unicodedata.normalize("NFKC", text))
    if all(c.isascii() or unicodedata.category(c)[0] not in "LMN" for c in text):
        return _ASCII_WORD.findall(text)  # It has only signs such as a dash or a curly quote.
    spaced = _WORD.format(f"(?:[^\\W_{_UNSPACED}]|[{_MARKS}])")
    return re.findall(f"[{_UNSPACED}]+|{spaced}", text.replace("・", " "))


def stem(word: str, language: str = ENGLISH) -> str:
    """Return a word's Snowball stem, in lower case. Irregular and short forms get their base's."""
    word = word.casefold()
    # A stemmer is not thread-safe and is cheap to make; `word_terms` caches the results.
    if language == ENGLISH and word.isascii():  # A fast path for most words, with the same result.
        return str(Stemmer.Stemmer(ENGLISH, 0).stemWord(SAME_WORD.get(word, word)))
    stemmer = languages.of_word(word, language)
    if stemmer is None:
        return word
    if stemmer == ENGLISH:
        word = _without_accents(SAME_WORD.get(word, word))
    stemmed = str(Stemmer.Stemmer(stemmer, 0).stemWord(word.translate(_SPELLINGS)))
    return _without_accents(stemmed) if stemmer in languages.LATIN else stemmed


def pairs(run: str) -> list[str]:
    """Return the character bigrams of an unspaced run. A vowel sign stays with its letter."""
    characters: list[str] = []
    for character in run:
        if characters and unicodedata.category(character)[0] == "M":
            characters[-1] += character
        else:
            characters.append(character)
    return [first + second for first, second in pairwise(characters)]


def is_stop_word(word: str, language: str = ENGLISH) -> bool:
    return word.casefold() in languages.stop_words(languages.of_word(word, language) or "")


@lru_cache(maxsize=_CACHE_SIZE)
def word_terms(word: str, language: str = ENGLISH) -> tuple[str, ...]:
    """Return a word's terms: a compound's parts and join, so `node_group` finds `NodeGroup`."""
    if word.isascii() and word.isalpha() and (word[1:].islower() or len(word) == 1):
        return () if is_stop_word(word, language) else (stem(word[:_LONGEST_WORD], language),)
    if is_unspaced(word):
        return (*pairs(word), *re.findall(f"[{CJK}]", word)) or (word,)
    word = word.partition("'")[0].partition("’")[0][:_LONGEST_WORD]
    if re.fullmatch(r"[A-Za-z]#|[A-Za-z]+\+\+", word):
        return (word.lower(),)
    parts = list(_parts(word.rstrip("#+")))
    if is_stop_word("".join(parts), language):
        return (word.lower(),) if word.startswith("--") else ()  # `--with` is a name.
    found = [stem(part, language) for part in parts if not is_stop_word(part, language)]
    if len(parts) > 1:
        found.append(stem("".join(parts), language))
    return tuple(term for term in found if term)


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """Return a text's index terms in order: stems without stop words, CJK pairs and characters."""
    return spaced_terms(text, language).split()


def spaced_terms(text: str, language: str = ENGLISH) -> str:
    """Return the text's terms as one string, each with a space before it."""
    return "".join(map(_term_cache(language).__getitem__, text.split()))


def content_terms(text: str) -> Iterator[str]:
    """Yield the text's terms except single CJK characters, which almost any two sentences share."""
    return (term for term in terms(text) if len(term) > 1 or term.isascii())


def as_phrase(text: str) -> str:
    """Return the stems of `text` in order, stop words included, so `in` can find a whole phrase."""
    found: list[str] = []
    for word in words(text):
        found += word if is_unspaced(word) else [stem(re.split("['’]", word)[0])]
    return f" {' '.join(found)} "


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Return the Jaccard similarity of two sets."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def slug(text: str, fallback: str = "note") -> str:
    """Convert text to a file name that is safe on every system. Letters of any script are kept."""
    text = unicodedata.normalize("NFKC", text).lower()
    name = _hyphenated(text)
    if len(name) > _LONGEST_SLUG:
        name = _cut_at_a_phrase(text)
    return f"{name}-{fallback}" if is_reserved(name) else name or fallback


def _hyphenated(text: str) -> str:
    kept = (character if unicodedata.category(character)[0] in "LMN" else " " for character in text)
    return "-".join("".join(kept).split())


def _cut_at_a_phrase(text: str) -> str:
    """Return the slug of as many whole clauses as fit, or else of as many whole words."""
    ends = re.finditer(_CLAUSE_END, text[: _LONGEST_SLUG * 4])
    clauses = [_hyphenated(text[: end.start()]) for end in ends]
    if fitting := [name for name in clauses if _LONGEST_SLUG // 2 <= len(name) <= _LONGEST_SLUG]:
        return fitting[-1]
    name = _hyphenated(text)
    kept = name[: _LONGEST_SLUG + 1].split("-")[:-1] or [name[:_LONGEST_SLUG]]
    language = languages.detect(text)
    while len(kept) > 1 and is_stop_word(kept[-1], language):
        kept.pop()
    return "-".join(kept)


def is_reserved(name: str) -> bool:
    """Whether a file name is a Windows device, or `content`, which is dropped from ids."""
    return re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d|content", name) is not None


class _TermCache(dict[str, str]):
    """A cache from each whitespace-separated piece of text to its terms, filled on first use."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, piece: str) -> str:
        bare = piece.rstrip(".,")
        written = [bare] if bare.isascii() and bare.isalpha() else words(piece)
        found = [term for word in written for term in word_terms(word, self._language)]
        if len(self) >= _CACHE_SIZE:
            self.clear()
        self[piece] = spaced = " ".join(["", *found])
        return spaced


_term_cache = cache(_TermCache)


def _parts(word: str) -> Iterator[str]:
    """Split a compound. `UUID4` and `256KB` have two parts each; `s3` and a hash stay whole."""
    for part in filter(None, re.split(_PART_BOUNDARY, word)):
        match = re.fullmatch(_NAME_AND_NUMBER, part)
        yield from filter(None, match.groups()) if match else [part]


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word)
    return "".join(c for c in decomposed if not unicodedata.combining(c)).translate(_PLAIN_LETTERS)
