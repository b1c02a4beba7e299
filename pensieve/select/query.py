"""A question set against one bank: how rare each of its words is there, and how it is spelt."""

import math
from collections.abc import Collection
from functools import cache
from itertools import pairwise, zip_longest

from pensieve.record import Record, values_of
from pensieve.search.view import Frequency, View
from pensieve.select import weights
from pensieve.text.question import Question, Term
from pensieve.text.terms import is_unspaced, stem, words

_RESPELT_WORDS = 4  # How many unknown words are looked into.
_SHORTEST_HALF = 3


class Sought(Record):
    """One term, as ranking looks for it."""

    forms: tuple[str, ...]  # Its spellings in the bank, each between spaces.
    in_passages: float  # Its weight, by how few passages hold it.
    in_notes: float  # Its weight, by how few notes do.


class Query:
    """All its statistics are those of the notes in scope."""

    def __init__(self, view: View, text: str, types: Collection[str]) -> None:
        self._view, self._types = view, types
        self._frequencies: dict[str, Frequency] = {}
        self.size = view.size(types)
        plain = Question.parse(text, view.languages())
        found = self._respelt(self._joined(plain))
        found = [term for term in found if not self._only_straddles(term, found)]
        # For judging coverage, rarity is flattened: in a small bank the subject is in most notes.
        top = self._rarity(0, self.size.passages)
        self.question = Question(
            text,
            tuple(
                term._replace(
                    weight=term.weight * (weights.IDF_FLOOR + self._term_rarity(term) / top)
                )
                for term in found
            ),
        )
        self.sought = [
            self._sought(term)
            for term in [*found, *self._characters(found)]
            if self._is_known(term)
        ]
        self.present = [
            form for term in found for form in term.forms if self.frequency(form).passages
        ]
        self.known = frozenset(self.present)
        # Passages are many, and hold few different sets of its terms.
        self.cover = cache(self.question.coverage)
        self.words_held = cache(self.question.words_held)
        self.words = self.words_held(self.known)  # How many the bank holds.
        self.key_forms = Question(text, self.question.key_terms).stems

    def frequency(self, form: str) -> Frequency:
        if form not in self._frequencies:
            self._frequencies[form] = self._view.frequency(form, self._types)
        return self._frequencies[form]

    def rarity(self, form: str) -> float:
        """Near 0 for a term that every passage holds, and 1 for one that none does."""
        total = self.size.passages
        return self._rarity(self.frequency(form).passages, total) / self._rarity(0, total)

    def _is_known(self, term: Term) -> bool:
        return any(self.frequency(form).passages for form in term.forms)

    def _commonest(self, term: Term) -> Frequency:
        return max(map(self.frequency, term.forms), key=values_of)

    def _term_rarity(self, term: Term) -> float:
        return self._rarity(self._commonest(term).passages, self.size.passages)

    @staticmethod
    def _rarity(holders: int, total: int) -> float:
        return math.log(1 + (max(total, 1) - holders + 0.5) / (holders + 0.5))

    def _sought(self, term: Term) -> Sought:
        present = tuple(f" {form} " for form in term.forms if self.frequency(form).passages)
        weight = math.sqrt(term.weight)
        found = self._commonest(term)
        in_passages = self._rarity(found.passages, self.size.passages + weights.IDF_SMOOTHING)
        in_notes = self._rarity(found.notes, self.size.notes + weights.IDF_SMOOTHING)
        return Sought(present, weight * in_passages, weight * in_notes)

    def _characters(self, found: Collection[Term]) -> list[Term]:
        """A Chinese word often shares a character with its synonym."""
        runs = "".join(
            term.stem for term in found if is_unspaced(term.stem) and len(term.stem) == 2
        )
        return [Term(c, c, weights.CJK_CHARACTER_WEIGHT) for c in dict.fromkeys(runs)]

    def _only_straddles(self, term: Term, found: Collection[Term]) -> bool:
        """A pair of characters that no note holds, between two pairs that are words."""
        if not is_unspaced(term.stem) or not term.stand_ins or self._is_known(term):
            return False
        return all(other and self.frequency(other).passages for other in term.stand_ins)

    def _joined(self, question: Question) -> list[Term]:
        """Two words that the notes write as one: "roll back" and "rollback"."""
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

    def _respelt(self, found: list[Term]) -> list[Term]:
        """A word that no note holds may be misspelt, or may be two words there."""
        plain = (t for t in found if t.word.isascii() and t.word.isalpha() and not t.stand_ins)
        unknown = [term for term in plain if not (term.is_framing or self._is_known(term))]
        for term in unknown[:_RESPELT_WORDS]:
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
        if len(unknown) < weights.TYPO_MIN_LENGTH:
            return ()
        indexed = self._view.spellings(unknown[:3])
        near = (other for other in indexed if len(other) >= 5 and _one_slip_apart(unknown, other))
        return tuple(other for other in near if self.frequency(other).passages)

    def _halves(self, word: str) -> tuple[str, ...]:
        for at in range(_SHORTEST_HALF, min(len(word), 30) - _SHORTEST_HALF):
            halves = stem(word[:at]), stem(word[at:])
            if all(self.frequency(half).passages for half in halves):
                return halves
        return ()


def _one_slip_apart(one: str, other: str) -> bool:
    """One letter added, dropped, changed or swapped; or an ending that the slip kept unstemmed."""
    at = next((at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b), len(one))
    one, other = one[at:], other[at:]
    swapped = one[1::-1] + one[2:] == other
    unstemmed = not other and len(one) <= 4
    return swapped or unstemmed or one[1:] in (other, other[1:]) or one == other[1:]
