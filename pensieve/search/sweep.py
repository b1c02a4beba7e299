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

from pensieve.bank import NAME, layers_are_off

HINT = "paths"  # In `.state/`: the paths of the last manifest, if they are many.
LAYERS_HINT = "layers"  # In `.state/`: the root and the state folder of each layer last read.
MANY = 1_000
WORTH_A_FORK = 2_500  # Paths in all banks. Below this, a fork costs more than it saves.
_MISSING = 0
# On POSIX no program can set ctime, so it moves on every write, rename and chmod. Windows has no
# such time. The inode tells apart two files of one moment, when their folders swap names.
version_of = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns", "st_ino")
_STEP = 128  # How many paths to stat between checks on the other process.
_LARGEST_HINT = 64 << 20
running: dict[str, "Sweep"] = {}  # The sweeps that a child has begun, by root.


def marks(root: str, paths: bytes) -> bytes:
    """Return an 8-byte version hash for each of the NUL-separated `paths`, relative to `root`."""
    ahead = running.pop(root, None)  # Its results are valid only once.
    if ahead and ahead.paths == paths:
        return ahead.finish()
    return _marks(root, paths.split(b"\0"))


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Sweep:
    """The sweep of one bank's paths, in memory that the parent and the child share."""

    def __init__(self, root: str, paths: bytes) -> None:
        from mmap import mmap

        self.root, self.paths = root, paths
        count = paths.count(b"\0") + 1
        self._marks = mmap(-1, count * 8)
        self._done = mmap(-1, (count + _STEP - 1) // _STEP)

    def begin(self) -> None:
        self._take(range(len(self._done)))

    def finish(self) -> bytes:
        self._take(range(len(self._done))[::-1])
        return bytes(self._marks)

    def stop(self) -> None:
        self._done[:] = b"\1" * len(self._done)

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


class HeadStart:
    """A context manager that forks a child to stat the banks' paths while the program loads.

    Wrap a whole command that opens its bank at once and has no threads running. The bank's location
    is a guess. If the guess or a hint is wrong, the child's work goes unused.
    """

    def __init__(self, named: str | None, cwd: str = ".") -> None:
        self._named, self._cwd = named or os.environ.get("PENSIEVE_DIR"), cwd
        self._sweeps: list[Sweep] = []
        self._child = 0

    def __enter__(self) -> None:
        try:
            if sys.platform != "win32" and cores() > 1:
                self._sweeps = _hinted(_likely_root(self._named, self._cwd))
            if sum(sweep.paths.count(b"\0") for sweep in self._sweeps) >= WORTH_A_FORK:
                self._fork()
        except (OSError, ValueError):
            return

    def __exit__(self, *_: object) -> None:
        running.clear()
        if self._child:
            for sweep in self._sweeps:
                sweep.stop()
            try:
                os.waitpid(self._child, 0)
            except ChildProcessError:  # SIGCHLD is ignored, so the child was reaped already.
                return

    def _fork(self) -> None:
        self._child = os.fork()
        if self._child:
            running.update((sweep.root, sweep) for sweep in self._sweeps)
            return
        try:
            os.closerange(0, 3)  # Or a caller that reads our output would wait for the child too.
            for sweep in self._sweeps:
                sweep.begin()
        finally:
            os._exit(0)


def _likely_root(named: str | None, cwd: str) -> str:
    folder = os.path.realpath(os.path.join(cwd, named or ""))
    while not os.path.isdir(os.path.join(folder, NAME)):
        if named or folder == os.path.dirname(folder):
            return folder
        folder = os.path.dirname(folder)
    return os.path.join(folder, NAME)


def _hinted(root: str) -> list[Sweep]:
    """Return a sweep for the bank and each of its layers. A small one has no hint, and needs none."""
    state = os.path.join(root, ".state")
    layers = b"" if layers_are_off() else _hint(os.path.join(state, LAYERS_HINT))
    folders = [root, state, *os.fsdecode(layers).split("\0")]
    pairs = zip(folders[::2], folders[1::2], strict=False)
    hints = ((bank, _hint(os.path.join(folder, HINT))) for bank, folder in pairs)
    return [Sweep(bank, paths) for bank, paths in hints if paths]


def _hint(path: str) -> bytes:
    """Read a saved list of paths, if it is a regular file: a clone could bring any link."""
    try:
        status = os.lstat(path)
    except OSError:
        return b""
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
