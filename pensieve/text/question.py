"""A question as weighted terms, and how much of it a text covers."""

import re
from collections.abc import Callable, Collection, Container, Iterator
from functools import cache
from itertools import pairwise

from pensieve.errors import InputError
from pensieve.record import Record
from pensieve.text import languages
from pensieve.text.escape import encodable
from pensieve.text.lexicon import (
    ALSO_NAMES,
    CHINESE_FRAMING,
    CHINESE_STOP_WORDS,
    FRAMING,
    MEASURES,
    SYNONYMS,
)
from pensieve.text.prose import prose
from pensieve.text.terms import (
    is_stop_word,
    is_unspaced,
    pairs,
    stem,
    without_clitic,
    word_terms,
    words,
)
from pensieve.text.terms import terms as text_terms

MAX_CHARS = 10_000
_MAX_TERMS = 96
# An ordinary word weighs 1. These are not tuned.
_FRAMING_WEIGHT = 0.25
_WHOLE_WEIGHT = 0.5  # A compound as written. Its parts share the rest.
SYNONYM_CREDIT = 0.6


class Term(Record):
    """One stem of a question, with its weight."""

    stem: str
    word: str  # As the question wrote it.
    weight: float
    # Terms that stand in for this one, each for an equal share: a compound's parts, a part's
    # compound, or the two character pairs that overlap a pair.
    stand_ins: tuple[str, ...] = ()
    is_framing: bool = False  # A word such as "explain" or "need", which names no topic.
    variants: tuple[str, ...] = ()  # The same word, as stemmed or spelt elsewhere in the bank.

    @property
    def forms(self) -> tuple[str, ...]:
        return (self.stem, *self.variants)

    @property
    def synonyms(self) -> frozenset[str]:
        return _synonyms().get(self.stem, frozenset())

    def credit(self, held: Container[str]) -> float:
        """Return 1 if `held` has a form of this term, less for a synonym or stand-ins, else 0."""
        if self.stem in held or any(variant in held for variant in self.variants):
            return 1.0
        if any(other in held for other in self.synonyms):
            return SYNONYM_CREDIT
        if not self.stand_ins:
            return 0.0
        return sum(other in held for other in self.stand_ins) / len(self.stand_ins)


class Question(Record):
    text: str
    terms: tuple[Term, ...]
    languages: tuple[str, ...] = ()  # The other languages, beside English, used for stemming.
    as_indexed: frozenset[str] = frozenset()  # Its text's terms, as the index would store them.

    @classmethod
    def parse(cls, text: str, bank_languages: Collection[str] = ()) -> "Question":
        """Parse `text` into terms, without stop words. Each is also stemmed in `bank_languages`."""
        others = [name for name in languages.LATIN if name in bank_languages]
        written = words(prose(text))
        language = languages.by_stop_words(written, others)
        found: dict[str, Term] = {}
        for before, word in pairwise(["", *written]):
            if is_unspaced(word):
                new = _unspaced_terms(word)
            elif is_stop_word(word, language) or _opens_a_question(word, text):
                continue
            elif before.lower() == "how" and word.lower() in MEASURES.split():
                new = iter([Term(stem(word), word, _FRAMING_WEIGHT)])
            else:
                new = _word_terms(word, others)
            for term in new:
                found.setdefault(term.stem, term)
        return cls(
            text, tuple(found.values())[:_MAX_TERMS], tuple(others), frozenset(text_terms(text))
        )

    def parse_other(self, text: str) -> "Question":
        """Parse another text in the same languages, so that the two can be compared."""
        return Question.parse(text, self.languages)

    def keeping(self, is_kept: Callable[[Term], object]) -> "Question":
        """Return the question with only the terms that `is_kept` accepts."""
        return self._replace(terms=tuple(filter(is_kept, self.terms)))

    @property
    def language(self) -> str:
        """The language that it is asked in."""
        found = languages.detect(self.text)
        if found != languages.ENGLISH:
            return found
        return languages.by_stop_words(words(self.text), self.languages)

    @property
    def stems(self) -> frozenset[str]:
        """Every form and synonym of every term."""
        return frozenset(form for term in self.terms for form in (*term.forms, *term.synonyms))

    @property
    def key_terms(self) -> tuple[Term, ...]:
        """The terms that are not framing words, or all of them if there are no others."""
        return tuple(term for term in self.terms if not term.is_framing) or self.terms

    @property
    def names(self) -> tuple[Term, ...]:
        """Numbers, versions, identifiers, and words that are capitalised in mid-sentence."""
        is_title_case = self.text.istitle() or self.text.isupper()
        return tuple(term for term in self.terms if _is_name(term.word, self.text, is_title_case))

    def coverage(self, held: Container[str]) -> float:
        """Return the share of the question, by weight, that the terms in `held` cover."""
        total = sum(term.weight for term in self.terms)
        covered = sum(term.weight * term.credit(held) for term in self.terms)
        return covered / total if total else 0.0

    def words_held(self, held: Container[str]) -> int:
        """Count the key words that are in `held`. Overlapping character pairs count as one word."""
        found = set()
        counted = ""
        for term in self.key_terms:
            follows_the_last = bool(counted) and term.stand_ins[:1] == (counted,)
            overlaps = follows_the_last and is_unspaced(term.stem)
            if not overlaps and any(form in held for form in (*term.forms, *term.synonyms)):
                found.add(term.word)
                counted = term.stem
        return len(found)

    def missing(self, held: Container[str]) -> list[str]:
        """Return the key words, as written, that `held` does not cover at all."""
        return _as_written([term for term in self.key_terms if not term.credit(held)])

    def keywords(self) -> str:
        """Return the question's words without its stop words."""
        return " ".join(_as_written(self.terms))

    def likeness(self, other: "Question") -> float:
        """Return the similarity of two questions: the lower of each one's coverage by the other."""
        return min(self.coverage(other.stems), other.coverage(self.stems))


