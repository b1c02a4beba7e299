"""A question prepared for one bank: the IDF of its terms there, and their other spellings."""

import math
from collections.abc import Collection
from functools import cache
from itertools import pairwise, zip_longest

from pensieve.record import Record, values_of
from pensieve.search.ranking import weights
from pensieve.search.view import Frequency, View
from pensieve.text.question import SYNONYM_CREDIT, Question, Term
from pensieve.text.terms import is_unspaced, stem, words

_MAX_RESPELT_WORDS = 4
_SHORTEST_HALF = 3


class SearchTerm(Record):
    """A term of the question that the bank holds, with its BM25 weights."""

    # Spellings and synonyms between spaces, with their credit.
    forms: tuple[tuple[str, float], ...]
    passage_weight: float  # Scaled by its IDF among passages.
    note_weight: float  # Scaled by its IDF among notes.


class Query:
    """A question's terms with their statistics, which count only the notes in scope."""

    def __init__(self, view: View, plain: Question, types: Collection[str]) -> None:
        self._view, self._types = view, types
        self._rough: dict[str, int] = {}
        self.size = view.size(types)
        found = self._with_respellings(self._with_joined_words(plain))
        found = [term for term in found if not self._spans_two_words(term, found)]
        self.question = plain._replace(terms=tuple(map(self._weighted_for_coverage, found)))
        self.search_terms = [
            self._search_term(term)
            for term in [*found, *self._characters(found)]
            if self._is_known(term)
        ]
        # The most that a passage and a note could score, and each form's place among the terms.
        self.most_for_a_passage = sum(term.passage_weight for term in self.search_terms) or 1.0
        self.most_for_a_note = sum(term.note_weight for term in self.search_terms) or 1.0
        self.order = {
            form.strip(): at for at, term in enumerate(self.search_terms) for form, _ in term.forms
        }
        # The question's term forms that the bank holds: in order, and as a set.
        self.present = [
            form
            for term in found
            for form in (*term.forms, *sorted(term.synonyms))
            if self.frequency(form).passages
        ]
        self.known = frozenset(self.present)
        # SQLite gives no weight to a term that most passages hold, but still ranks them all.
        most = max(weights.COMMON_TERM_PASSAGES * 10, self.size.passages // 2)
        rarer = [form for form in self.present if self.frequency(form).passages <= most]
        self.selective = rarer or self.present
        # Cached, because many passages hold the same set of terms.
        self.cover = cache(self.question.coverage)
        self.words_held = cache(self.question.words_held)
        self.known_words = self.words_held(self.known)  # How many of its words the bank holds.
        self.key_forms = plain._replace(terms=self.question.key_terms).stems

    def frequency(self, form: str) -> Frequency:
        """Return how many passages and notes hold a term."""
        return self._view.frequency(form, self._types)

    def rough_idf(self, form: str) -> float:
        """Return a term's IDF, from 0 to 1. Common terms all get the same, and go uncounted."""
        if form not in self._rough:
            self._rough[form] = self._view.count_up_to(
                weights.COMMON_TERM_PASSAGES, form, self._types
            )
        total = self.size.passages
        return self._idf(self._rough[form], total) / self._idf(0, total)

    def _is_known(self, term: Term) -> bool:
        return any(self.frequency(form).passages for form in (*term.forms, *term.synonyms))

    def _term_frequency(self, term: Term) -> Frequency:
        """Return the frequency of the term's commonest form or, if it is in no note, synonym."""
        own = max(map(self.frequency, term.forms), key=values_of)
        if own.passages:
            return own
        return max(map(self.frequency, term.synonyms), key=values_of, default=own)

    def _weighted_for_coverage(self, term: Term) -> Term:
        """Return the term scaled by its IDF plus a floor, as a small bank's topic is in most notes."""
        total = self.size.passages
        idf = self._idf(self._term_frequency(term).passages, total) / self._idf(0, total)
        return term._replace(weight=term.weight * (weights.IDF_FLOOR + idf))

    @staticmethod
    def _idf(matching: int, total: int) -> float:
        return math.log(1 + (max(total, 1) - matching + 0.5) / (matching + 0.5))

    def _search_term(self, term: Term) -> SearchTerm:
        forms = [(form, 1.0) for form in term.forms]
        forms += [(form, SYNONYM_CREDIT) for form in sorted(term.synonyms)]
        present = tuple(
            (f" {form} ", credit) for form, credit in forms if self.frequency(form).passages
        )
        weight = math.sqrt(term.weight)
        found = self._term_frequency(term)
        passage_idf = self._idf(found.passages, self.size.passages + weights.IDF_SMOOTHING)
        note_idf = self._idf(found.notes, self.size.notes + weights.IDF_SMOOTHING)
        return SearchTerm(present, weight * passage_idf, weight * note_idf)

    def _characters(self, found: Collection[Term]) -> list[Term]:
        """Return the question's single CJK characters as weak terms. Related words often share one."""
        runs = "".join(
            term.stem for term in found if is_unspaced(term.stem) and len(term.stem) == 2
        )
        return [Term(c, c, weights.CJK_CHARACTER_WEIGHT) for c in dict.fromkeys(runs)]

    def _spans_two_words(self, term: Term, found: Collection[Term]) -> bool:
        """Whether a character pair is in no note, while the pairs on both sides of it are."""
        if not is_unspaced(term.stem) or not term.stand_ins or self._is_known(term):
            return False
        return all(other and self.frequency(other).passages for other in term.stand_ins)

    def _with_joined_words(self, question: Question) -> list[Term]:
        """Return the terms, with a variant where notes join two words: "rollback" for "roll back"."""
        joined: dict[str, list[str]] = {}
        for first, second in pairwise(words(question.text)[:40]):
            both = first + second
            is_a_word = both.isascii() and both.isalnum() and stem(both) != stem(first)
            has_two_parts = second.isdigit() or min(len(first), len(second)) > 1
            if is_a_word and has_two_parts and self.frequency(stem(both)).passages:
                joined.setdefault(first, []).append(stem(both))
                joined.setdefault(second, []).append(stem(both))
        return [
            term._replace(variants=(*term.variants, *joined.get(term.word, ())))
            for term in question.terms
        ]

    def _with_respellings(self, found: list[Term]) -> list[Term]:
        """Return the terms, with near spellings, or else the two halves, of words in no note."""
        plain = (t for t in found if t.word.isascii() and t.word.isalpha() and not t.stand_ins)
        unknown = [term for term in plain if not (term.is_framing or self._is_known(term))]
        for term in unknown[:_MAX_RESPELT_WORDS]:
            at = found.index(term)
            if near := self._near_spellings(term.stem):
                found[at] = term._replace(variants=near)
            elif halves := self._halves(term.word):
                # They help to find a passage. They do not show that it holds the word.
                found += [
                    Term(half, term.word, weights.WORD_HALF_WEIGHT, is_framing=True)
                    for half in halves
                ]
        return found

    def _near_spellings(self, unknown: str) -> tuple[str, ...]:
        """Return the bank's terms that are one typo away from `unknown`."""
        if len(unknown) < weights.TYPO_MIN_LENGTH:
            return ()
        indexed = self._view.spellings(unknown[:3])
        near = (other for other in indexed if len(other) >= 5 and _one_typo_apart(unknown, other))
        return tuple(other for other in near if self.frequency(other).passages)

    def _halves(self, word: str) -> tuple[str, ...]:
        """Return the stems of the first split of `word` into two words that the bank holds, if any."""
        for at in range(_SHORTEST_HALF, min(len(word), 30) - _SHORTEST_HALF):
            halves = stem(word[:at]), stem(word[at:])
            if all(self.frequency(half).passages for half in halves):
                return halves
        return ()


def _one_typo_apart(one: str, other: str) -> bool:
    """Whether they differ by a letter added, dropped, changed or swapped, or by a short ending."""
    at = next((at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b), len(one))
    one, other = one[at:], other[at:]
    swapped = one[1::-1] + one[2:] == other
    unstemmed = not other and len(one) <= 4
    return swapped or unstemmed or one[1:] in (other, other[1:]) or one == other[1:]
