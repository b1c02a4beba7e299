"""The one tokenizer, for notes and for questions alike.

Patterns with ranges of other scripts take milliseconds to compile, so they are compiled on
first use, and ASCII text never meets them.
"""

import re
import unicodedata
from _thread import allocate_lock
from collections.abc import Callable, Iterator
from functools import cache
from operator import add
from typing import TypeVar

import Stemmer

from pensieve.text import languages
from pensieve.text.languages import CJK, ENGLISH
from pensieve.text.lexicon import ALSO_NAMES, SAME_WORD

# Scripts that put no spaces between words: Thai, Lao, Burmese and Khmer, beside CJK.
_UNSPACED = f"{CJK}\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_UNSPACED_LETTER = f"[{_UNSPACED}]"
# Accents and vowel signs, which `\w` leaves out although they stand inside words.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = r"(?:--)?{0}+(?:[-_.]{0}+)*(?:\+\+|#)?(?:['’](?:s|t|d|m|re|ve|ll)\b)?"
_ASCII_WORD = re.compile(_WORD.format("[A-Za-z0-9]"))
_ANY_WORD = f"[{_UNSPACED}]+|" + _WORD.format(f"(?:[^\\W_{_UNSPACED}]|[{_MARKS}])")
# The ASCII signs that are never part of a word.
_PUNCTUATION = b'!"$%&()*,/:;<=>?@[\\]^`{|}~'
_PUNCTUATION_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_LANGUAGE_NAME = r"[A-Za-z]#|[A-Za-z]+\+\+"
_SIGN_OF_PARTS = r"[-_.+#\d]|(?<=.)[A-Z]"
_SEPARATOR = (
    r"[-_]|\.(?:(?<!\d\.)|(?!\d))"  # A dot between digits belongs to a number or a version.
)
_CASE_CHANGE = r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_NAME_AND_NUMBER = r"v([\d.]+)|([A-Za-z]{2,})([\d.]+)|([\d.]+)([A-Za-z]{2,})"
_LONGEST_WORD = 80
_LONGEST_SLUG = 56
_CLAUSE_END = (
    r"[,;:.!?](?!\w)|[,;:](?![ -~])|[(。、—]| [-–] "
    r"| (?:and|but|or|so|because|since|when|while|if|unless|until|which|before|after) "
)
_CACHE_SIZE = 1 << 17
# Stress marks, the Devanagari nukta and the two ways of writing its nasal: writers vary in these.
_SPELLINGS = (("\u0301", ""), ("\u093c", ""), ("\u0901", "\u0902"))
# Latin letters that Unicode does not split into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)

_Key = TypeVar("_Key")


def is_unspaced(text: str) -> bool:
    """Whether the text has a script that puts no spaces between words, such as Chinese."""
    return not text.isascii() and _compiled(_UNSPACED_LETTER).search(text) is not None


def words(text: str) -> list[str]:
    """Split text into words. An identifier, a version or a run of an unspaced script is one."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    text = unicodedata.normalize("NFKC", text)
    for joiner in "\u200c\u200d\xad":
        text = text.replace(joiner, "")
    for character in text:
        if not character.isascii() and unicodedata.category(character)[0] in "LMN":
            return _compiled(_ANY_WORD).findall(text.replace("・", " "))
    return _ASCII_WORD.findall(text)  # It has only signs such as a dash or a curly quote.


def without_clitic(word: str) -> str:
    """Return a word without its "'s" or "'ll"."""
    return word.partition("'")[0].partition("’")[0]


def stem(word: str, language: str = ENGLISH) -> str:
    """Return a word's Snowball stem, in lower case. Irregular and short forms get their base's."""
    word = word.casefold()
    return _stem_by(languages.of_word(word, language), word)


def pairs(run: str) -> list[str]:
    """Return the character bigrams of an unspaced run. A vowel sign stays with its letter."""
    if run.isalpha():  # It has no such sign.
        return list(map(add, run, run[1:]))
    characters: list[str] = []
    for character in run:
        if characters and unicodedata.category(character)[0] == "M":
            characters[-1] += character
        else:
            characters.append(character)
    return list(map(add, characters, characters[1:]))


def is_stop_word(word: str, language: str = ENGLISH) -> bool:
    if word in ALSO_NAMES:
        return False
    return word.casefold() in languages.stop_words(languages.of_word(word, language) or "")


def word_terms(word: str, language: str = ENGLISH) -> tuple[str, ...]:
    """Return a word's terms: a compound's parts and join, so `node_group` finds `NodeGroup`."""
    return tuple(_tokenizer(language).of_word[word].split())


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """Return a text's index terms in order: stems without stop words, CJK pairs and characters."""
    return spaced_terms(text, language).split()


