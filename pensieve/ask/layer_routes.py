"""System 1 for layers: the passages that this user confirmed, and a layer's own routes and models.

MEMORY.md may not name a layer's note, and a layer is never written. So what `ask --right` confirms
in a layer is logged in the project's `.state/`, by the passage's hash and without its words.
"""

from collections.abc import Iterator
from zlib import crc32

from pensieve.ask import drift, system1
from pensieve.ask.answer import Answer, Briefing, Line
from pensieve.bank.files import Unreadable
from pensieve.bank.journal import Journal
from pensieve.bank.note import MODEL, SLOW, Note
from pensieve.routes import store, table, wrong
from pensieve.routes.table import LIVE, Route
from pensieve.search import memo
from pensieve.search.stack import Member, layers_of
from pensieve.search.view import Place, View
from pensieve.select.same_question import same_question
from pensieve.text.escape import one_line
from pensieve.text.question import Question

_LOG = "confirmed-in-layers"


def marked_wrong(view: View, question: Question) -> set[Place]:
    """Return the passages that each layer's own readers marked as wrong for this question."""
    return {
        place
        for layer in layers_of(view)
        for place in layer.places(wrong.places(layer.view, question))
    }


def confirm(view: View, question: Question, note: Note, position: int) -> None:
    """Record that a layer's passage answers a question, in this checkout and this scope."""
    withdraw(view, question)
    passage = wrong.fingerprint(view.content(note).passages[position])
    mark = wrong.Mark(one_line(question.text), note.id, passage, view.scope.label())
    Journal(view.bank, _LOG).add(**vars(mark))


def withdraw(view: View, question: Question) -> None:
    """Drop what was confirmed for this question, as when the reader names another passage."""
    Journal(view.bank, _LOG).drop(lambda entry: _is_for(view, question, _as_mark(entry)))


def confirmed(view: View, question: Question, skip: set[Place]) -> Answer | None:
    """Return the answer from a passage that this user confirmed, if it is unchanged."""
    marks = map(_as_mark, Journal(view.bank, _LOG).entries())
    for mark in (mark for mark in marks if _is_for(view, question, mark)):
        for note, position in wrong.located(view, mark):
            if view.layer_of(note) and (note.row, position) not in skip:
                route = Route((mark.question,), note.id, "", learned=True, confirmed=mark.passage)
                row = store.CheckedRoute(route, LIVE, note, position)
                hit = system1.RouteMatch(route, note, position, row)
                return _if_answered(view, system1.from_route(view, question, hit, skip))
    return None


def answers(view: View, question: Question, skip: set[Place]) -> Iterator[Answer]:
    """Yield the answer of each layer whose own route or model answers, in order of precedence."""
    for layer in layers_of(view):
        own_skip = layer.own_places(skip)
        answer = _from_route(layer.view, question, own_skip)
        if answer := answer or _from_model(layer.view, question, own_skip):
            yield _qualified(answer, layer)


def _from_route(view: View, question: Question, skip: set[Place]) -> Answer | None:
    if question.as_indexed.isdisjoint(_terms_of_routes(view)):
        return None
    hit = system1.lookup(view, question, store.load(view), skip)
    if hit is None or hit.route.slow or hit.note.type in (SLOW, MODEL):
        return None
    return _if_answered(view, system1.from_route(view, question, hit, skip))


def _terms_of_routes(view: View) -> list[str]:
    """Return the terms of a bank's keywords. They are cached, so most questions parse no table."""
    try:
        text = view.bank.read(store.FILE).text
    except Unreadable:
        return []

    def work_out() -> list[str]:
        keywords = (keyword for route in table.parse(text) for keyword in route.keywords)
        return sorted({term for one in keywords for term in Question.parse(one).as_indexed})

    return memo.remembered(view, f"keywords {crc32(text.encode())}", work_out) if text else []


def _from_model(view: View, question: Question, skip: set[Place]) -> Answer | None:
    """Only a fresh model that a reader wrote. Any other is for the layer's owners to mend."""
    if not view.has_any([MODEL]):
        return None
    from pensieve.models import matching

    model, _ = matching.for_question(view, question)
    if not model or (model.row, 0) in skip:
        return None
    is_a_draft = view.content(model).meta.get("engine") == "extractive"
    return None if is_a_draft else _if_answered(view, system1.from_model(view, model))


def _if_answered(view: View, answer: Answer | None) -> Answer | None:
    marked = answer and drift.marked(view, answer, hurried=True)
    return marked if marked and marked.outcome == "answered" else None


def _qualified(answer: Answer, layer: Member) -> Answer:
    """Return a layer's own answer with the ids and paths that hold outside the layer."""

    def converted(line: Line) -> Line:
        path = line.path and (layer.view.bank.project / line.path).as_posix()
        return line._replace(source=line.source and layer.prefix + line.source, path=path)

    parts = (list(map(converted, part)) for part in vars(answer.briefing).values())
    return answer._replace(
        briefing=Briefing(*parts),
        sources=[layer.prefix + name for name in answer.sources],
        drifted=[layer.prefix + name for name in answer.drifted],
        trace=[f"in {layer.name}: {step}" for step in answer.trace],
    )


def _as_mark(entry: dict[str, object]) -> wrong.Mark:
    scope = entry.get("scope")
    texts = (str(entry.get(key)) for key in ("question", "entry", "passage"))
    question, note_id, passage = texts
    label = tuple(map(str, scope)) if isinstance(scope, list) else ()
    return wrong.Mark(question, note_id, passage, label)


def _is_for(view: View, question: Question, mark: wrong.Mark) -> bool:
    return mark.scope == view.scope.label() and bool(same_question(question, mark.question))
