"""Finding the note that a command names. It never guesses."""

import os
import unicodedata
from pathlib import Path

from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import (
    ENTRY_FOLDERS,
    ENTRY_TYPES,
    MODEL,
    SHORT_TERM,
    Note,
    id_of,
    is_note_file,
    slug_of,
)
from pensieve.errors import InputError
from pensieve.search.schema import name_key
from pensieve.search.view import View
from pensieve.text.escape import encodable


def exactly(view: View, name: str) -> Note:
    """Return the note at the path `name`, or else the only note with that id or slug."""
    path = _from_the_bank(view, name)
    twins = with_id(view, id_of(path))
    names_a_file = is_note_file(path)
    if names_a_file or path.startswith(SHORT_TERM):
        spellings = (path, f"{path}.md", f"{path}/content.md")
        found = [note for note in twins if _composed(note.path) in spellings]
        if found:
            return _only(view, name, found)
        # `decisions/a.md` may stand for an entry that awaits review, but not for a second file.
        if twins and (path.startswith(SHORT_TERM) or os.path.lexists(view.bank.root / path)):
            raise InputError(f"No note at {name}. Did you mean {_paths(view, twins)}?")
    note = view.require(path)
    if not _is_named(view, note, id_of(path)):
        raise InputError(f"No note {name!r}. Did you mean {note.id}?")
    return _only(view, name, with_id(view, note.id))


def titled(view: View, name: str) -> Note | None:
    """Return the note whose whole title is `name`, unless that is also an id or a slug.

    A note in force goes before a retired one, and the bank's own before a doc.
    """
    path = _from_the_bank(view, name)
    if any(_is_named(view, note, id_of(path)) for note in view.meanings(path)):
        return None
    wanted = name_key(name)
    found = [note for note in view.notes([*ENTRY_TYPES, MODEL]) if name_key(note.title) == wanted]
    found = [note for note in found if not note.retired] or found
    found = [note for note in found if not note.id.startswith(INCLUDED)] or found
    return _only(view, name, found) if found else None


def named(view: View, name: str) -> Note:
    """Like `exactly`, but a whole title will do too."""
    return titled(view, name) or exactly(view, name)


def with_id(view: View, note_id: str) -> list[Note]:
    """Return the note with this id, and any duplicates of the id that it hides."""
    shown = view.get(note_id)
    hidden = [note for note in view.withheld() if note.id == note_id]
    return [shown, *hidden] if shown else hidden


def _from_the_bank(view: View, name: str) -> str:
    """Make a name relative to the bank, whether the shell completed it or Pensieve printed it."""
    root = view.bank.root
    name = _composed(encodable(name).replace(os.sep, "/"))
    if is_note_file(name) and os.path.lexists(name):
        typed = Path(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
        if typed.is_relative_to(root):
            return typed.relative_to(root).as_posix()
    name = name.removeprefix("./").rstrip("/")
    return name.removeprefix(f"{view.bank.project_path('')}/").removeprefix(f"{root.name}/")


def _is_named(view: View, note: Note, name: str) -> bool:
    """Whether `name` is the note's id or slug. Unlike in a link, a title or wrong folder fails."""
    folder, nested, rest = name.partition("/")
    if not nested and slug_of(name) == slug_of(note.id):
        return True
    ids = (name, INCLUDED + name, f"{ENTRY_FOLDERS.get(folder, folder)}/{rest}")
    own_name = str(view.content(note).meta.get("id", ""))
    return name.lower() == own_name.lower() or note.id.lower() in map(str.lower, ids)


def _only(view: View, name: str, notes: list[Note]) -> Note:
    if len(notes) > 1:
        raise InputError(f"{name!r} could be {_paths(view, notes)}. Give the file's path.")
    return notes[0]


def _paths(view: View, notes: list[Note]) -> str:
    return " or ".join(view.bank.project_path(note.path) for note in notes)


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
