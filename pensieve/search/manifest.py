"""Telling cheaply whether any file or folder has changed since a scan."""

import os
from array import array
from operator import attrgetter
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

    def as_dict(self) -> dict[str, int]:
        return dict(zip(os.fsdecode(self.paths).split("\0"), array("q", self.marks), strict=True))

    def changes(self, bank: Bank) -> list[str]:
        """Return the paths that have changed since the scan, at the cost of one `stat` each."""
        paths = self.paths.split(b"\0")
        now = _marks(bank.root, paths)
        if now == self.marks:
            return []
        compared = zip(paths, array("q", self.marks), array("q", now), strict=True)
        return [os.fsdecode(path) for path, before, after in compared if before != after]


def _marks(root: Path, paths: list[bytes]) -> bytes:
    """Return an 8-byte version hash for each of `paths`, which are relative to `root`."""
    folder = os.open(root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    if folder is None:
        paths = [os.path.join(os.fsencode(root), path) for path in paths]
    found = []
    for path in paths:
        try:
            found.append(hash(version_of(os.stat(path, dir_fd=folder))))
        except OSError:
            found.append(_MISSING)
    if folder is not None:
        os.close(folder)
    return array("q", found).tobytes()