def checked(text: str, what: str = "question") -> str:
    """Return the user's text, trimmed. Raises InputError if it is empty or too long."""
    if not text.strip():
        raise InputError(f"The {what} is empty. Say what you want to know, in quotes.")
    if len(text) > MAX_CHARS:
        raise InputError(
            f"The {what} has {len(text):,} characters; the limit is {MAX_CHARS:,}. Shorten it."
        )
    return encodable(text.strip())


def _opens_a_question(word: str, text: str) -> bool:
    """Whether a word that could be a name is the verb that opens a question: "Will it scale?"."""
    if word not in ALSO_NAMES or word == text or text.endswith("."):
        return False
    return not _is_name(word, text, is_title_case=False)


def _is_name(word: str, text: str, is_title_case: bool) -> bool:
    if is_unspaced(word):
        return False
    if re.search(r"[\d_.#+]|[a-z][A-Z]", word):
        return True
    if word == word.lower() or is_title_case:
        return False
    return not (word.istitle() and re.search(rf"(?:^|[.?!:] )\W*{re.escape(word)}\b", text))


def _as_written(terms: Collection[Term]) -> list[str]:
    """Return each term's word once, with overlapping character pairs joined up again."""
    found: list[str] = []
    previous = ""
    for term in terms:
        if previous and is_unspaced(term.stem) and term.stand_ins[:1] == (previous,):
            shared = next(
                n for n in range(len(previous), -1, -1) if previous.endswith(term.stem[:n])
            )
            found[-1] += term.stem[shared:]
        elif term.word not in found:
            found.append(term.word)
        previous = term.stem
    return found


@cache
def _framing_stems() -> frozenset[str]:
    return frozenset(map(stem, FRAMING.split()))


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    groups = [frozenset(map(stem, group.split())) for group in SYNONYMS.split(",")]
    return {word: group - {word} for group in groups for word in group}


def _word_terms(word: str, other_languages: Collection[str]) -> Iterator[Term]:
    """Yield the terms of one word: the word itself and, for a compound, its parts."""
    stems = word_terms(word)
    if not stems:
        return
    *parts, whole = stems
    elsewhere = {term for name in other_languages for term in word_terms(word, name)[-1:]}
    variants = tuple(sorted(elsewhere - {whole}))
    word = without_clitic(word)
    if all(part in _framing_stems() for part in parts or stems):
        yield Term(whole, word, _FRAMING_WEIGHT, tuple(parts), True, variants)
    elif not parts:
        yield Term(whole, word, 1.0, variants=variants)
    else:
        yield Term(whole, word, _WHOLE_WEIGHT, tuple(parts), variants=variants)
        for part in parts:
            yield Term(part, word, 1 / len(parts), (whole,))


def _unspaced_terms(run: str) -> Iterator[Term]:
    """Yield the terms of a run of an unspaced script: its character pairs, without stop words."""
    for piece in re.split("|".join(CHINESE_STOP_WORDS), run):
        found = pairs(piece)
        if piece and not found:
            yield Term(piece, piece, _FRAMING_WEIGHT, is_framing=True)
        padded = ["", *found, ""]
        for before, pair, after in zip(padded, padded[1:], padded[2:], strict=False):
            is_framing = pair in CHINESE_FRAMING
            weight = (len(found) + 1) / 2 / len(found)  # Two characters weigh one word.
            yield Term(
                pair, pair, _FRAMING_WEIGHT if is_framing else weight, (before, after), is_framing
            )
