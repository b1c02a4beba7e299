"""`reflect`: answer from a fresh model that matches the question, or else with an engine."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from pensieve import deps
from pensieve.answer.layers import evidence
from pensieve.answer.layers.views import holding
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import FACT_TYPES, FACTS_AND_OBSERVATIONS
from pensieve.engines import fitting, schemas, tokens
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import Choice, choose
from pensieve.engines.llm import Llm
from pensieve.engines.registry import NEEDS_LLM
from pensieve.errors import InputError
from pensieve.facts import dated
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.models import matching, serving, staleness
from pensieve.models import model as models
from pensieve.models.reflect import answer, draft
from pensieve.models.reflect.request import Request
from pensieve.models.states import StaleModel
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.phrases import say_as
from pensieve.text.sentences import squash

_ROOM = 8192  # The token budget for gathering facts, before removing those in the model.


class Cost(Record):
    llm_calls: int = 0
    tokens: int = 0


class Reflection(Record):
    text: str
    sources: list[Citation]
    engine: str
    structured: Any
    spent: Cost
    model: str | None  # The mental model that this is the text of.
    dropped: int  # Claims whose citations did not hold.
    stale_models: list[StaleModel]
    drifted: Sequence[str] = ()  # Sources whose quoted passage cites code that has changed.


def reflection(
    views: Sequence[View],
    question: str,
    max_tokens: int,
    schema: Mapping[str, Any] | None,
    engine_name: str | None,
    days: tuple[str, str] | None = None,
) -> Reflection:
    """Answer a question from the views, of which the first is the project's."""
    choice = choose(views[0].bank, engine_name)
    views = choice.readable(views)
    days = days or next(filter(None, (_days_asked_about(view, question) for view in views)), None)
    views = [view.dated(days) for view in views]
    view = views[0]
    request = Request(
        question,
        max_tokens,
        chunks=view.bank.config.recall_include_chunks,
        schema=None if schema is None else schemas.check_own(schema),
        accepts_model=cache(partial(staleness.is_fresh, view)),
    )
    note, stale = matching.for_question(view, view.question(question))
    if note and _can_serve(view, model := models.load(view, note), request, choice):
        return _from_model(views, model, request)
    if request.schema and choice.name == EXTRACTIVE:
        raise InputError(NEEDS_LLM)
    llm = choice.llm(view.bank)
    reflected = _from_engine(views, llm, request)
    text = reflected.text or say_as(question, _no_answer(view, request, llm, reflected.dropped))
    return reflected._replace(text=text, stale_models=stale)


def _can_serve(view: View, model: models.Model, request: Request, choice: Choice) -> bool:
    """Whether a model has the shape and size that are asked for. An LLM does better than a draft."""
    if model.definition is None or (model.is_a_draft and choice.name != EXTRACTIVE):
        return False
    is_same_shape = request.schema in (None, model.definition.response_schema)
    size = tokens.count(cited_text.generated_part(serving.text(view, model)))
    return is_same_shape and size <= request.max_tokens


def _from_model(views: Sequence[View], model: models.Model, request: Request) -> Reflection:
    """Answer with a model's text, the relevant facts that it leaves out, and the layers' drafts."""
    view = views[0]
    in_model = serving.served(view, model).claims
    reflected = Reflection(
        text=serving.text(view, model),
        sources=cited_text.citations(in_model),
        engine=model.engine or EXTRACTIVE,
        structured=model.content.meta.get("structured"),
        spent=Cost(),
        model=model.id,
        dropped=0,
        stale_models=[],
    )
    heading = say_as(request.question, "Not in the model")
    further = [claim._replace(section=heading) for claim in _left_out(view, model, in_model)]
    reflected = _followed_by(views, reflected, further, request.max_tokens)
    return _followed_by(views, reflected, evidence.claims(views, request), request.max_tokens)


