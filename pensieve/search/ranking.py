"""Ranking notes for a question. The scores depend only on the notes in scope, and ties fall to the id."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy
from datetime import date
from itertools import pairwise, zip_longest
from typing import NamedTuple

from pensieve.bank.note import EVIDENCE_TYPES, Note
from pensieve.search.view import Terms, View
from pensieve.text.dates import period_in
from pensieve.text.question import Question

_CANDIDATES = 40
# BM25, with a term in the title or the outline counted as this many in the body.
_K1, _B, _TITLE, _OUTLINE = 1.5, 0.75, 3.0, 1.0
# What is added to it: the best passage, the best run of passages, and question words that stand side by side.
_PASSAGE, _WINDOW, _WINDOW_SIZE, _PAIR, _PAIR_REACH = 0.4, 0.9, 3, 0.25, 3
_SYNONYM = 0.3  # What a synonym of a question word is worth beside it.
_RESPELT, _MISSPELT = 0.7, 4  # What a near spelling is worth, and for how many words one is sought.
_DATE = 0.5  # The share by which a note from the time in question gains.


class Match(NamedTuple):
    note: Note
    score: float
    node: frozenset[str]  # The question's terms in the id, title, tags, headings and conclusion.
    title: frozenset[str]  # Those in the id, title and tags alone.
    passages: tuple[frozenset[str], ...]  # Those in each passage.
    similar: tuple[
        float, ...
    ] = ()  # With embeddings on: how near in meaning each passage is, up to 1.

    @property
    def held(self) -> frozenset[str]:
        return self.node.union(*self.passages)


class Ranker:
    """One question against one view."""

    def __init__(
        self,
        view: View,
        text: str,
        types: Collection[str] = EVIDENCE_TYPES,
        today: date | None = None,
    ) -> None:
        self.view = view
        self.types = types
        self._period = period_in(text, today)
        count, self._mean_length = view.size(types)
        self.count = count
        plain = Question.parse(text)
        self.frequencies = {stem: view.frequency(stem, types) for stem in sorted(plain.stems)}
        # A word that no note holds may be misspelt. Its near spellings help the rank, but never count as coverage.
        unknown = [term.stem for term in plain.key_terms if not self.frequencies[term.stem]][
            :_MISSPELT
        ]
        respelt = {
            other: view.frequency(other, types)
            for stem in unknown
            for other in _near_spellings(view, stem)
        }
        self.frequencies |= respelt
        rarity = {
            stem: math.log(1 + (count - seen + 0.5) / (seen + 0.5))
            for stem, seen in self.frequencies.items()
        }
        self._weights = {term.stem: term.weight**0.5 * rarity[term.stem] for term in plain.terms}
        self._weights = {stem: _RESPELT * rarity[stem] for stem in respelt} | self._weights
        for term in plain.terms:
            for synonym in term.synonyms:
                self._weights.setdefault(
                    synonym, _SYNONYM * min(rarity[synonym], self._weights[term.stem])
                )
        self._order = {term.stem: at for at, term in enumerate(plain.terms)}
        # For judging coverage, rarity is flattened: in a small bank the subject itself is in most notes.
        top = math.log(2 + count)
        self.question = plain.weighted(
            {stem: 0.3 + min(value / top, 1) for stem, value in rarity.items()}
        )

    def only(self, types: Collection[str]) -> "Ranker":
        """A ranker for some of these types, whose scores compare with this one's."""
        narrower = copy(self)
        narrower.types = [kind for kind in self.types if kind in types]
        return narrower

    def rank(
        self, limit: int, *, nodes: bool = False, days: tuple[str, str] | None = None
    ) -> list[Match]:
        """The best notes. With `nodes`, only those whose graph node shares a term with the question."""
        wanted = max(_CANDIDATES, limit * 2)
        notes = self.candidates(wanted, column="title outline" if nodes else "", days=days)
        if self._period and len(self._period.first) == 10 and not nodes:
            first, last = days or self._period
            within = max(first, self._period.first), min(last, self._period.last)
            notes += self.candidates(wanted // 2, days=within)
        return best_first([self.match(note) for note in dict.fromkeys(notes)])[:limit]

    def candidates(
        self, limit: int, *, column: str = "", days: tuple[str, str] | None = None
    ) -> list[Note]:
        present = [
            stem for stem, seen in self.frequencies.items() if seen and stem in self._weights
        ]
        if not self.view.has_any(self.types):
            return []
        return self.view.matching(present, self.types, limit, column=column, days=days)

    def match(self, note: Note) -> Match:
        terms, stems = self.view.terms(note), self.frequencies.keys()
        passages = tuple(frozenset(stems & line) for line in terms.passages)
        title = frozenset(stems & terms.title)
        score = self._bm25(terms) + self._closeness(terms, title, passages)
        if self._period and self._period.holds(note.date):
            score *= 1 + _DATE
        return Match(note, round(score, 6), title | (stems & terms.outline), title, passages)

    def weigh(self, stems: Collection[str]) -> float:
        return math.fsum(
            self._weights.get(stem, 0.0) for stem in stems
        )  # Exact, so the order of a set cannot show.

    def _bm25(self, terms: Terms) -> float:
        weights = self._weights
        body = Counter(term for line in terms.passages for term in line if term in weights)
        norm = 1 - _B + _B * sum(map(len, terms.passages)) / self._mean_length
        score = 0.0
        for stem, weight in weights.items():
            count = (
                body[stem] / norm
                + _TITLE * (stem in terms.title)
                + _OUTLINE * (stem in terms.outline)
            )
            score += weight * count * (_K1 + 1) / (count + _K1)
        return score

    def _closeness(
        self, terms: Terms, title: frozenset[str], passages: Sequence[frozenset[str]]
    ) -> float:
        hits = [at for at, held in enumerate(passages) if held]
        passage = max((self.weigh(passages[at] | title) for at in hits), default=self.weigh(title))
        windows = (title.union(*passages[at : at + _WINDOW_SIZE]) for at in hits)
        window = max(map(self.weigh, windows), default=self.weigh(title))
        pairs = set()
        for line in (terms.title, *(terms.passages[at] for at in hits if len(passages[at]) > 1)):
            found = [(at, term) for at, term in enumerate(line) if term in self._order]
            for (at, first), (then, second) in pairwise(found):
                if (
                    then - at <= _PAIR_REACH
                    and 0 < abs(self._order[first] - self._order[second]) <= 2
                ):
                    pairs.add(frozenset((first, second)))
        paired = math.fsum(min(self._weights[stem] for stem in pair) for pair in pairs)
        return _PASSAGE * passage + _WINDOW * window + _PAIR * paired


def _near_spellings(view: View, stem: str) -> list[str]:
    if len(stem) < 6 or not (stem.isascii() and stem.isalpha()):
        return []
    return [
        other
        for other in view.spellings(stem[:3])
        if len(other) >= 5 and _one_slip_apart(stem, other)
    ]


def _one_slip_apart(one: str, other: str) -> bool:
    """One letter added, dropped, changed or swapped; or an ending that the slip kept the stemmer from removing."""
    at = next((at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b), len(one))
    one, other = one[at:], other[at:]
    swapped = one[1::-1] + one[2:] == other
    return (
        swapped
        or one[1:] in (other, other[1:])
        or one == other[1:]
        or (not other and len(one) <= 4)
    )


def best_first(matches: Collection[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.note.id))
