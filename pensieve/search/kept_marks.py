"""Sparing a running process the look at each file that lies outside a call's scope.

The mark of a fact, an observation or a model is kept until the kernel reports a change to its file.
Files in the scope, and all in other folders, are looked at in every call, so none that is served
depends on a report. Where the kernel cannot report, nothing is kept.

It reports no write through a hard link in another folder, or through a memory map that is still
open. A fact that is retagged into the scope that way appears after the next unscoped call.
"""

import os
import sqlite3
import threading
from array import array
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.bank.note import is_note_file
from pensieve.bank.scope import Scope
from pensieve.search import inotify, schema
from pensieve.search.manifest import Manifest, mark_of

_FOLDERS = (b"facts/", b"observations/", b"models/")  # Those that grow with the number of scopes.
_MOST_BANKS = 8  # Each has a queue, of which a user has only 128 by default.


def changes(bank: Bank, manifest: Manifest, db: sqlite3.Connection, scope: Scope) -> list[str]:
    """Like `manifest.changes`, but it may name a folder's new notes in place of the folder."""
    try:
        marks = _of_bank(bank.root, os.getpid())
        return marks.changes(manifest, map(os.fsencode, schema.paths_in(db, scope)))
    except OSError:
        return manifest.changes(bank)


@lru_cache(maxsize=_MOST_BANKS)
def _of_bank(root: Path, _process: int) -> "_Marks":
    """Return a bank's marks. A forked process gets its own, or it would take its parent's events."""
    return _Marks(root)


class _Marks(dict[bytes, int]):
    """Marks by path. One that is missing is read from the disk, and kept if its folder is watched."""

    def __init__(self, root: Path) -> None:
        self._root = os.fsencode(root) + b"/"
        self._queue = inotify.Queue()
        self._watched: dict[int, bytes] = {}  # Each watch's folder.
        self._entries: set[bytes] = set()  # All that those folders hold, and some that they held.
        self._lock = threading.Lock()

    def __missing__(self, path: bytes) -> int:
        mark = mark_of(self._root + path)
        if path in self._entries:
            self[path] = mark
        return mark

    def changes(self, manifest: Manifest, in_scope: Iterable[bytes]) -> list[str]:
        paths = manifest.paths.split(b"\0")
        with self._lock:
            self._catch_up()
            self._drop(in_scope)
            changed = manifest.differing(paths, array("q", map(self.__getitem__, paths)).tobytes())
            self._drop(map(os.fsencode, changed))  # The manifest may be the one that is right.
            new = self._entries_beyond(paths)
            watched = list(map(os.fsdecode, self._watched.values()))
        if not all(is_note_file(path) and path.isprintable() for path in new):
            return changed  # Only a scan of their folder can say what they are.
        return [*(path for path in changed if path not in watched), *new]

    def _catch_up(self) -> None:
        """Drop the marks of the files that have changed, or start afresh if that is not known."""
        watches = {self._queue.watch(self._root + folder): folder for folder in _FOLDERS}
        watched = {number: folder for number, folder in watches.items() if number is not None}
        before, self._watched = self._watched, {}  # So an interruption leads to a fresh start too.
        events = list(self._queue.drain())
        if not watched or watched != before or not all(name for _, name in events):
            self.clear()
            self._entries.clear()
            events = [(at, name) for at in watched for name in os.listdir(self._root + watched[at])]
        touched = [watched[at] + name for at, name in events if at in watched and name[:1] != b"."]
        self._entries.update(touched)
        self._drop(touched)
        self._watched = watched

    def _entries_beyond(self, paths: Iterable[bytes]) -> list[str]:
        """Return what the watched folders hold besides these paths."""
        others = self._entries.difference(paths)
        gone = {path for path in others if not os.path.lexists(self._root + path)}
        self._entries -= gone
        self._drop(gone)
        return list(map(os.fsdecode, others - gone))

    def _drop(self, paths: Iterable[bytes]) -> None:
        for path in paths:
            self.pop(path, None)
