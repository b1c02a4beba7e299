"""What a model is written from, whoever writes it."""

from collections.abc import Sequence
from functools import cache

from pensieve.bank.meanings import NEW_EVIDENCE, SOURCE_CHANGED
from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, MODEL, OBSERVATION, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.formats import model_files, roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import serving, staleness
from pensieve.models.definition import FOLDER
from pensieve.models.model import Model
from pensieve.models.reflect import excerpts
from pensieve.models.reflect.request import Request
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.sequences import reachable


def evidence_view(reader: View, model: Model) -> View:
    """Return a view of the notes that the model may quote, within its scope and the reader's."""
    shareable = Audience.of_bank_file(reader, model.note.path).view
    return shareable.under(model.require_definition().scope.within(reader.scope))


def request_for(view: View, model: Model, group: Sequence[Model] = ()) -> Request:
    """Return the request that a model's text answers. `view` is its `evidence_view`.

    `group` are the models that are being written with it.
    """
    definition = model.require_definition()
    being_written = {one.note.id for one in (model, *group)}

    @cache
    def accepts_model(other: Note) -> bool:
        if other.id in being_written or model.note.id in _upstream(view, other.id):
            return False
        is_wanted = definition.accepts_model(other.id.removeprefix(FOLDER))
        return is_wanted and staleness.is_fresh(view, other)

    chunks = definition.include_chunks
    freshness = staleness.of(view, model)
    previous = _claims_to_build_on(freshness)
    is_built_on = previous or (
        _is_a_readers_answer(view, model) and not serving.has_evidence(model)
    )
    news = (reason for reason in freshness.reasons if reason.kind in (NEW_EVIDENCE, SOURCE_CHANGED))
    changes_tell_all = is_built_on and not freshness.of_facts
    changes = _changes(model, freshness.changed_passages()) if changes_tell_all else []
    changed = {hit.note.id for hit in changes}
    return Request(
        question=definition.source_query,
        max_tokens=definition.max_tokens,
        recall_tokens=definition.recall_max_tokens,
        generated_tokens=definition.recall_generated_max_tokens,
        types=definition.evidence_types,
        chunks=view.bank.config.recall_include_chunks if chunks is None else chunks,
        schema=definition.response_schema,
        accepts_model=accepts_model,
        look_for=definition.look_for,
        paths=definition.paths,
        audience=Audience.of_bank_file(view, model.note.path),
        background=definition.scope.filters and definition.stale_on_any,
        previous=previous,
        previous_text=model.text,
        behind_previous=_behind(view, model) if is_built_on else [],
        urgent=[reason.id for reason in news if reason.id],
        changes=changes,
        how_changed=[reason.message for reason in freshness.reasons if reason.id in changed],
    )


def _changes(model: Model, changed: Sequence[Hit]) -> list[Hit]:
    """Return the passages that made a model stale, or [] if they are too many to show at once.

    A new observation's claims are left out if facts are evidence, since they only restate those.
    """
    definition, cited = model.require_definition(), dict(model.content.draws_on)
    reads_facts = set(FACT_TYPES) <= set(definition.evidence_types)
    hits = []
    for hit in changed:
        is_restating = hit.note.type == OBSERVATION and hit.passage.role == roles.CLAIM
        if hit.note.id in cited or not (is_restating and reads_facts):
            hits.append(hit)
    shown = excerpts.within(hits, definition.recall_max_tokens)
    return hits if set(filter(excerpts.is_evidence, hits)) <= set(shown) else []


def _behind(view: View, model: Model) -> list[Note]:
    """Return the notes that may have shaped a model's text, going by the tags that it records."""
    recorded = set(map(tuple, model_files.tag_sets_in(model.content.meta)))
    return [note for note in view.notes(EVIDENCE_TYPES) if note.tags in recorded]


def _is_a_readers_answer(view: View, model: Model) -> bool:
    """Whether a reader wrote the model's text as it stands, and for its present question."""
    return staleness.settings(model).holds(view) and not (model.is_a_draft or model.hand_edited)


def _claims_to_build_on(freshness: staleness.Freshness) -> list[Claim]:
    """Return the claims that a reader wrote for the present question, if their code still stands.

    A claim that has ended is left out: a writer gives no `until`, so it would come back as current.
    """
    if not _is_a_readers_answer(freshness.view, freshness.model):
        return []
    claims, lost = cited_text.read(freshness.model.content.body), freshness.lost_quotes()
    ended = {doubt.was for doubt in freshness.of_facts}
    return [claim for claim in claims if not (claim.until or claim in lost or claim.text in ended)]


def depth(view: View, model_id: str) -> int:
    """Return how many models a model cites, at any remove. In this order, those come first."""
    return len(_upstream(view, FOLDER + model_id))


def _upstream(view: View, note_id: str) -> set[str]:
    """Return the ids of all the models that a model cites, directly or indirectly."""
    view = view.under(EVERYTHING, retired=True)

    def cited_by(name: str) -> list[str]:
        note = view.get(name)
        return [
            one.id for one in view.each(view.sources(note) if note else ()) if one.type == MODEL
        ]

    return set(reachable(cited_by(note_id), cited_by))
