"""`status`: the bank at a glance."""

from collections import Counter

from pensieve import deps
from pensieve.answer.ask import standing
from pensieve.answer.routes import store
from pensieve.bank.folder import INCLUDED
from pensieve.bank.meanings import OVERTAKEN, Worded, wording_of
from pensieve.bank.note import TYPES
from pensieve.code import resolving
from pensieve.engines.choice import choose
from pensieve.facts import consolidate
from pensieve.models import model as models
from pensieve.models import operations, staleness
from pensieve.models.states import StaleModel
from pensieve.notes import entries
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.upkeep import project_docs


class Status(Record):
    path: str
    scope: str
    notes: int
    types: dict[str, int]
    docs: dict[str, int]  # How many of each type are the project's included docs.
    retired: int
    unreadable: int
    short_term: int
    due_for_review: list[str]
    stale_notes: list[str]  # The code that they cite has changed or gone.
    unpinned: list[str]  # They cite a definition that `pin` would pin.
    unconsolidated: int
    routes: int
    slow_routes: int
    dead_routes: int
    models: list[StaleModel]
    unfinished_operations: int
    engine: str
    semantic: bool
    docs_not_included: list[str]  # As patterns for `include`.
    folders_left_out: dict[str, int]  # Other sizeable folders of docs, with their numbers of docs.


def status(view: View) -> Status:
    everything = list(map(entries.info, view.under(view.scope, retired=True).notes()))
    live = [note for note in everything if not note.retired]
    counts = Counter(note.type for note in live)
    rows = list(standing.listed(view))
    served = [row.route for row in rows if row.is_live]
    # A route that was learned in another scope may be overtaken here, and still hold there.
    own = [row for row in rows if row.route.scope == view.scope.label()]
    unserved = [row for row in rows if row.is_broken or (row in own and row.state == OVERTAKEN)]
    shown = [_of_model(view, model) for model in models.load_all(view)]
    ids = {model.id for model in shown}
    docs = project_docs.no_docs() if view.scope.filters else project_docs.not_covered(view.bank)
    stale = deps.in_doubt(view, deps.anchored(view))
    return Status(
        path=str(view.bank.root),
        scope=str(view.scope),
        notes=len(live),
        types={kind: counts[kind] for kind in TYPES if counts[kind]},
        docs=dict(Counter(note.type for note in live if note.id.startswith(INCLUDED))),
        retired=len(everything) - len(live),
        unreadable=len(view.problems("unreadable")),
        short_term=sum(note.short_term for note in live),
        due_for_review=[note.id for note in live if note.due],
        stale_notes=[Worded.of(note.id, wording_of(doubts)) for note, doubts in stale.items()],
        unpinned=[
            note.id for note in view.citing_code() if resolving.has_something_to_pin(view, note)
        ],
        unconsolidated=len(consolidate.pending(view)),
        routes=sum(not route.slow for route in served),
        slow_routes=sum(route.slow for route in served),
        dead_routes=sum(row.route.file == store.FILE for row in unserved),
        models=shown,
        unfinished_operations=sum(
            not op.finished and op.model in ids for op in operations.load_all(view.bank)
        ),
        engine=choose(view.bank).name,
        semantic=view.bank.config.semantic_enabled,
        docs_not_included=list(docs.included),
        folders_left_out=docs.folders_left_out,
    )


def _of_model(view: View, model: models.Model) -> StaleModel:
    freshness = staleness.of(view, model)
    return StaleModel(model.id, freshness.state, freshness.reasons)
