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
from collections.abc import Iterable, Iterator
from functools import cache

from pensieve.bank.folder import Bank
from pensieve.bank.note import is_note_file
from pensieve.bank.scope import Scope
from pensieve.search import inotify, schema
from pensieve.search.manifest import Manifest, mark_of

_FOLDERS = (b"facts/", b"observations/", b"models/")  # Those that grow with the number of scopes.


def changes(bank: Bank, manifest: Manifest, db: sqlite3.Connection, scope: Scope) -> list[str]:
    """Like `manifest.changes`, but it may name a folder's new notes in place of the folder."""
    root, in_scope = os.fsencode(bank.root) + b"/", schema.paths_in(db, scope)
    try:
        return _keeper_of(os.getpid()).changes(root, manifest, in_scope)
    except OSError:
        return manifest.changes(bank)


class _Folder:
    """The mark of each entry of a watched folder, by its path from the bank's root."""

    def __init__(self, root: bytes, name: bytes) -> None:
        self.name = name
        self._marks: dict[bytes, int] = {}
        self._unsure: set[bytes] = set()  # The paths that must be looked at again.
        for entry in os.listdir(root + name):
            self.touch(entry)

    def touch(self, entry: bytes) -> None:
        if not entry.startswith(b"."):
            self._unsure.add(self.name + entry)

    def distrust(self, paths: Iterable[str]) -> None:
        self._unsure |= self._marks.keys() & map(os.fsencode, paths)

    def marks(self, root: bytes) -> dict[bytes, int]:
        for path in self._unsure:
            if (mark := mark_of(root + path)) or os.path.lexists(root + path):
                self._marks[path] = mark
            else:
                self._marks.pop(path, None)
        self._unsure.clear()
        return self._marks


class _Keeper:
    """The watched folders of all of a process's banks. They share a queue, as a user has only 128."""

    def __init__(self) -> None:
        self._queue = inotify.Queue()
        self._folders: dict[int, _Folder] = {}  # By the number of its watch.
        self._lock = threading.Lock()

    def changes(self, root: bytes, manifest: Manifest, in_scope: list[str]) -> list[str]:
        paths = manifest.paths.split(b"\0")
        kept: dict[bytes, int] = {}
        with self._lock:
            folders = list(self._watched(root))
            for folder in folders:
                folder.distrust(in_scope)
                kept |= folder.marks(root)
            now = [kept.pop(path, 0) or mark_of(root + path) for path in paths]
            changed = manifest.differing(paths, array("q", now).tobytes())
            for folder in folders:
                folder.distrust(changed)  # The manifest may be the one that is right.
        new = list(map(os.fsdecode, kept))
        if not all(is_note_file(path) and path.isprintable() for path in new):
            return changed  # Only a scan of their folder can say what they are.
        watched = [os.fsdecode(folder.name) for folder in folders]
        return [*(path for path in changed if path not in watched), *new]

    def _watched(self, root: bytes) -> Iterator[_Folder]:
        """Yield those of a bank's folders that can be watched, with every change so far noted."""
        watches = {self._queue.watch(root + name): name for name in _FOLDERS}
        self._catch_up()
        for number, name in watches.items():
            if number is not None:
                if number not in self._folders:
                    self._folders[number] = _Folder(root, name)
                yield self._folders[number]

    def _catch_up(self) -> None:
        """Note which entries have changed, and forget each folder of which that is not known."""
        folders, self._folders = self._folders, {}  # So an interruption forgets them all.
        for number, entry in self._queue.drain():
            if number == inotify.OVERFLOW:
                folders.clear()
            elif not entry:  # The folder itself was changed, moved or deleted.
                folders.pop(number, None)
            elif number in folders:
                folders[number].touch(entry)
        self._folders = folders


@cache
def _keeper_of(_process: int) -> _Keeper:
    """Return a process's keeper. A forked one gets its own, or it would take its parent's events."""
    return _Keeper()
