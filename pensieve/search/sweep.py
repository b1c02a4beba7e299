"""Running `stat` on every path in a manifest, which in a large bank takes as long as start-up.

So a command that only reads may give the sweep a head start: a child process works forward through
the paths while the program loads, and the parent then works backward until the two meet. The parent
never waits for it. This module is loaded first, and imports next to nothing.
"""

import os
import stat
import sys
from array import array
from operator import attrgetter

from pensieve.bank import NAME

HINT = "paths"  # In `.state/`: the paths of the last manifest, if they are many.
MANY = 1_000
_MISSING = 0
# On POSIX no program can set ctime, so it moves on every write, rename and chmod. Windows has no
# such time. The inode tells apart two files of one moment, when their folders swap names.
version_of = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns", "st_ino")
_STEP = 128  # How many paths to stat between checks on the other process.
_LARGEST_HINT = 64 << 20


def marks(root: str, paths: bytes) -> bytes:
    """Return an 8-byte version hash for each of the NUL-separated `paths`, relative to `root`."""
    ahead, HeadStart.running = HeadStart.running, None  # Its results are valid only once.
    if ahead and (ahead.root, ahead.paths) == (root, paths):
        return ahead.finish()
    return _marks(root, paths.split(b"\0"))


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class HeadStart:
    """A context manager that forks a child to stat the bank's paths while the program loads.

    Wrap a whole command that opens its bank at once and has no threads running. The bank's location
    is a guess. If the guess or the hint is wrong, the child's work goes unused.
    """

    running: "HeadStart | None" = None

    def __init__(self, named: str | None, cwd: str = ".") -> None:
        self._named, self._cwd = named or os.environ.get("PENSIEVE_DIR"), cwd
        self.root, self.paths = "", b""
        self._child = 0

    def __enter__(self) -> None:
        try:
            if sys.platform != "win32" and cores() > 1:
                self.root = _likely_root(self._named, self._cwd)
                self.paths = _hint(self.root)
            if self.paths:
                self._fork()
        except (OSError, ValueError):
            return  # As in a small bank, which has no hint.

    def __exit__(self, *_: object) -> None:
        HeadStart.running = None
        if self._child:
            self._done[:] = b"\1" * len(self._done)
            try:
                os.waitpid(self._child, 0)
            except ChildProcessError:  # SIGCHLD is ignored, so the child was reaped already.
                return

    def finish(self) -> bytes:
        self._take(range(len(self._done))[::-1])
        return bytes(self._marks)

    def _fork(self) -> None:
        from mmap import mmap

        count = self.paths.count(b"\0") + 1
        self._marks = mmap(-1, count * 8)  # Both processes share these two.
        self._done = mmap(-1, (count + _STEP - 1) // _STEP)
        self._child = os.fork()
        if self._child:
            HeadStart.running = self
            return
        try:
            os.closerange(0, 3)  # Or a caller that reads our output would wait for the child too.
            self._take(range(len(self._done)))
        finally:
            os._exit(0)

    def _take(self, steps: range) -> None:
        """Stat the paths of each step, until reaching one that the other process has done."""
        paths = self.paths.split(b"\0")
        for step in steps:
            if self._done[step]:
                return
            start = step * _STEP
            found = _marks(self.root, paths[start : start + _STEP])
            self._marks[start * 8 : start * 8 + len(found)] = found
            self._done[step] = 1


def _likely_root(named: str | None, cwd: str) -> str:
    folder = os.path.realpath(os.path.join(cwd, named or ""))
    while not os.path.isdir(os.path.join(folder, NAME)):
        if named or folder == os.path.dirname(folder):
            return folder
        folder = os.path.dirname(folder)
    return os.path.join(folder, NAME)


def _hint(root: str) -> bytes:
    """Read the saved list of paths, if it is a regular file: a clone could bring any link."""
    path = os.path.join(root, ".state", HINT)
    status = os.lstat(path)
    is_plain = stat.S_ISREG(status.st_mode) and os.path.realpath(path) == path
    if not is_plain or status.st_size > _LARGEST_HINT:
        return b""
    with open(path, "rb") as stream:
        return stream.read()


def _marks(root: str, paths: list[bytes]) -> bytes:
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
