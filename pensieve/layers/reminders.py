"""Merging what each bank has to tell an agent unasked. The project speaks first."""

from collections.abc import Iterable, Sequence
from functools import partial

from pensieve.ask import pipeline
from pensieve.reminders import finding
from pensieve.reminders.finding import Reminder
from pensieve.search.view import View
from pensieve.text.question import Question


def on_prompt(views: Sequence[View], prompt: str) -> list[Reminder]:
    """Return what each bank has on a prompt, and then the nearest titles that were not listed."""
    project, *layers = views
    paths = finding.paths_in(project, prompt)
    found = [*finding.on_words(project, prompt), *finding.on_paths(project, paths)]
    for layer in layers:
        theirs = finding.on_words(layer, prompt, partial(_first_look, project, layer))
        found += _shown(layer, [*theirs, *finding.rules_for(layer, paths)])
    quoted = {reminder.id for reminder in found}
    titles = (title for title in finding.unlisted_titles(views, prompt) if title.id not in quoted)
    return [*finding.without_repeats(found), *titles]


def before_edit(views: Sequence[View], path: str, replaced: Sequence[str]) -> list[Reminder]:
    """Return what concerns a file. Of a layer only rules do, as its notes cite its own code."""
    found = finding.before_edit(views[0], path, replaced)
    for layer in views[1:]:
        found += _shown(layer, finding.rules_for(layer, [path]))
    return finding.without_repeats(found)


def on_failure(views: Sequence[View], output: str) -> list[Reminder]:
    found = (one for view in views for one in _shown(view, finding.on_failure(view, output)))
    return finding.without_repeats(found)


def _first_look(project: View, layer: View, question: Question) -> finding.Look:
    from pensieve.layers import marks

    skip = marks.wrong_places(project, layer, question)
    answer = marks.confirmed(project, layer, question, skip)
    return finding.Look(answer or pipeline.first_look(layer, question, skip).answer, skip)


def _shown(view: View, found: Iterable[Reminder]) -> list[Reminder]:
    """Return a bank's reminders with the ids and paths that hold outside that bank."""
    bank = view.bank
    return [
        one._replace(
            id=bank.shown_id(one.id), path=bank.given_path(one.path), layer=bank.name or None
        )
        for one in found
    ]
