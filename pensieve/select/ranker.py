"""Ranking passages. Scores depend only on the notes in scope, and ties fall to the id."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import TYPE_CHECKING

from pensieve.bank.note import EVIDENCE_TYPES, Note, Passage
from pensieve.record import Record
from pensieve.search.view import Place, View
from pensieve.select import score, weights
from pensieve.select.query import Query
from pensieve.select.same_question import asks_about_order, has_the_other_order
from pensieve.select.weights import Signals
from pensieve.text.dates import period_in

if TYPE_CHECKING:
    from pensieve.search.vectors import Nearness

_LIKELY = 3


class Match(Record):
    """One passage, judged as an answer to one question."""

    note: Note
    position: int  # Among the note's passages.
    role: str
    score: float
    signals: Signals
    held: frozenset[str]  # The question's terms in it, in its headings and in its note's title.

    def __hash__(self) -> int:
        return hash(self.place)

    @property
    def place(self) -> tuple[int, int]:
        """What names the passage to a ranker, whatever the question."""
        return self.note.row, self.position


class Ranker:
    """One question against one view. With `by_meaning`, embeddings help where they are on.

    Without `dated`, words such as "yesterday" mean nothing, so that the clock cannot matter.
    """

    def __init__(
        self,
        view: View,
        text: str,
        types: Collection[str] = EVIDENCE_TYPES,
        *,
        days: tuple[str, str] | None = None,
        by_meaning: bool = True,
        dated: bool = True,
        skip: Collection[Place] = (),
    ) -> None:
        self.view = view
        self.query = Query(view, text, types)
        self.question = self.query.question
        self.skip = skip  # Passages that are known not to answer.
        self.types, self._days = types, days
        self._period = period_in(text, date.today() if dated else None)
        self._asks_about_order = asks_about_order(text)
        self._matches: dict[Place, Match] = {}
        self._note_scores: dict[int, float] = {}
        self._nearness: Nearness | None = None
        if by_meaning and view.bank.config.semantic_enabled:
            from pensieve.search import vectors

            self._nearness = vectors.nearness(view, text, types, days)

    @property
    def knows_meaning(self) -> bool:
        return self._nearness is not None

    def search(self, notes: int = 0, types: Collection[str] | None = None) -> list[Match]:
        """The best passages, best first. They come from at least `notes` notes, if so many match."""
        types = self.types if types is None else [kind for kind in types if kind in self.types]
        wanted, present = max(weights.CANDIDATES, notes * 3), self.query.present
        places = self.view.matching(present, types, wanted, notes=notes, days=self._days)
        if self._period and len(self._period.first) == len("YYYY-MM-DD"):
            first, last = self._days or (self._period.first, self._period.last)
            within = max(first, self._period.first), min(last, self._period.last)
            places += self.view.matching(present, types, wanted // 4, days=within)
        if self._nearness:
            nearest = self._nearness.nearest(max(weights.VECTOR_CANDIDATES, notes), types)
            places += [p for p in nearest if self._nearness.of(*p) >= weights.CANDIDATE_COSINE]
        return self.judge(places)

    def by_node(self, limit: int) -> list[Match]:
        """Passages whose title or headings, or whose note's conclusion, share a term with it."""
        present = self.query.present
        return self.judge(
            self.view.matching(present, self.types, limit, nodes=True, days=self._days)
        )

    def within(self, note: Note) -> list[Match]:
        """Every passage of one note, best first."""
        terms = self.view.terms(note.row)
        return self.judge((note.row, at) for at in range(len(terms)) if terms[at].body.strip())

    def best_in(self, note: Note) -> list[Match]:
        """The note's best passage, sought among the few that hold most of the question."""
        terms = self.view.terms(note.row)
        counts = [len(score.held_by(self.query, line)) for line in terms.lines]
        likely = sorted(range(len(counts)), key=lambda at: -counts[at])[:_LIKELY]
        return self.judge((note.row, at) for at in likely if terms[at].body.strip())[:1]

    def judge(self, places: Iterable[Place]) -> list[Match]:
        places = [place for place in dict.fromkeys(places) if place not in self.skip]
        if new := [place for place in places if place not in self._matches]:
            notes = self.view.at_rows({row for row, _ in new})
            for row, position in new:
                self._matches[row, position] = self._match(notes[row], position)
        return best_first(self._matches[place] for place in places)

    def passage(self, match: Match) -> Passage:
        return self.view.content(match.note).passages[match.position]

    def held_in(self, note: Note) -> frozenset[str]:
        """The question's terms that stand anywhere in a note."""
        return score.held_by(self.query, self.view.terms(note.row).stored)

    def _match(self, note: Note, position: int) -> Match:
        terms = self.view.terms(note.row)
        if note.row not in self._note_scores:
            self._note_scores[note.row] = score.of_note(self.query, terms)
        own = terms[position]
        held = score.held_by(self.query, terms.title, own.above, own.heading, own.body)
        signals = score.signals(self.query, terms.title, own, held, self._note_scores[note.row])
        if self._period and self._period.holds(note.date):
            signals = signals._replace(in_period=1.0)
        if self._asks_about_order:
            passage = self.view.content(note).passages[position]
            text = f"{passage.heading or note.title} {passage.text}"
            signals = signals._replace(
                wrong_order=float(has_the_other_order(self.question.text, text))
            )
        worth = weights.RANKING
        if self._nearness:
            worth = weights.RANKING_WITH_EMBEDDINGS
            signals = signals._replace(cosine=self._nearness.of(note.row, position))
        return Match(note, position, own.role, score.total(signals, worth), signals, held)


def best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.score, match.note.id, match.position))


def best_of_each_note(matches: Iterable[Match]) -> list[Match]:
    found: dict[str, Match] = {}
    for match in best_first(matches):
        found.setdefault(match.note.id, match)
    return list(found.values())
