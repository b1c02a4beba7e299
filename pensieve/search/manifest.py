"""Telling cheaply whether any file or folder has changed since a scan."""

import os
import time
from array import array
from collections.abc import Iterable
from itertools import compress
from operator import attrgetter, ne
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.record import Record

UNSETTLED = -1  # No hash has this value, so a path that has it always counts as changed.
_MISSING = 0
# On POSIX no program can set ctime, so it moves on every write, rename and chmod. Windows has no
# such time. The inode tells apart two files of one moment, when their folders swap names.
version_of = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns", "st_ino")


class Manifest(Record):
    """Every path that a scan looked at, from the bank's root, with a hash of its version.

    A folder's path ends in a slash. A new file changes its folder.
    """

    paths: bytes
    marks: bytes
    is_plain: bool  # The scan met no link or error, so each path can be rechecked on its own.

    @classmethod
    def of(cls, marks: dict[str, int], *, is_plain: bool) -> "Manifest":
        return cls(os.fsencode("\0".join(marks)), array("q", marks.values()).tobytes(), is_plain)

    @property
    def size(self) -> int:
        return len(self.marks) // 8

    def as_dict(self) -> dict[str, int]:
        return dict(zip(os.fsdecode(self.paths).split("\0"), array("q", self.marks), strict=True))

    def without(self, names: Iterable[str]) -> "Manifest":
        """Return it with a few paths left out. That is far quicker than `as_dict` and `of`."""
        paths, marks = b"\0" + self.paths + b"\0", self.marks
        for name in names:
            before, found, after = paths.partition(b"\0" + os.fsencode(name) + b"\0")
            if found:
                start = 8 * before.count(b"\0")
                paths, marks = before + b"\0" + after, marks[:start] + marks[start + 8 :]
        return Manifest(paths[1:-1], marks, self.is_plain)

    def joined(self, other: "Manifest") -> "Manifest":
        """Return it with another's paths after its own."""
        paths = b"\0".join(filter(None, (self.paths, other.paths)))
        return Manifest(paths, self.marks + other.marks, self.is_plain and other.is_plain)

    def changes(self, bank: Bank) -> list[str]:
        """Return the paths that have changed since the scan, at the cost of one `stat` each."""
        paths = self.paths.split(b"\0")
        return self.differing(paths, _marks(bank.root, paths))

    def differing(self, paths: list[bytes], now: bytes) -> list[str]:
        """Given all its paths and their present marks, return the paths whose marks differ."""
        if now == self.marks:
            return []
        differs = map(ne, array("q", self.marks), array("q", now))
        return list(map(os.fsdecode, compress(paths, differs)))


def is_recent(changed: int, started: int) -> bool:
    """Whether a file that changed then could change again, after `started`, and leave no trace.

    A clock moves in ticks. Some file systems tick every two seconds, and give no fraction.
    """
    tick = 20_000_000 if changed % 1_000_000_000 else 2_100_000_000  # In nanoseconds.
    return abs(started - changed) < tick or started < changed <= time.time_ns()


def mark_of(path: bytes, folder: int | None = None) -> int:
    """Return the hash of a path's present version. `folder` is a descriptor that it starts from."""
    try:
        return hash(version_of(os.stat(path, dir_fd=folder)))
    except OSError:
        return _MISSING


def _marks(root: Path, paths: list[bytes]) -> bytes:
    """Return an 8-byte version hash for each of `paths`, which are relative to `root`."""
    folder = os.open(root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    if folder is None:
        paths = [os.path.join(os.fsencode(root), path) for path in paths]
    found = [mark_of(path, folder) for path in paths]
    if folder is not None:
        os.close(folder)
    return array("q", found).tobytes()