def _from_engine(views: Sequence[View], llm: Llm | None, request: Request) -> Reflection:
    """Answer with an LLM, which reads the layers too, or else with a draft and the layers' drafts."""
    view = views[0]
    of_layers = [] if llm else evidence.claims(views, request)
    room = request.max_tokens
    if llm:
        written = answer.by_llm(view, request, llm, evidence.sources(views, request))
    else:
        room -= min(request.max_tokens // 3, fitting.size_of(of_layers))
        written = answer.drafted(view, request._replace(max_tokens=room))
    claims, drifted = _marked(views, written.claims)
    text = cited_text.render(claims)
    reflected = Reflection(
        text=text if llm else fitting.draft_within(text, room),
        sources=cited_text.citations(claims),
        engine=llm.name if llm else EXTRACTIVE,
        structured=written.structured,
        spent=Cost(llm.ledger.calls, llm.ledger.tokens) if llm else Cost(),
        model=None,
        dropped=written.dropped,
        stale_models=[],
        drifted=drifted,
    )
    return _followed_by(views, reflected, of_layers, request.max_tokens)


def _followed_by(
    views: Sequence[View], reflected: Reflection, more: Sequence[Claim], max_tokens: int
) -> Reflection:
    """Return the reflection with as many more claims as it has room for."""
    text = reflected.text
    claims, drifted = _marked(views, more)
    claims = fitting.fit(claims, max_tokens - tokens.count(text), text)
    if not claims:
        return reflected
    cited = {citation.id for citation in cited_text.citations(claims)}
    return reflected._replace(
        text=f"{text}\n\n{cited_text.render(claims, previous=text)}".lstrip(),
        sources=list(dict.fromkeys([*reflected.sources, *cited_text.citations(claims)])),
        drifted=[*reflected.drifted, *(name for name in drifted if name in cited)],
    )


def _no_answer(view: View, request: Request, llm: Llm | None, dropped: int) -> str:
    has_evidence = view.has_any(request.types)
    if dropped:
        return "No answer: none of the engine's claims had a valid citation."
    if view.days and not has_evidence:
        return "No fact or entry is dated in that period."
    if has_evidence and not llm:
        return "No note has the words of that question. A reader may still find an answer."
    return "No evidence in this bank answers that."


def _days_asked_about(view: View, question: str) -> tuple[str, str] | None:
    """Return the period that a question names, if the facts that it asks for are dated in it."""
    asked = dated.for_question(view, view.question(question)) if view.has_any(FACT_TYPES) else None
    if asked and asked.found and all(asked.period.holds(one.date) for one in asked.found):
        return asked.period.days
    return None


def _marked(views: Sequence[View], claims: Sequence[Claim]) -> tuple[list[Claim], list[str]]:
    """Mark each claim that quotes a passage which is in doubt, and name those notes."""

    def doubts_of(citation: Citation) -> list[deps.Doubt]:
        view, name = holding(views, citation.id)
        note = view.get(name)
        return deps.doubts_at(view, note, citation.quote) if note else []

    marked = []
    drifted: dict[str, None] = {}
    for claim in claims:
        raised = ((citation.id, doubts_of(citation)) for citation in claim.citations)
        if doubtful := [deps.worded(name, doubts) for name, doubts in raised if doubts]:
            drifted |= dict.fromkeys(doubtful)
            claim = claim._replace(text=f"**{wording_of(doubtful).label}:** {claim.text}")
        marked.append(claim)
    return marked, list(drifted)


def _left_out(view: View, model: models.Model, in_model: Sequence[Claim]) -> list[Claim]:
    """Return the facts that a model does not quote: those that match, and beside a draft any."""
    definition = model.require_definition()
    types = [kind for kind in FACTS_AND_OBSERVATIONS if kind in definition.evidence_types]
    request = Request(definition.source_query, _ROOM, types=types, look_for=definition.look_for)
    gather = draft.draft if model.is_a_draft else draft.matching_facts
    found = gather(view.under(definition.scope.within(view.scope)), request)
    quotes = [squash(citation.quote) for citation in cited_text.citations(in_model)]
    return [claim for claim in found if not any(quote in squash(claim.text) for quote in quotes)]
