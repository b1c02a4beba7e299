"""`ask` from end to end: a fresh model, else a route, else System 2; and a mark on any source whose code has moved."""

from typing import TYPE_CHECKING, NamedTuple

from pensieve.ask import fast, system1
from pensieve.ask.answer import Answer, Line
from pensieve.bank.note import MODEL
from pensieve.bank.verdict import StaleModel, describe
from pensieve.routes import store
from pensieve.search.view import View
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.engines.llm import LlmEngine


class FirstLook(NamedTuple):
    answer: Answer | None
    hit: system1.Hit | None
    stale: list[StaleModel]


def ask(
    view: View, text: str, *, slow: bool, learn: bool, remember: bool, engine: str | None
) -> Answer:
    driver = None if engine is None else _driver(view, engine)
    answer, hit, stale = first_look(view, text)
    if answer is None or slow:
        from pensieve.ask import inquiry

        answer = inquiry.inquire(view, text, hit, learn=learn, remember=remember, engine=driver)
    elif learn:
        fast.count_use(view, answer.sources)
    for model in stale:
        line = f"{describe(model.state, model.reasons)}. Run `pensieve model refresh {model.id}`."
        answer.briefing.explore.append(Line(line, f"models/{model.id}", "Model not used"))
    return with_drift(view, answer._replace(stale_models=stale))


def first_look(view: View, text: str) -> FirstLook:
    """System 1. It writes nothing and calls no LLM."""
    stale: list[StaleModel] = []
    if view.has_any([MODEL]):
        from pensieve.models import matching

        model, stale = matching.for_question(view, text)
        if model:
            return FirstLook(fast.from_model(view, model), None, stale)
    question = Question.parse(text)
    hit = system1.lookup(view, question, store.load(view.bank))
    if hit and not hit.route.slow and hit.note.type == MODEL:
        model, unserved = matching.first_fresh(view, [hit.note])
        return FirstLook(fast.from_model(view, model) if model else None, hit, stale or unserved)
    return FirstLook(
        fast.from_route(view, question, hit) if hit and not hit.route.slow else None, hit, stale
    )


def _driver(view: View, name: str) -> "LlmEngine | None":
    from pensieve.engines.choice import choose
    from pensieve.engines.llm import LlmEngine

    engine = choose(view.bank, name).make(view.bank)
    return engine if isinstance(engine, LlmEngine) else None


def with_drift(view: View, answer: Answer) -> Answer:
    lines = answer.briefing
    quoted = dict.fromkeys(
        line.source for line in (*lines.known, *lines.pitfalls, *lines.path) if line.source
    )
    cited = [
        (note, ref)
        for note in filter(None, map(view.get, quoted))
        for ref in view.content(note).code_refs
    ]
    if not cited or "code_drift" in view.bank.config.check_ignore:
        return answer
    from pensieve.upkeep.drift import Code

    code = Code(view.bank)
    faults = dict.fromkeys((note.id, fault) for note, ref in cited if (fault := code.drift(ref)))
    lines.pitfalls[:0] = [
        Line(f"This note {fault}.", source, "Code drift") for source, fault in faults
    ]
    return answer._replace(drifted=list(dict.fromkeys(source for source, _ in faults)))
