"""Showing a model: its text, settings and freshness, within the reader's scope.

Generated claims are told apart from a person's edits, so that each is attributed correctly.
"""

import re
from typing import Any

from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import anchors, staleness
from pensieve.models.model import Model
from pensieve.models.states import Reason
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.phrases import say_as


class Served(Record):
    claims: list[Claim]  # A claim that a person changed has no citations.
    own: list[str]  # The text of its keep blocks.


def served(view: View, model: Model) -> Served:
    """Return a model's claims and the text that a person keeps in it."""
    edited = _edited(view, model)
    claims = [
        claim._replace(citations=()) if offset in edited else claim
        for offset, claim in cited_text.parse(model.content.body)
    ]
    own = map(cited_text.inside, cited_text.kept_blocks(model.content.body))
    return Served(claims, list(filter(None, own)))


def has_evidence(model: Model) -> bool:
    return bool(cited_text.read(model.content.body))


def _edited(view: View, model: Model) -> list[int]:
    """Return the line offsets of the claims that no engine wrote."""
    return [anchor.offset for anchor in anchors.wordings(view, model) if not anchor.holds(view)]


def draft_notice(model: Model) -> str:
    """Return the sentence that goes with a draft wherever it is shown."""
    notice = "A draft: quoted from the notes, not synthesised. It may be incomplete, beside the point or outdated."
    return say_as(str(model.content.meta.get("source_query")), notice)


def has_a_match(view: View, model: Model) -> bool:
    """Whether any note matches a model's query. If none does, its draft only lists its scope."""
    from pensieve.models.reflect.selection import select

    definition = model.require_definition()
    view = view.under(definition.scope.within(view.scope))
    query, types = definition.source_query, definition.evidence_types
    return bool(select(view, query, types, definition.look_for).best)


def text(view: View, model: Model) -> str:
    """Return the model's text as it is shown. A full draft has no footnotes to its facts."""
    marked = _with_edits_marked(view, model)
    if not (model.is_a_draft and model.definition):
        return marked
    from pensieve.engines import fitting

    return fitting.draft_within(marked, model.definition.max_tokens)


def _with_edits_marked(view: View, model: Model) -> str:
    """Return the model's text. A claim that a person changed is marked, and loses its footnote."""
    edited = _edited(view, model)
    if not edited:
        return model.text
    lines = model.content.body.split("\n")
    for offset in edited:
        lines[offset] = re.sub(r"\[\^\d+\]", "", lines[offset]).rstrip() + " _(edited by hand)_"
    return cited_text.without_seen(cited_text.revised("\n".join(lines), lambda citation: citation))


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
    freshness = staleness.of(view, model)
    settings = dict(vars(model.definition)) if model.definition else {}
    return ModelInfo(
        id=model.id,
        name=str(settings.pop("name", model.note.title)),
        content=text(view, model),
        state=freshness.state,
        reasons=freshness.reasons,
        sources=cited_text.citations(served(view, model).claims),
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
        draft=draft_notice(model) if model.is_a_draft else None,
    )
