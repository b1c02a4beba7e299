"""Reading a model's anchors, and giving their doubts as its state and reasons.

That depends on the notes and the code alone: no LLM, clock, mtime, token count or embedding
goes into it.
"""

from collections.abc import Iterator
from functools import partial

from pensieve import deps
from pensieve.bank.meanings import NEW_EVIDENCE, SOURCE_CHANGED, UNCHECKED
from pensieve.bank.note import CODE, FACT_TYPES, MODEL, Note
from pensieve.deps import remedies, seen
from pensieve.deps.passages import CitedCode
from pensieve.deps.remedies import Action
from pensieve.deps.searches import Search, Watch
from pensieve.deps.sources import CodeQuote, Settings, Source, Upstream
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import model as models
from pensieve.models.anchors import BorneOut
from pensieve.models.definition import ModelDefinition
from pensieve.models.model import FORGOTTEN, Model
from pensieve.models.states import FRESH, PENDING, STALE, Reason, describe
from pensieve.record import Record
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.sentences import shorten

_QUOTED_CHARS = 80


class Freshness(Record):
    """A model's doubts as one reader may see them, and all that follows from them."""

    view: View
    model: Model
    doubts: list[Doubt]

    @property
    def state(self) -> str:
        if not self.model.refreshed_at:
            return PENDING
        return STALE if self.doubts else FRESH

    @property
    def is_fresh(self) -> bool:
        return self.state == FRESH

    @property
    def reasons(self) -> list[Reason]:
        return [Reason(one.meaning.name, one.target or None, one.message) for one in self.doubts]

    def __str__(self) -> str:
        return describe(self.state, self.reasons)

    def broken_claims(self) -> dict[Claim, Doubt]:
        """Return the claims that would be refused if they were submitted today."""
        view = self.view.under(self.model.require_definition().scope)
        changed, marks = frozenset(doubt.target for doubt in self.doubts), self.model.seen()
        each = (BorneOut(one, changed, marks) for one in cited_text.read(self.model.content.body))
        return {anchor.claim: doubt for anchor in each for doubt in anchor.doubts(view)}

    def changed_passages(self) -> list[Hit]:
        """Return the passages that made the model stale, for a reader who has its other claims.

        It is empty if they do not tell all, as when the question has changed or a source is gone.
        """
        if any(doubt.meaning.name not in (NEW_EVIDENCE, SOURCE_CHANGED) for doubt in self.doubts):
            return []
        view, definition, marks = self.view, self.model.require_definition(), self.model.seen()
        watched = watch(definition).passages(view.under(definition.scope))
        found = []
        for note in filter(None, (view.get(doubt.target) for doubt in self.doubts)):
            first = {hit.position for hit in watched if hit.note == note}
            hits = sorted(Hit.all_in(view, note), key=lambda hit: hit.position not in first)
            found += [
                hit for hit in hits if seen.of_passage(note, hit.passage) not in marks
            ] or hits
        return found

    def obstacle(self) -> str:
        """Return why a reader cannot say that the model still holds, or "" if one can."""
        if self.state == PENDING or not all(doubt.can_be_confirmed for doubt in self.doubts):
            return str(self)
        if claim := next(iter(self.broken_claims()), None):
            return f"Its source no longer bears out “{shorten(claim.text, _QUOTED_CHARS)}”"
        return ""

    def confirmation(self) -> Action | None:
        """Return the action that confirms a stale model. A draft is better quoted again."""
        if self.model.is_a_draft or self.obstacle():
            return None
        return remedies.confirm(self.model.note.id)

    def advice(self) -> str:
        """Return the one command that is the next step for a model that is not fresh."""
        return remedies.next_step(self.model, self.doubts).command(self.view)


def of(view: View, model: Model) -> Freshness:
    """Return a model's freshness. It is judged in its own scope, but names no note outside `view`."""
    doubts = _doubts(view, model, frozenset())
    changed = {doubt.target for doubt in doubts if doubt.meaning.name == SOURCE_CHANGED}
    first: dict[tuple[str, str], Doubt] = {}
    for doubt in doubts:
        if doubt.meaning.name == NEW_EVIDENCE:
            if doubt.target in changed:
                continue
            if view.scope.filters and not view.get(doubt.target):
                message = "a note outside this scope is new or changed"
                doubt = Doubt(doubt.anchor, UNCHECKED, "", message)
        first.setdefault((doubt.anchor.kind, doubt.target), doubt)
    return Freshness(view, model, list(first.values()))


def advice(view: View, model_id: str) -> str:
    """Return `Freshness.advice` for the model with this id."""
    return of(view, models.require(view, model_id)).advice()


def is_fresh(view: View, note: Note, above: frozenset[str] = frozenset()) -> bool:
    """Whether a model may be used. `above` are the models that wait for this answer."""
    if note.retired or note.id in above:
        return False
    model = models.load(view, note)
    return Freshness(view, model, _doubts(view, model, above)).is_fresh


def settings(model: Model) -> Settings:
    """Return the anchor of the query, scope and limits that a model was written for."""
    recorded = model.content.meta.get("definition_hash")
    return Settings(model.note.id, recorded, model.require_definition().fingerprint())


def watch(definition: ModelDefinition) -> Watch:
    query = ", ".join([definition.source_query, *definition.look_for])
    return Watch(query, definition.evidence_types, definition.stale_on_any)


def _doubts(view: View, model: Model, above: frozenset[str]) -> list[Doubt]:
    if model.definition is None or model.fault:
        return deps.doubts_of(view, [Settings(model.note.id, fault=model.fault)])
    if not model.refreshed_at:
        return []
    view = view.under(model.definition.scope)
    return deps.doubts_of(view, _anchors(view, model, above | {model.note.id}))


def _anchors(view: View, model: Model, above: frozenset[str]) -> Iterator[Anchor]:
    """Yield all that a written model rests on."""
    content, definition, marks = model.content, model.require_definition(), model.seen()
    claims, names = cited_text.read(content.body), list(dict(content.draws_on))
    yield settings(model)
    for name in names:
        hashes = frozenset(hash for source, hash in content.draws_on if source == name)
        citing = [claim for claim in claims if any(one.id == name for one in claim.citations)]
        if (note := view.get(name)) and note.type == MODEL:
            yield Upstream(name, hashes, citing, is_fresh=partial(is_fresh, view, note, above))
        else:
            known_as = "" if name == FORGOTTEN else name
            yield Source(known_as, hashes, citing, marks, _facts_recorded(model, name))
    for citation in cited_text.citations(claims):
        if citation.id.startswith(CODE):
            yield CodeQuote(citation, marks)
        elif note := view.get(citation.id):
            yield CitedCode(note, words=citation.quote)
    drawn_on = view.each(names if model.is_a_draft else ())
    if facts := [note.id for note in drawn_on if note.type in FACT_TYPES]:
        from pensieve.facts.anchors import Pasts

        yield Pasts(claims, facts)
    yield Search(model.note, watch(definition), names, marks)


def _facts_recorded(model: Model, source_id: str) -> int | None:
    """Return how many facts an observation had when a model drew on it."""
    for record in model.content.meta.get("sources") or ():
        if isinstance(record, dict) and record.get("id") == source_id:
            return int(record["facts"]) if str(record.get("facts")).isdigit() else None
    return None
