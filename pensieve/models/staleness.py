"""Reading a model's anchors, and giving their doubts as its state and reasons.

That depends on the notes and the code alone: no LLM, clock, mtime, token count or embedding
goes into it.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from pensieve import deps
from pensieve.bank.meanings import NEW_EVIDENCE, REPLACED, SOURCE_CHANGED, UNCHECKED
from pensieve.bank.note import FACT_TYPES, MODEL, Note
from pensieve.deps import remedies, seen
from pensieve.deps.passages import CitedCode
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
from pensieve.search.audience import likely_quotable_by
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


class Freshness(Record):
    """A model's doubts as one reader may see them, and all that follows from them."""

    view: View
    model: Model
    doubts: list[Doubt]  # One for each thing that changed. None names a note outside the view.
    code_quotes: list[CodeQuote]
    of_code: list[Doubt]  # One for each of those that no longer holds.
    of_facts: list[Doubt]  # One for each claim whose fact has ended, unless that is told as news.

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

    def lost_quotes(self) -> dict[Claim, list[CodeQuote]]:
        """Return each claim that quotes code which has changed, with those quotes."""
        doubted = [doubt.anchor for doubt in self.of_code]
        lost = {quote.citation: quote for quote in self.code_quotes if quote in doubted}
        claims = cited_text.read(self.model.content.body)
        each = ((claim, [lost[one] for one in claim.citations if one in lost]) for claim in claims)
        return {claim: quotes for claim, quotes in each if quotes}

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
        for note in view.each(doubt.target for doubt in self.doubts if doubt.state != REPLACED):
            first = {hit.position for hit in watched if hit.note == note}
            hits = sorted(Hit.all_in(view, note), key=lambda hit: hit.position not in first)
            found += [
                hit for hit in hits if seen.of_passage(note, hit.passage) not in marks
            ] or hits
        return found

    def advice(self) -> str:
        """Return the one command that is the next step for a model that is not fresh."""
        return remedies.next_step(self.model, self.doubts).command(self.view)


def of(view: View, model: Model, above: frozenset[str] = frozenset()) -> Freshness:
    """Return a model's freshness, judged in its own scope. `above` are the models that wait for it."""
    own = view.under(model.definition.scope) if model.definition else view
    anchors = list(_anchors(own, model, above | {model.note.id}))
    raised = _without_ends_told_as_news(deps.doubts_of(own, anchors))
    quotes = [anchor for anchor in anchors if isinstance(anchor, CodeQuote)]
    of_code = [doubt for doubt in raised if isinstance(doubt.anchor, CodeQuote)]
    of_facts = [doubt for doubt in raised if doubt.state == REPLACED]
    return Freshness(view, model, _one_for_each_change(view, raised), quotes, of_code, of_facts)


def advice(view: View, model_id: str) -> str:
    """Return `Freshness.advice` for the model with this id."""
    return of(view, models.require(view, model_id)).advice()


def is_fresh(view: View, note: Note, above: frozenset[str] = frozenset()) -> bool:
    """Whether a model may be used. One that rests on itself may not."""
    if note.retired or note.id in above:
        return False
    return of(view, models.load(view, note), above).is_fresh


def settings(model: Model) -> Settings:
    """Return the anchor of the query, scope and limits that a model was written for."""
    recorded = model.content.meta.get("definition_hash")
    return Settings(model.note.id, recorded, model.require_definition().fingerprint())


def watch(definition: ModelDefinition) -> Watch:
    query = ", ".join([definition.source_query, *definition.look_for])
    return Watch(query, definition.evidence_types, definition.stale_on_any)


def _without_ends_told_as_news(raised: list[Doubt]) -> list[Doubt]:
    """Leave out the end of a fact whose successor is new evidence. A writer is shown that instead."""
    news = {doubt.target for doubt in raised if doubt.meaning.name == NEW_EVIDENCE}
    return [doubt for doubt in raised if not (doubt.state == REPLACED and doubt.now in news)]


def _one_for_each_change(view: View, raised: list[Doubt]) -> list[Doubt]:
    changed = {doubt.target for doubt in raised if doubt.meaning.name == SOURCE_CHANGED}
    first: dict[tuple[str, str], Doubt] = {}
    for doubt in raised:
        if doubt.meaning.name == NEW_EVIDENCE:
            if doubt.target in changed:
                continue
            if view.scope.filters and not view.get(doubt.target):
                message = "a note outside this scope is new or changed"
                doubt = Doubt(doubt.anchor, UNCHECKED, "", message)
        first.setdefault((doubt.anchor.kind, doubt.target), doubt)
    return list(first.values())


def _anchors(view: View, model: Model, above: frozenset[str]) -> Iterator[Anchor]:
    """Yield all that a model's freshness rests on."""
    if model.fault:
        yield Settings(model.note.id, fault=model.fault)
    if model.fault or not model.refreshed_at:
        return
    content, definition, marks = model.content, model.require_definition(), model.seen()
    claims, names = cited_text.read(content.body), list(dict(content.draws_on))
    sources = {note.id: note for note in view.each(names)}
    yield settings(model)
    for name in names:
        hashes = frozenset(hash for source, hash in content.draws_on if source == name)
        citing = cited_text.citing(claims, name)
        if (note := sources.get(name)) and note.type == MODEL:
            holds = partial(is_fresh, view, note, above)
            yield Upstream(name, hashes, citing, verbatim=model.is_a_draft, is_fresh=holds)
        else:
            known_as = "" if name == FORGOTTEN else name
            yield Source(
                known_as, hashes, citing, marks, _facts_recorded(model, name), model.is_a_draft
            )
    for citation in cited_text.citations(claims):
        if citation.is_of_code:
            yield CodeQuote(citation, marks)
        elif note := view.get(citation.id):
            yield CitedCode(note, words=citation.quote)
    if facts := facts_among(sources.values()):
        yield from _pasts(view, model, claims, facts)
    yield Search(model.note, watch(definition), names, marks)


def facts_among(notes: Iterable[Note]) -> list[str]:
    return [note.id for note in notes if note.type in FACT_TYPES]


def _pasts(view: View, model: Model, claims: list[Claim], facts: list[str]) -> list[Anchor]:
    """Return the anchor of a model's facts, or none if it is known to hold. It is slow to load."""
    from pensieve.history import judgements

    def anchor() -> Anchor:
        from pensieve.facts.anchors import Pasts

        return Pasts(model.note, claims, facts, model.seen(), model.is_a_draft)

    if any(claim.until for claim in claims):  # Other rules than today's may have put it there.
        return [anchor()]
    shown = f"{view.scope} {sorted(likely_quotable_by(view, model.note).hidden)} {view.days}"
    key = f"pasts hold {model.note.id} {shown} {judgements.of(view).digest}"
    (holds,) = view.memo.remembered(key, lambda: [anchor().holds(view)])
    return [] if holds else [anchor()]


def _facts_recorded(model: Model, source_id: str) -> int | None:
    """Return how many facts an observation had when a model drew on it."""
    for record in model.content.meta.get("sources") or ():
        if isinstance(record, dict) and record.get("id") == source_id:
            return int(record["facts"]) if str(record.get("facts")).isdigit() else None
    return None
