"""The one tokenizer, for notes and for questions alike."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import Stemmer

from pensieve.text.lexicon import SAME_WORD, STOP

# Patterns with these ranges take milliseconds to compile, so they are left to `re`'s cache and ASCII text skips them.
CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*(?:['’](?:s|t|d|m|re|ve|ll)\b)?")
_HUMP = re.compile(
    r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[-_]"
)
_LONGEST_WORD = 80


def has_cjk(text: str) -> bool:
    return not text.isascii() and re.search(f"[{CJK}]", text) is not None


def is_chinese(text: str) -> bool:
    """Whether the prose is mainly Chinese, however many English identifiers stand in it."""
    return has_cjk(text) and len(re.findall(f"[{CJK}]", text)) >= len(
        re.findall(r"[A-Za-z]+", text)
    )


def words(text: str) -> list[str]:
    """Words as written. An identifier is one word, and so is a run of CJK characters."""
    if not text.isascii():
        text = re.sub(f"[{CJK}]+", r" \g<0> ", unicodedata.normalize("NFKC", text))
    return _WORD.findall(text)


def stem(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if c.isalnum())
    # A stemmer is not thread-safe and is cheap to make; `word_terms` caches the results.
    return str(Stemmer.Stemmer("english", 0).stemWord(SAME_WORD.get(word, word)))


def pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


@lru_cache(maxsize=65536)
def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one word. A compound gives its parts and then itself, joined: `node_group` finds `NodeGroup`."""
    if has_cjk(word):
        return (*pairs(word), *word)
    if word.isascii() and word.isalpha() and word[1:].islower():
        return () if word.lower() in STOP else (stem(word[:_LONGEST_WORD]),)
    word = word.partition("'")[0].partition("’")[0][:_LONGEST_WORD]
    parts = [part for part in _HUMP.split(word) if part]
    found = [stem(part) for part in parts if part.casefold() not in STOP]
    if len(parts) > 1:
        found.append(stem("".join(parts)))
    return tuple(term for term in found if term)


def terms(text: str) -> list[str]:
    if not text.isascii():
        return list(chain.from_iterable(map(word_terms, words(text))))
    return list(chain.from_iterable(map(_piece_terms, text.split())))


@lru_cache(maxsize=65536)
def _piece_terms(piece: str) -> tuple[str, ...]:
    """Splitting at spaces and remembering each piece is several times faster than the pattern."""
    return (
        word_terms(piece)
        if piece.isalpha()
        else tuple(chain.from_iterable(map(word_terms, words(piece))))
    )


def content_terms(text: str) -> Iterator[str]:
    """Terms for comparing two texts: no single CJK characters, which nearly any two sentences share."""
    return (term for term in terms(text) if len(term) > 1 or term.isascii())


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Jaccard similarity."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def slug(text: str, fallback: str = "note") -> str:
    """A file name that is safe on every system. Letters of any script are kept."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))
    if len(name) > 56:
        name = name[:57].rpartition("-")[0] or name[:56]
    return f"{name}-{fallback}" if is_reserved(name) else name or fallback


def is_reserved(name: str) -> bool:
    """Windows' device names, and `content`, which an id drops."""
    return re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d|content", name) is not None
