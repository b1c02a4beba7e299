"""What a reader has said of a layer's passage: `ask --wrong` and `ask --right`.

A layer is never written, and no tracked file may name its notes. So both kinds of mark are kept in
the project's `.state/`, by the passage's hash and without its words.
"""

from collections.abc import Iterator

from pensieve.ask import drift, system1
from pensieve.ask.answer import Answer
from pensieve.bank.journal import Journal
from pensieve.deps import passages
from pensieve.routes import store, wrong
from pensieve.routes.table import Route
from pensieve.search.view import Place, View
from pensieve.select.same_question import same_question
from pensieve.text.escape import one_line
from pensieve.text.question import Question

_CONFIRMED = "confirmed-in-layers"


def wrong_places(project: View, layer: View, question: Question) -> set[Place]:
    """Return a layer's passages that this user, or the layer's own readers, marked as wrong."""
    return wrong.places(layer, question, [*wrong.load(layer), *_of(layer, wrong.load(project))])


def add_wrong(project: View, layer: View, mark: wrong.Mark) -> None:
    with project.bank.writing():
        wrong.add(project.bank, _shown(layer, mark), is_private=True)


def confirm(project: View, layer: View, question: Question, place: str) -> None:
    """Record that the passage at `place` answers a question, in this checkout and this scope."""
    from pensieve.ask import confirming

    note, position = confirming.sound_passage(layer, question, place)
    passage = passages.fingerprint(layer.content(note).passages[position])
    mark = wrong.Mark(one_line(question.text), note.id, passage, project.scope.label())

    def is_overruled(old: wrong.Mark) -> bool:
        marks = _of(layer, [old])
        return (note.row, position) in wrong.places(layer, question, marks)

    with project.bank.writing():
        wrong.drop(project.bank, is_overruled)
        withdraw(project, question)
        Journal(project.bank, _CONFIRMED).add(**vars(_shown(layer, mark)))


def withdraw(project: View, question: Question) -> None:
    """Drop what was confirmed for this question, as when the reader names another passage."""
    Journal(project.bank, _CONFIRMED).drop(lambda entry: _is_for(project, question, _read(entry)))


def confirmed(project: View, layer: View, question: Question, skip: set[Place]) -> Answer | None:
    """Return the answer from a layer's passage that this user confirmed, if it is unchanged."""
    marks = map(_read, Journal(project.bank, _CONFIRMED).entries())
    for mark in _of(layer, [mark for mark in marks if _is_for(project, question, mark)]):
        for note, position in wrong.located(layer, mark):
            if (note.row, position) in skip:
                continue
            route = Route((mark.question,), note.id, "", learned=True, confirmed=mark.passage)
            row = store.CheckedRoute(route, note, position)
            hit = system1.RouteMatch(route, note, position, row)
            return drift.if_sound(layer, system1.from_route(layer, question, hit, skip))
    return None


def _shown(layer: View, mark: wrong.Mark) -> wrong.Mark:
    return mark._replace(entry=layer.bank.shown_id(mark.entry))


def _of(layer: View, marks: list[wrong.Mark]) -> Iterator[wrong.Mark]:
    """Yield those of the project's marks that are on this layer, with the ids that it has."""
    for mark in marks:
        if (own_id := layer.bank.own_id(mark.entry)) != mark.entry:
            yield mark._replace(entry=own_id)


def _read(entry: dict[str, object]) -> wrong.Mark:
    scope = entry.get("scope")
    question, note_id, passage = (str(entry.get(key)) for key in ("question", "entry", "passage"))
    label = tuple(map(str, scope)) if isinstance(scope, list) else ()
    return wrong.Mark(question, note_id, passage, label)


def _is_for(project: View, question: Question, mark: wrong.Mark) -> bool:
    return mark.scope == project.scope.label() and bool(same_question(question, mark.question))
