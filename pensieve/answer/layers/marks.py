"""What a reader has said of a layer's passage: `ask --wrong` and `ask --right`.

A layer is never written, and no tracked file may name its notes. So both kinds of mark are kept in
the project's `.state/`, by the passage's hash and without its words.
"""

from collections.abc import Iterable, Iterator

from pensieve.answer.ask import system1
from pensieve.answer.ask.answer import Briefing, Inquiry
from pensieve.answer.routes import wrong
from pensieve.answer.routes.table import Route
from pensieve.bank.state import Journal
from pensieve.deps import passages
from pensieve.search.ranking.same_question import same_question
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.question import Question

_CONFIRMED = "confirmed-in-layers"


def inquiry(project: View, view: View, text: str, slow: bool = False) -> Inquiry:
    """Return a question to the project or a layer, with the marks that readers have made on it.

    In a layer those are its own readers' and this user's. `slow` leaves out a confirmed answer.
    """
    question = view.question(text)
    if view is project:
        return Inquiry(view, question)
    found = Inquiry(view, question, [*wrong.load(view), *_of(view, wrong.load(project))])
    found.confirmed = None if slow else _confirmed(project, found)
    return found


def add_wrong(project: View, layer: View, mark: wrong.Mark) -> None:
    with project.bank.writing():
        wrong.add(project.bank, _shown(layer, mark), is_private=True)


def confirm(project: View, layer: View, question: Question, place: str) -> None:
    """Record that the passage at `place` answers a question, in this checkout and this scope."""
    from pensieve.answer.ask import feedback

    hit = feedback.sound_passage(layer, question, place)
    passage = passages.fingerprint(hit.passage)
    mark = wrong.Mark(one_line(question.text), hit.note.id, passage, project.scope.label())

    def is_overruled(old: wrong.Mark) -> bool:
        return hit.place in wrong.places(layer, question, _of(layer, [old]))

    with project.bank.writing():
        wrong.drop(project.bank, is_overruled)
        withdraw(project, question)
        Journal(project.bank, _CONFIRMED).add(**vars(_shown(layer, mark)))


def withdraw(project: View, question: Question) -> None:
    """Drop what was confirmed for this question, as when the reader names another passage."""
    Journal(project.bank, _CONFIRMED).drop(lambda entry: bool(_for(project, question, [entry])))


def _confirmed(project: View, asked: Inquiry) -> Briefing | None:
    """Return the answer from a layer's passage that this user confirmed, as if by a route."""
    layer, entries = asked.view, Journal(project.bank, _CONFIRMED).entries()
    routes = [
        Route((mark.question,), mark.entry, "", learned=True, confirmed=mark.passage)
        for mark in _of(layer, _for(project, asked.question, entries))
    ]
    routed = system1.lookup(asked, routes) if routes else None
    return system1.from_route(asked, routed) if routed else None


def _shown(layer: View, mark: wrong.Mark) -> wrong.Mark:
    return mark._replace(entry=layer.bank.shown_id(mark.entry))


def _of(layer: View, marks: list[wrong.Mark]) -> Iterator[wrong.Mark]:
    """Yield those of the project's marks that are on this layer, with the ids that it has."""
    for mark in marks:
        if (own_id := layer.bank.own_id(mark.entry)) != mark.entry:
            yield mark._replace(entry=own_id)


def _for(project: View, question: Question, entries: Iterable[object]) -> list[wrong.Mark]:
    """Return the marks, among some stored ones, that were made on this question in this scope."""
    marks = filter(None, map(wrong.Mark.of, entries))
    own = (mark for mark in marks if mark.scope == project.scope.label())
    return [mark for mark in own if same_question(question, mark.question)]
