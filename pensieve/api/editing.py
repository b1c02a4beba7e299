"""Editing an entry in its own file, as an editor does: with no lock held."""

from collections.abc import Callable
from pathlib import Path

from pensieve.api.context import Context
from pensieve.notes import entries, targets
from pensieve.notes.entries import NoteInfo, template
from pensieve.search.view import View

__all__ = ["edit_in_place", "template"]
_PROBLEMS = ("invalid_yaml", "unreadable_date", "unreadable_tags", "ambiguous_tags")


def edit_in_place(context: Context, id: str, edit: Callable[[Path], None]) -> NoteInfo:
    """Have `edit` change the entry's file, then read it back and warn of what is wrong with it."""

    def find(view: View) -> tuple[NoteInfo, Path]:
        note = targets.exactly(view, id)
        return entries.info(note), entries.editable(view, note)

    def read_back(view: View) -> NoteInfo:
        for problem in view.problems(*_PROBLEMS):
            if problem.path == before.path:
                place = f"{view.bank.project_path(problem.path)}:{problem.line}"
                view.bank.warn(f"{place}: {problem.message}")
        edited = (note for note in targets.with_id(view, before.id) if note.path == before.path)
        return next(map(entries.info, edited), before)

    context = context._replace(retired=True)
    before, path = context.read(find)
    edit(path)
    context.routes_changed()
    return context.unscoped().read(read_back)
