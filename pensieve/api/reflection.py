"""`reflect` from end to end: a fresh model if the question is its own, else an engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pensieve.bank import claims
from pensieve.bank.note import MODEL
from pensieve.bank.verdict import StaleModel
from pensieve.engines import schemas, tokens
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import choose
from pensieve.engines.extractive import NEEDS_LLM
from pensieve.errors import InputError
from pensieve.models import matching, reading
from pensieve.models import model as models
from pensieve.reflect.answer import reflect
from pensieve.reflect.layers import Request
from pensieve.search.view import View
from pensieve.text.terms import is_chinese


@dataclass(frozen=True)
class Cost:
    llm_calls: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class Reflection:
    text: str
    sources: list[reading.Quote]
    engine: str
    structured: Any = None
    spent: Cost = field(default_factory=Cost)
    model: str | None = None  # The mental model that this is the text of.
    dropped: int = 0  # Claims whose citations did not hold.
    stale_models: list[StaleModel] = field(default_factory=list)


def reflection(
    view: View,
    question: str,
    max_tokens: int,
    schema: Mapping[str, Any] | None,
    engine_name: str | None,
) -> Reflection:
    choice = choose(view.bank, engine_name)
    request = Request(
        question,
        max_tokens,
        chunks=view.bank.config.recall_include_chunks,
        schema=None if schema is None else schemas.check_own(schema),
        models=view.notes([MODEL]),
        is_fresh=lambda note: reading.is_fresh(view, note),
    )
    note, stale = matching.for_question(view, question)
    if note and (model := models.load(view, note)).definition:
        same_shape = request.schema in (None, model.definition.response_schema)
        if same_shape and tokens.count(models.generated_part(model.text)) <= max_tokens:
            sources, structured = (
                reading.quotes(claims.read(model.text)),
                model.content.meta.get("structured"),
            )
            return Reflection(
                model.text, sources, model.engine or EXTRACTIVE, structured, model=model.id
            )
    if request.schema and choice.name == EXTRACTIVE:
        raise InputError(NEEDS_LLM)
    engine = choice.make(view.bank)
    result = reflect(view, request, engine)
    nothing = (
        "没有笔记能回答这个问题。"
        if is_chinese(question)
        else "No evidence in this bank answers that."
    )
    if result.dropped:
        nothing = "No answer: none of the engine's claims had a valid citation."
    return Reflection(
        text=claims.render(result.claims) or nothing,
        sources=reading.quotes(result.claims),
        engine=engine.name,
        structured=result.structured,
        spent=Cost(engine.llm_calls, engine.tokens),
        dropped=result.dropped,
        stale_models=stale,
    )
