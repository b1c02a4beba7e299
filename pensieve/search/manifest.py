"""Telling cheaply whether any file or folder has changed since a scan."""

import os
from array import array
from contextlib import suppress

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.search import sweep

UNSETTLED = -1  # No hash has this value, so a path that has it always counts as changed.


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
        now = sweep.marks(str(bank.root), self.paths)
        if now == self.marks:
            return []
        paths = self.paths.split(b"\0")
        compared = zip(paths, array("q", self.marks), array("q", now), strict=True)
        return [os.fsdecode(path) for path, before, after in compared if before != after]

    def leave_hint(self, bank: Bank) -> None:
        """Save the paths, if many, so the next command can stat them early (`sweep.HeadStart`)."""
        with suppress(OSError, WorkError):
            if self.paths.count(b"\0") < sweep.MANY:
                bank.state(sweep.HINT).unlink(missing_ok=True)
            else:
                files.write(bank.state(sweep.HINT), self.paths, durable=False)
