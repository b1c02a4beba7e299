"""Telling cheaply whether any file or folder has changed since a scan."""

import os
from array import array
from collections.abc import Callable
from operator import attrgetter

from pensieve.bank.folder import Bank
from pensieve.record import Record

# On POSIX no program can set ctime, so it moves on every write, rename and chmod. Windows has no
# such time.
CHANGED_AT = "st_mtime_ns" if os.name == "nt" else "st_ctime_ns"
# The inode tells apart two files of one moment, when their folders swap names.
version_of: Callable[[os.stat_result], tuple[int, int]] = attrgetter(CHANGED_AT, "st_ino")
UNSETTLED = -1  # No hash has this value, so a path that has it always counts as changed.
_MISSING = 0


class Manifest(Record):
    """Every path that a scan looked at, from the bank's root, with a hash of its version.

    A folder's path ends in a slash. A new file changes its folder.
    """

    paths: bytes
    marks: bytes
    is_plain: bool  # It met no link and no fault, so each path can be looked at on its own.

    @classmethod
    def of(cls, marks: dict[str, int], *, is_plain: bool) -> "Manifest":
        return cls(os.fsencode("\0".join(marks)), array("q", marks.values()).tobytes(), is_plain)

    def as_dict(self) -> dict[str, int]:
        return dict(zip(os.fsdecode(self.paths).split("\0"), array("q", self.marks), strict=True))

    def changes(self, bank: Bank) -> list[str]:
        """The paths that are not as they were: one `stat` a path, and nothing else."""
        paths = self.paths.split(b"\0")
        now = _marks(bank, paths)
        if now.tobytes() == self.marks:
            return []
        compared = zip(paths, array("q", self.marks), now, strict=True)
        return [os.fsdecode(path) for path, before, after in compared if before != after]


def _marks(bank: Bank, paths: list[bytes]) -> "array[int]":
    root = os.open(bank.root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    if root is None:
        paths = [os.path.join(os.fsencode(bank.root), path) for path in paths]
    marks = []
    for path in paths:
        try:
            marks.append(hash(version_of(os.stat(path, dir_fd=root))))
        except OSError:
            marks.append(_MISSING)
    if root is not None:
        os.close(root)
    return array("q", marks)
