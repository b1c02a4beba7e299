"""Remembering which changes a reader has been shown. Only those may be accepted.

`.state/shown/` has a file for each note. It maps a recorded version to the one that was shown.
"""

from collections.abc import Iterable

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.note import Note
from pensieve.bank.state import Shelf
from pensieve.deps.anchor import Doubt

_FOLDER = "shown"


def record(bank: Bank, note: Note, doubts: Iterable[Doubt]) -> None:
    """Record that the changes behind these doubts were shown."""
    add(bank, note, {key(doubt.target, doubt.was): doubt.now for doubt in doubts if doubt.now})


def add(bank: Bank, note: Note, new: dict[str, str]) -> None:
    """Add to a note's `versions`."""
    if new:
        Shelf(bank, _FOLDER).put(files.digest(note.id), versions(bank, note) | new)


def versions(bank: Bank, note: Note) -> dict[str, str]:
    """Return the version of each target that was last shown, by `key`."""
    stored = Shelf(bank, _FOLDER).get(files.digest(note.id))
    return stored if isinstance(stored, dict) else {}


def forget(bank: Bank, note: Note) -> None:
    Shelf(bank, _FOLDER).remove(files.digest(note.id))


def key(target: str, recorded_version: str) -> str:
    """Return a hash, so that nothing of a forgotten note stays behind."""
    return files.digest(f"{target} {recorded_version}")
