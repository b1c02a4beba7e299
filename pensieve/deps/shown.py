"""Remembering which changes a reader has been shown. Only those may be accepted.

`.state/shown/` has a file for each note. It maps a recorded version to the one that was shown.
"""

import json
from collections.abc import Iterable
from contextlib import suppress

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.note import Note
from pensieve.deps.anchor import Doubt
from pensieve.errors import WorkError


def record(bank: Bank, note: Note, doubts: Iterable[Doubt]) -> None:
    """Record that the changes behind these doubts were shown."""
    add(bank, note, {key(doubt.target, doubt.was): doubt.now for doubt in doubts if doubt.now})


def add(bank: Bank, note: Note, new: dict[str, str]) -> None:
    """Add to a note's `versions`."""
    if new:
        with suppress(OSError, WorkError):
            stored = json.dumps(versions(bank, note) | new).encode()
            files.write(bank.state(_name(note)), stored, durable=False)


def versions(bank: Bank, note: Note) -> dict[str, str]:
    """Return the version of each target that was last shown, by `key`."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(bank.state_to_read(_name(note)).read_bytes()))
    return {}


def forget(bank: Bank, note: Note) -> None:
    with suppress(OSError):
        bank.state_to_read(_name(note)).unlink()


def key(target: str, recorded_version: str) -> str:
    """Return a hash, so that nothing of a forgotten note stays behind."""
    return files.digest(f"{target} {recorded_version}")


def _name(note: Note) -> str:
    return f"shown/{files.digest(note.id)}"