def spaced_terms(text: str, language: str = ENGLISH) -> str:
    """Return the text's terms as one string, each with a space before it."""
    pieces = text.encode("utf-8", "replace").translate(_PUNCTUATION_TO_SPACES).split()
    return "".join(map(_tokenizer(language).of_piece.__getitem__, pieces))


def content_terms(text: str) -> Iterator[str]:
    """Yield the text's terms except single CJK characters, which almost any two sentences share."""
    return (term for term in terms(text) if len(term) > 1 or term.isascii())


def as_phrase(text: str) -> str:
    """Return the stems of `text` in order, stop words included, so `in` can find a whole phrase."""
    found: list[str] = []
    for word in words(text):
        found += word if is_unspaced(word) else [stem(without_clitic(word))]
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


class _Cache(dict[_Key, str]):
    """A function's results, filled on first use. A hit costs a fraction of `lru_cache`'s."""

    def __init__(self, function: Callable[[_Key], str]) -> None:
        self._function = function

    def __missing__(self, key: _Key) -> str:
        if len(self) >= _CACHE_SIZE:
            self.clear()
        self[key] = result = self._function(key)
        return result


class _Tokenizer:
    """Turns text of one language into terms, each with a space before it.

    A text is split into pieces, those into words, and those into parts. The same ones recur at each
    level, so each level has a cache.
    """

    def __init__(self, language: str) -> None:
        self._language = language
        self._latin = languages.of_word("a", language)  # The stemmer of its words in Latin script.
        self.of_piece = _Cache(self._of_piece)
        self.of_word = _Cache(self._of_word)
        self._of_part = _Cache(self._stemmed)
        self._of_segment = _Cache(self._segment_as_parts)

    def _of_piece(self, piece: bytes) -> str:
        bare = piece.rstrip(b".")
        if bare.isalpha() and bare[1:].islower():  # Most pieces are one plain word.
            return self._of_part[bare[:_LONGEST_WORD].decode()]
        return "".join(map(self.of_word.__getitem__, words(piece.decode())))

    def _of_word(self, word: str) -> str:
        if not word.isascii() and is_unspaced(word):
            characters = _compiled(f"[{CJK}]").findall(word)
            return " " + (" ".join([*pairs(word), *characters]) or word)
        if word.endswith(("n't", "n’t")):
            return ""
        word = without_clitic(word)[:_LONGEST_WORD]
        if _compiled(_SIGN_OF_PARTS).search(word) is None:
            return self._of_part[word]
        if word.endswith(("#", "+")) and re.fullmatch(_LANGUAGE_NAME, word):
            return " " + word.lower()
        segments = _compiled(_SEPARATOR).split(word.rstrip("#+"))
        parts = "".join(map(self._of_segment.__getitem__, segments)).split()
        whole = self._of_part["".join(parts)]
        if not whole and is_stop_word("".join(parts), self._language):
            return " " + word.lower() if word.startswith("--") else ""  # `--with` is a name.
        return "".join(map(self._of_part.__getitem__, parts)) + whole if len(parts) > 1 else whole

    def _segment_as_parts(self, segment: str) -> str:
        """Split at changes of case. `UUID4` and `256KB` have two parts; `s3` and a hash stay whole."""
        if segment.isdigit() or (segment.isalpha() and segment.islower()):
            return " " + segment
        parts: list[str] = []
        for part in _compiled(_CASE_CHANGE).split(segment):
            match = _compiled(_NAME_AND_NUMBER).fullmatch(part)
            parts += filter(None, match.groups()) if match else [part]
        return " " + " ".join(parts)

    def _stemmed(self, part: str) -> str:
        is_a_name, part = part in ALSO_NAMES, part.casefold()
        stemmer = self._latin if part.isascii() else languages.of_word(part, self._language)
        is_dropped = part in languages.stop_words(stemmer or "") and not is_a_name
        term = "" if is_dropped else _stem_by(stemmer, part)
        return f" {term}" if term else ""


_tokenizer = cache(_Tokenizer)
_compiled = cache(re.compile)
_stemmer = cache(Stemmer.Stemmer)
_STEMMING = allocate_lock()


def _stem_by(stemmer: str | None, word: str) -> str:
    if stemmer is None:
        return word
    if stemmer == ENGLISH:
        word = SAME_WORD.get(word, word)
    if not word.isascii():
        word = _without_accents(word) if stemmer == ENGLISH else word
        for written, usual in _SPELLINGS:
            word = word.replace(written, usual)
    with _STEMMING:  # A stemmer is not thread-safe.
        stemmed: str = _stemmer(stemmer, 0).stemWord(word)
    return _without_accents(stemmed) if stemmer in languages.LATIN else stemmed


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word)
    return "".join(c for c in decomposed if not unicodedata.combining(c)).translate(_PLAIN_LETTERS)
