"""All that is in doubt in a note of any type. `check`, `review` and the page print it."""

from collections.abc import Iterable, Iterator

from pensieve import deps
from pensieve.bank.note import MODEL, OBSERVATION, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps import Doubt, remedies, sources
from pensieve.deps.actions import Action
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
    def failing(self) -> list[Doubt]:
        """Those of its doubts for which `check` fails, each once."""
        return deps.distinct(doubt for doubt in self.doubts if doubt.fails)

    def actions(self) -> list[Action]:
        """Return the ways in which a reader may settle it, the cheapest first."""
        if self.freshness is None:
            return remedies.of_note(self.view, self.note, self.failing)
        model, may_hold = self.freshness.model, confirming.is_advised(self.freshness)
        found = remedies.of_model(model, self.freshness.doubts or self.failing, may_hold=may_hold)
        return found if model.definition else []


def of_notes(view: View, notes: list[Note] | None = None) -> list[Standing]:
    """Return the standing of these notes, or else of each that has an anchor in its own words."""
    return [of(view, note) for note in (deps.anchored(view) if notes is None else notes)]


def of_models(view: View) -> list[Standing]:
    return of_notes(view, view.notes([MODEL]))


def of_observations(view: View) -> Iterator[Standing]:
    """Yield the standing of each observation, whether it is withheld or not."""
    for note in (note for note in view.withheld() if note.type == OBSERVATION):
        yield Standing(view, note, deps.doubts_of(view.under(EVERYTHING), [Restated(note)]))
    yield from of_notes(view, view.notes([OBSERVATION]))


def of(view: View, note: Note) -> Standing:
    """Return the standing of one of the view's notes."""
    if note.type == MODEL:
        model = models.load(view, note)
        edited = deps.doubts_of(view, anchors.wordings(view, model))
        doubts = edited + _wherever(view, sources.footnotes(model.content, model.seen()))
        return Standing(view, note, doubts, staleness.of(view, model))
    if note.type == OBSERVATION:
        return Standing(view, note, _wherever(view, sources.footnotes(view.content(note))))
    return Standing(view, note, [*deps.doubts(view, note), *deps.notices(view, note)])


def _wherever(view: View, footnotes: Iterable[sources.Footnote]) -> list[Doubt]:
    """Return the doubts of footnotes, whose sources may be retired or in another scope."""
    return deps.doubts_of(view.under(EVERYTHING, retired=True), footnotes)
