"""A question as weighted terms, and how much of it a text covers."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pensieve.errors import InputError
from pensieve.text.lexicon import CHINESE_LIGHT, CHINESE_STOP, CHINESE_WEAK, SYNONYMS, WEAK
from pensieve.text.terms import has_cjk, pairs, stem, word_terms, words

MAX_CHARS = 10_000
_MAX_TERMS = 96
WEAK_WEIGHT = 0.25
_SYNONYM_CREDIT = 0.75
_A_PART = 0.12


class Term(NamedTuple):
    stem: str
    word: str  # As the question wrote it.
    weight: float
    # Terms that stand in for this one, each for an equal share: a compound's parts, a part's compound, or the two
    # character pairs that overlap a pair. The last spares a text the pairs that only straddle two Chinese words.
    stand_ins: tuple[str, ...] = ()
    weak: bool = False

    @property
    def synonyms(self) -> frozenset[str]:
        return _synonyms().get(self.stem, frozenset())

    def credit(self, held: Container[str]) -> float:
        if self.stem in held:
            return 1.0
        if any(other in held for other in self.synonyms):
            return _SYNONYM_CREDIT
        return (
            sum(other in held for other in self.stand_ins) / len(self.stand_ins)
            if self.stand_ins
            else 0.0
        )


class Question(NamedTuple):
    text: str
    terms: tuple[Term, ...]

    @classmethod
    def parse(cls, text: str) -> "Question":
        found: dict[str, Term] = {}
        for word in words(text):
            for term in _cjk_terms(word) if has_cjk(word) else _word_terms(word):
                found.setdefault(term.stem, term)
        return cls(text, tuple(found.values())[:_MAX_TERMS])

    @property
    def stems(self) -> frozenset[str]:
        """Every term that counts toward the question, synonyms included."""
        return frozenset(term.stem for term in self.terms).union(
            *(term.synonyms for term in self.terms)
        )

    @property
    def key_terms(self) -> tuple[Term, ...]:
        """The terms that name the subject: all but the weak ones, unless there are no others."""
        return tuple(term for term in self.terms if not term.weak) or self.terms

    def weighted(self, factors: Mapping[str, float]) -> "Question":
        scaled = (
            term._replace(weight=term.weight * factors.get(term.stem, 1.0)) for term in self.terms
        )
        return Question(self.text, tuple(scaled))

    def coverage(self, held: Container[str]) -> float:
        """The share of the question, by weight, that the terms in `held` account for."""
        total = sum(term.weight for term in self.terms)
        return sum(term.weight * term.credit(held) for term in self.terms) / total if total else 0.0

    def gain(self, covered: frozenset[str], more: frozenset[str]) -> float:
        """The share of the question that `more` accounts for and `covered` does not."""
        return self.coverage(covered | more) - self.coverage(covered)

    def is_advanced_by(self, covered: frozenset[str], more: frozenset[str]) -> bool:
        """Whether `more` answers a part of the question that `covered` leaves open."""
        return self.gain(covered, more) > _A_PART

    def words_held(self, held: Container[str]) -> int:
        """How many of the subject's words are in `held`. Overlapping character pairs count as one word."""
        found = [
            term
            for term in self.key_terms
            if term.stem in held or any(s in held for s in term.synonyms)
        ]
        return len(
            {term.word for term in found if not (has_cjk(term.stem) and _follows(term, held))}
        )

    def missing(self, held: Container[str]) -> list[str]:
        """The subject's words, as written, that `held` does not account for."""
        found: list[str] = []
        previous = ""
        for term in self.key_terms:
            if term.credit(held) > 0:
                continue
            if previous and has_cjk(term.stem) and term.stand_ins[:1] == (previous,):
                found[-1] += term.stem[-1]
            elif term.word not in found:
                found.append(term.word)
            previous = term.stem
        return found

    def keywords(self) -> str:
        """The question without its grammar: what a route or a slow note is filed under."""
        return " ".join(
            Question(self.text, tuple(term._replace(weak=False) for term in self.terms)).missing(())
        )

    def likeness(self, other: "Question") -> float:
        """How nearly two questions ask the same: the lesser of what each covers of the other."""
        mine, theirs = ({term.stem for term in question.terms} for question in (self, other))
        return min(self.coverage(theirs), other.coverage(mine))


def checked(text: str, what: str = "question") -> str:
    """A question from the user, trimmed, or an error that says why it cannot be one."""
    if not text.strip():
        raise InputError(f"The {what} is empty. Say what you want to know, in quotes.")
    if len(text) > MAX_CHARS:
        raise InputError(
            f"The {what} has {len(text):,} characters; the limit is {MAX_CHARS:,}. Shorten it."
        )
    return text.strip().encode("utf-8", "replace").decode()


def _follows(term: Term, held: Container[str]) -> bool:
    return bool(term.stand_ins) and term.stand_ins[0] in held


@cache
def _weak_stems() -> frozenset[str]:
    return frozenset(map(stem, WEAK))


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    groups = [
        frozenset(word if not word.isascii() else stem(word) for word in group.split())
        for group in SYNONYMS.split(",")
    ]
    return {word: group - {word} for group in groups for word in group}


def _word_terms(word: str) -> Iterator[Term]:
    stems = word_terms(word)
    word = re.split("['’]", word)[0]
    if len(stems) == 1:
        weak = stems[0] in _weak_stems()
        yield Term(stems[0], word, WEAK_WEIGHT if weak else 1.0, weak=weak)
    elif stems and all(part in _weak_stems() for part in stems[:-1]):  # Such as "set-up".
        yield Term(stems[-1], word, WEAK_WEIGHT, tuple(stems[:-1]), weak=True)
    elif stems:
        *parts, whole = stems
        yield Term(whole, word, 0.6, tuple(parts))
        yield from (Term(part, word, 0.8 / len(parts), (whole,)) for part in parts)


def _cjk_terms(run: str) -> Iterator[Term]:
    for piece in re.split("|".join(CHINESE_STOP), run):
        if len(piece) == 1:
            yield Term(piece, piece, WEAK_WEIGHT / 2, weak=True)
        padded = ["", *pairs(piece), ""]
        for before, pair, after in zip(padded, padded[1:], padded[2:], strict=False):
            weak = pair in CHINESE_WEAK or (
                any(c in CHINESE_LIGHT for c in pair) and pair not in _synonyms()
            )
            weight = (
                WEAK_WEIGHT if weak else len(piece) / 2 / (len(piece) - 1)
            )  # Two characters weigh one word.
            yield Term(pair, pair, weight, (before, after), weak)
