"""Judging a route against the bank as it is today. A learned one holds while System 2 still gives it.

System 2 runs without embeddings, so every clone agrees. The verdict is cached until a note changes.
"""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain

from pensieve.answer.routes import store, wrong
from pensieve.answer.routes.store import CheckedRoute
from pensieve.answer.routes.table import Route
from pensieve.bank.meanings import CHANGED, UNSURE
from pensieve.bank.note import (
    ENTRY_TYPES,
    EVIDENCE_TYPES,
    FACTS_AND_OBSERVATIONS,
    MODEL,
    Note,
    Passage,
)
from pensieve.deps import first_doubt, passages
from pensieve.deps.notes import Unreplaced
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.view import View


class Vouched(Anchor):
    """A passage that a reader has said is the answer. Only what came after it can outdate it."""

    kind = "answer"
    note: Note
    passage: Passage

    def doubts(self, view: View) -> Iterator[Doubt]:
        if doubt := self.beneath(view):
            yield Doubt(self, CHANGED, self.note.id, beneath=doubt)

    def beneath(self, view: View) -> Doubt | None:
        """Return the first sign that the passage has ended, or may have."""
        beneath: Iterable[Anchor] = [Unreplaced(self.note)]
        if self.note.type in FACTS_AND_OBSERVATIONS:
            from pensieve.facts import anchors

            beneath = chain(beneath, anchors.of_passage(view, self.note, self.passage))
        return first_doubt(view, beneath)


class Answering(Anchor):
    """That a passage is what System 2 gives for a route's question."""

    kind = "answer"
    route: Route
    note: Note
    passage: Passage

    def doubts(self, view: View) -> Iterator[Doubt]:
        note = self.note
        outcome, first, *lines = _answer_today(view, self.route)
        if first != note.id or str(self.passage.line) not in lines:
            yield Doubt(self, CHANGED, note.id)
        elif outcome != "answered":
            # A route to a fact would show it alone, without the later facts that put it in doubt.
            yield Doubt(self, UNSURE if note.type in ENTRY_TYPES else CHANGED, note.id)


class Destination(Anchor):
    """That the model or the fact to which a row leads is current."""

    kind = "destination"
    note: Note
    passage: Passage

    def doubts(self, view: View) -> Iterator[Doubt]:
        note = self.note
        if note.type == MODEL and model_state(view, note):
            yield Doubt(self, CHANGED, note.id)
        elif note.type in FACTS_AND_OBSERVATIONS:
            if doubt := Vouched(note, self.passage).beneath(view):
                yield Doubt(self, doubt.state, note.id, beneath=doubt)


def listed(view: View) -> Iterator[CheckedRoute]:
    """Yield every route that this reader may know of, judged."""
    return (judged(view, row) for row in store.listed(view))


def judged(view: View, row: CheckedRoute) -> CheckedRoute:
    """Return the row with its doubt, if it has one. A person's row is never `overtaken`."""
    route, note = row.route, row.note
    if not (row.is_live and note) or route.slow:
        return row
    passage = view.content(note).passages[row.position]
    if not (route.holds_questions and note.type in EVIDENCE_TYPES):
        return row.resting_on(view, Destination(note, passage))
    if passages.is_sealed(passage, route.confirmed):
        return row.resting_on(view, Vouched(note, passage))
    return row.resting_on(view, Answering(route, note, passage))


def model_state(view: View, note: Note) -> str:
    """Return "stale", "pending" or "draft", or "" for a fresh model that a reader wrote."""
    from pensieve.models import model as models
    from pensieve.models import staleness, states

    model = models.load(view, note)
    state = staleness.of(view, model).state
    if state != states.FRESH:
        return state
    return "draft" if model.is_a_draft else ""


def _answer_today(view: View, route: Route) -> list[str]:
    """Return what System 2 finds for the route's first question.

    That is its outcome, the id of the note that it opens with, and the lines quoted from that note.
    """
    question = view.question(route.keywords[0])
    skip = wrong.places(view, question)

    def work_out() -> list[str]:
        from pensieve.answer.ask import system2  # The cache spares most hooks these imports.
        from pensieve.answer.ask.exploration import Exploration

        found = system2.find(Exploration(view, question, skip, by_meaning=False))
        first = found.first.note.id if found.first else ""
        lines = [str(hit.line) for hit in found.hits if hit.note.id == first]
        return [found.fit, first, *lines]

    key = f"finding {date.today()} {view.scope} {view.shows_retired} {question.text} {sorted(skip)}"
    return view.memo.remembered(key, work_out)
