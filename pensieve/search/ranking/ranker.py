"""Ranking passages. Scores depend only on the notes in scope, and ties fall to the id."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import TYPE_CHECKING

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, Note
from pensieve.formats import roles
from pensieve.search.ranking import score, weights
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.query import Query
from pensieve.search.view import Place, View
from pensieve.text import asked_time
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.search.vectors import Nearness

_SCORED_IN_NOTE = 3


class Ranker:
    """Finds and scores the passages of one view for one question.

    `by_meaning` uses embeddings if the bank has them on. With `dated` false, words such as
    "yesterday" are ignored, so that the result does not depend on the clock.
    """

    def __init__(
        self,
        view: View,
        question: Question,
        types: Collection[str] = EVIDENCE_TYPES,
        *,
        days: tuple[str, str] | None = None,
        by_meaning: bool = True,
        dated: bool = True,
        skip: Collection[Place] = (),
    ) -> None:
        self.view = view
        self.asked, text = question, question.text
        self.query = Query(view, question, types)
        self.question = self.query.question  # The same, with its terms weighted for this bank.
        self.skip = skip  # Passages that are known not to answer.
        self.types, self._days = types, days
        named = asked_time.named_in(text, date.today() if dated else None)
        self._period = named and named.period.when_written_up()
        self._scored: dict[Place, Hit] = {}
        self._note_scores: dict[int, float] = {}
        self._nearness: Nearness | None = None
        if by_meaning and view.bank.config.semantic_enabled:
            from pensieve.search import vectors

            self._nearness = vectors.nearness(view, text, types, days)

    @property
    def knows_meaning(self) -> bool:
        """Whether embeddings are in use."""
        return self._nearness is not None

    def by_words(self, notes: int = 0, types: Collection[str] | None = None) -> list[Hit]:
        """Return the best passages, best first, from at least `notes` notes, if so many match."""
        types = self.types if types is None else [kind for kind in types if kind in self.types]
        wanted, present = max(weights.CANDIDATES, notes * 3), self.query.selective
        places = self.view.matching(present, types, wanted, notes=notes, days=self._days)
        if self._period and self._period.has_year:
            first, last = self._days or self._period.days
            within = max(first, self._period.days[0]), min(last, self._period.days[1])
            places += self.view.matching(present, types, wanted // 4, days=within)
        if self._nearness:
            nearest = self._nearness.nearest(max(weights.VECTOR_CANDIDATES, notes), types)
            places += [p for p in nearest if self._nearness.of(*p) >= weights.CANDIDATE_COSINE]
        return self.judge(places)

    def by_node(self, limit: int) -> list[Hit]:
        """Return passages with a term of the question in their title, headings or note's summary."""
        present = self.query.selective
        return self.judge(
            self.view.matching(present, self.types, limit, nodes=True, days=self._days)
        )

    def within(self, note: Note) -> list[Hit]:
        """Return every passage of one note, best first."""
        terms = self.view.terms(note.row)
        return self.judge((note.row, at) for at in range(len(terms)) if terms[at].body.strip())

    def best_in(self, note: Note) -> list[Hit]:
        """Return the note's best passage, in a list. Only the few with most query terms are scored."""
        terms = self.view.terms(note.row)
        counts = [len(score.terms_in(self.query, line)) for line in terms.lines]
        likely = sorted(range(len(counts)), key=lambda at: -counts[at])[:_SCORED_IN_NOTE]
        return self.judge((note.row, at) for at in likely if terms[at].body.strip())[:1]

    def conclusion(self, note: Note) -> Hit | None:
        """Return the note's summary or decision, if it has one."""
        found = self.view.terms(note.row).roles()
        for role in roles.CONCLUSIONS:
            if role in found:
                return next(iter(self.judge([(note.row, found.index(role))])), None)
        return None

    def judge(self, places: Iterable[Place]) -> list[Hit]:
        """Return the passages at `places`, scored and best first, without those to `skip`."""
        places = [place for place in dict.fromkeys(places) if place not in self.skip]
        if new := [place for place in places if place not in self._scored]:
            notes = self.view.at_rows({row for row, _ in new})
            for row, position in new:
                self._scored[row, position] = self._hit(notes[row], position)
        return best_first(self._scored[place] for place in places)

    def held_in(self, note: Note) -> frozenset[str]:
        """Return the question's terms that occur anywhere in a note."""
        return score.terms_in(self.query, self.view.terms(note.row).stored)

    def _hit(self, note: Note, position: int) -> Hit:
        terms = self.view.terms(note.row)
        if note.row not in self._note_scores:
            self._note_scores[note.row] = score.note_bm25(self.query, terms)
        own = terms[position]
        held = score.terms_in(self.query, terms.title, own.above, own.heading, own.body)
        signals = score.signals(self.query, terms.title, own, held, self._note_scores[note.row])
        if self._period and self._period.holds(note.date):
            signals = signals._replace(in_period=1.0)
        coefficients = weights.RANKING
        if self._nearness:
            coefficients = weights.RANKING_WITH_EMBEDDINGS
            signals = signals._replace(cosine=self._nearness.of(note.row, position))
        total = score.total(signals, coefficients)
        words = self.query.words_held(held)
        return Hit(self.view, note, position, own.role, total, signals, held, words)


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits by score, except that the bank's best entry may go before the docs."""
    ranked = sorted(hits, key=lambda m: (-m.score, m.note.id, m.position))
    own = next((hit for hit in ranked if not hit.note.id.startswith(INCLUDED)), None)
    if own and own is not ranked[0] and _goes_before(own, ranked[0]):
        ranked.remove(own)
        ranked.insert(0, own)
    return ranked


def _goes_before(own: Hit, doc: Hit) -> bool:
    """Whether an entry matches well enough to go before a doc that scores higher.

    A manual has many passages, and some score well by chance. An entry was written to be found.
    """
    if own.note.type not in ENTRY_TYPES or own.score < doc.score * weights.OWN_NOTE_SCORE_RATIO:
        return False
    doc_has_it_all = doc.signals.cover >= weights.WHOLE_QUESTION
    if doc_has_it_all or own.words < 2:
        return own.words >= doc.words
    return own.words >= doc.words * weights.OWN_NOTE_WORD_RATIO


def best_of_each_note(hits: Iterable[Hit]) -> list[Hit]:
    found: dict[str, Hit] = {}
    for hit in best_first(hits):
        found.setdefault(hit.note.id, hit)
    return list(found.values())
