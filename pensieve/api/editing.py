"""Editing an entry in its own file, as an editor does: with no lock held."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pensieve.api import personal
from pensieve.api.context import Context
from pensieve.api.notes import Written, written
from pensieve.bank.note import Content, Note
from pensieve.notes import entries, targets
from pensieve.notes.entries import template
from pensieve.search.view import View

__all__ = ["edit_in_place", "template"]
_PROBLEMS = ("invalid_yaml", "unreadable_date", "unreadable_tags", "ambiguous_tags")


def edit_in_place(context: Context, id: str, edit: Callable[[Path], None]) -> Written:
    """Call `edit` on an entry's file, then update its pins and warn of frontmatter problems."""
    return personal.changing(context, id, partial(_edited, edit=edit))


def _edited(context: Context, id: str, edit: Callable[[Path], None]) -> Written:
    from pensieve.notes import pinning

    def find(view: View) -> tuple[Note, Content, Path]:
        note = targets.exactly(view, id)
        return note, view.content(note), entries.editable(view, note)

    def pin(view: View) -> pinning.Pinning | None:
        for problem in view.problems(*_PROBLEMS):
            if problem.path == note.path:
                place = f"{view.bank.project_path(problem.path)}:{problem.line}"
                view.bank.warn(f"{place}: {problem.message}")
        if all(twin.path != note.path for twin in targets.with_id(view, note.id)):
            return None  # The editor left no readable file.
        pin_edited = partial(pinning.Pinner(view).pin_edited, note, before=before)
        return pinning.rewrite_file(view, note, pin_edited)

    context = context._replace(retired=True)
    note, before, path = context.read(find)
    edit(path)
    if done := context.unscoped().change(pin):
        return written(context, note.path, done)
    return Written(**vars(entries.info(note)), pinned=[], unresolved=[], drift=[], changes=[])
