"""Reading a model's text, settings and freshness, within the reader's scope."""

from typing import Any

from pensieve.formats.claims import cited_text
from pensieve.models import serving, staleness
from pensieve.models.model import Model
from pensieve.models.verdict import Reason
from pensieve.record import Record
from pensieve.search.view import View


class ModelInfo(Record):
    id: str
    name: str
    content: str
    state: str
    reasons: list[Reason]
    sources: list[cited_text.Citation]
    engine: str | None
    refreshed_at: str | None
    source_query: str
    tags: list[str]
    max_tokens: int | None
    trigger: dict[str, Any]
    structured: Any
    path: str
    draft: str | None  # If no reader has written it: a sentence that says so.


def info(view: View, model: Model) -> ModelInfo:
    verdict = staleness.verdict(view, model)
    settings = dict(vars(model.definition)) if model.definition else {}
    return ModelInfo(
        id=model.id,
        name=str(settings.pop("name", model.note.title)),
        content=serving.text(view, model),
        state=verdict.state,
        reasons=verdict.reasons,
        sources=cited_text.citations(serving.served(view, model).claims),
        engine=model.engine,
        refreshed_at=model.refreshed_at,
        source_query=str(settings.pop("source_query", "")),
        tags=list(settings.pop("tags", model.note.tags or ())),
        max_tokens=settings.pop("max_tokens", None),
        trigger={
            key: list(value) if isinstance(value, tuple) else value
            for key, value in settings.items()
        },
        structured=model.content.meta.get("structured"),
        path=model.note.path,
        draft=serving.draft_notice(model) if model.is_a_draft else None,
    )
