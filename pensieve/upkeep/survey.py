"""All that is in doubt in a note of any type, and what settles it. `check` and `review` print it."""

from pensieve import deps
from pensieve.bank.note import MODEL, OBSERVATION, Content, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps import Doubt, remedies, sources
from pensieve.deps.remedies import Action
from pensieve.deps.withholding import Restated
from pensieve.models import anchors, confirming, staleness
from pensieve.models import model as models
from pensieve.models.staleness import Freshness
from pensieve.record import Record
from pensieve.search.view import View


class Standing(Record):
    view: View
    note: Note
    doubts: list[Doubt]  # Each on a line of its file, with those that only inform.
    freshness: Freshness | None = None  # Of a model, with the doubts about it as a whole.

    @property
    def for_a_reader(self) -> list[Doubt]:
        """Those of its doubts that no command settles by itself, each once."""
        return deps.distinct(doubt for doubt in self.doubts if doubt.needs_a_reader)

    def actions(self) -> list[Action]:
        """Return the ways in which a reader may settle it, the cheapest first."""
        if self.freshness is None:
            return remedies.of_note(self.view, self.note, self.for_a_reader)
        model, may_hold = self.freshness.model, confirming.is_advised(self.freshness)
        found = remedies.of_model(model, self.freshness.doubts, may_hold=may_hold)
        return found if model.definition else []


def of_bank(view: View, anchored: list[Note] | None = None) -> list[Standing]:
    """Return the standing of each note that can be in doubt. `anchored` narrows the entries."""
    withheld = [note for note in view.withheld() if note.type == OBSERVATION]
    notes = deps.anchored(view) if anchored is None else anchored
    return [
        *(_of_withheld(view, note) for note in withheld),
        *(of(view, note) for note in dict.fromkeys([*notes, *view.notes([OBSERVATION, MODEL])])),
    ]


def of(view: View, note: Note) -> Standing:
    """Return the standing of one of the view's notes."""
    doubts = [*deps.doubts(view, note), *deps.notices(view, note)]
    if note.type == MODEL:
        model = models.load(view, note)
        doubts += deps.doubts_of(view, anchors.wordings(view, model))
        doubts += _of_footnotes(view, model.content)
        return Standing(view, note, doubts, staleness.of(view, model))
    if note.type == OBSERVATION:
        doubts += _of_footnotes(view, view.content(note))
    return Standing(view, note, doubts)


def _of_withheld(view: View, observation: Note) -> Standing:
    doubts = deps.doubts_of(view.under(EVERYTHING), [Restated(observation)])
    return Standing(view, observation, doubts)


def _of_footnotes(view: View, content: Content) -> list[Doubt]:
    return deps.doubts_of(view.under(EVERYTHING, retired=True), sources.footnotes(content))
