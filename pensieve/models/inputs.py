"""What a model is written from, whoever writes it."""

from collections.abc import Sequence
from functools import cache

from pensieve import deps
from pensieve.bank.note import MODEL, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps.sources import code_quotes
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import staleness
from pensieve.models.definition import FOLDER
from pensieve.models.model import Model
from pensieve.models.reflect.request import Request
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


def evidence_view(reader: View, model: Model) -> View:
    """Return a view of the notes that the model may quote, within its scope and the reader's."""
    shareable = Audience.of_bank_file(reader, model.note.path).view
    return shareable.under(model.require_definition().scope.within(reader.scope))


def request_for(view: View, model: Model) -> Request:
    """Return the request that a model's text answers. `view` is its `evidence_view`."""
    definition = model.require_definition()

    @cache
    def accepts_model(other: Note) -> bool:
        if other.id == model.note.id or model.note.id in _upstream(view, other.id):
            return False
        is_wanted = definition.accepts_model(other.id.removeprefix(FOLDER))
        return is_wanted and staleness.is_fresh(view, other)

    chunks = definition.include_chunks
    previous = _claims_to_build_on(view, model)
    verdict = staleness.verdict(view, model)
    changed = verdict.changed_passages() if previous else []
    news = (
        reason for reason in verdict.reasons if reason.kind in ("new_evidence", "source_changed")
    )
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
        urgent=[reason.id for reason in news if reason.id],
        changes=[Hit(view, note, at) for note, at in changed],
    )


def _claims_to_build_on(view: View, model: Model) -> list[Claim]:
    """Return the claims that a reader wrote for the present question, if their code still stands.

    A claim that has ended is left out: a writer gives no `until`, so it would come back as current.
    """
    is_same_question = (
        model.content.meta.get("definition_hash") == model.require_definition().fingerprint()
    )
    if model.is_a_draft or model.hand_edited or not is_same_question:
        return []
    kept = []
    for claim in cited_text.read(model.content.body):
        doubts = deps.doubts_of(view, code_quotes(claim.citations, model.seen()))
        if not (claim.until or doubts):
            kept.append(claim)
    return kept


def in_dependency_order(view: View, ids: Sequence[str]) -> list[str]:
    """Sort model ids so that each model comes after the models that it cites."""
    return sorted(ids, key=lambda name: len(_upstream(view, FOLDER + name)))


def _upstream(view: View, note_id: str) -> set[str]:
    """Return the ids of all the models that a model cites, directly or indirectly."""
    view = view.under(EVERYTHING, retired=True)
    found: set[str] = set()
    waiting = [note_id]
    while waiting:
        note = view.get(waiting.pop())
        cited = (view.get(name) for name in (view.sources(note) if note else ()))
        new = {other.id for other in cited if other and other.type == MODEL} - found
        found |= new
        waiting += new
    return found
