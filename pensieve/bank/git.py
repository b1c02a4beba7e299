"""Running git. It never fetches, and it inherits no variable that names another repository."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, Self

from pensieve.errors import WorkError
from pensieve.record import Record

if TYPE_CHECKING:
    from subprocess import Popen

LINK, SUBMODULE, CONFLICTED = "120000", "160000", "conflicted"  # Modes of a staged path.

# Git exports some of these to its hooks. Each would point git away from the folder that it is run
# in, or change what a path means or what a diff holds.
_INHERITED = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_OFFLINE = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # For a git that is older than the variable above.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# Personal settings that would start a program or change what is printed.
_SETTINGS = (
    "core.fsmonitor=false",
    "color.diff=false",
    "color.grep=false",
    "color.ui=false",
    "diff.algorithm=myers",
    "diff.autoRefreshIndex=true",
    "diff.indentHeuristic=true",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "diff.renameLimit=1000",
    "grep.column=false",
    "grep.lineNumber=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
# A scratch index is whole, and is one file.
_SCRATCH_SETTINGS = ("core.sparseCheckout=false", "core.splitIndex=false")
_NO = 1  # The exit code with which git answers a question in the negative.


class GitError(WorkError):
    """Raised when git fails. Never treat it as an empty result."""


class Entry(Record):
    """A path in git's index or in a commit."""

    mode: str  # CONFLICTED if it is unmerged.
    hash: str


def git_root(start: Path) -> Path | None:
    """Return the top of the work tree that holds `start`, or None."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def run(
    top: Path,
    *arguments: str,
    stdin: bytes = b"",
    may_say_no: bool = False,
    seconds: float | None = None,
    index: Path | None = None,
) -> bytes:
    """Run git at the top of a work tree, and return what it prints.

    With `may_say_no`, exit code 1 is an answer. After `seconds`, its output so far is returned.
    `index` is a scratch file to use in place of the repository's index.
    """
    import subprocess  # Most answers need no git, and this is on their path.

    try:
        done = subprocess.run(
            _command(arguments, _SCRATCH_SETTINGS if index else ()),
            cwd=top,
            input=stdin,
            capture_output=True,
            env=_environment(top, index),
            check=False,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as late:
        return late.stdout or b""
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.") from None
    if done.returncode and not (may_say_no and done.returncode == _NO):
        raise _failure(arguments[0], done.stderr, done.returncode)
    return done.stdout


class Session:
    """Runs git commands whose output is read as it comes, within one deadline.

    Use it in a `with`, which ends those that still run. A read after the deadline raises GitError.
    """

    def __init__(self, top: Path, deadline: float) -> None:
        self.top, self._deadline = top, deadline  # By `time.monotonic`.
        self._running = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def check_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise GitError("The time for reading it ran out.")

    def fields(self, *arguments: str) -> Iterator[bytes]:
        """Start a command, and return the NUL-terminated fields that it prints."""
        return self._fields(self._start(*arguments), arguments[0])

    def blob(self, hash: str) -> bytes:
        """Return a stored file's contents."""
        reader = self._reader
        assert reader.stdin
        assert reader.stdout
        with suppress(OSError):  # It has ended, which the read will show.
            os.write(reader.stdin.fileno(), f"{hash}\n".encode())
        header = reader.stdout.readline().split()
        if len(header) == 3:
            size = int(header[2])
            if len(data := reader.stdout.read(size + 1)) > size:
                return data[:size]
        self.check_time()
        raise GitError("This clone lacks the files' earlier contents.")

    @cached_property
    def _reader(self) -> "Popen[bytes]":
        return self._start("cat-file", "--batch")

    def _fields(self, process: "Popen[bytes]", name: str) -> Iterator[bytes]:
        assert process.stdout
        rest = b""
        while printed := os.read(process.stdout.fileno(), 1 << 16):
            *fields, rest = (rest + printed).split(b"\0")
            yield from fields
        if process.wait():
            self._fail(process, name)

    def _fail(self, process: "Popen[bytes]", name: str) -> NoReturn:
        self.check_time()
        assert process.stderr
        raise _failure(name, process.stderr.read(), process.returncode)

    def _start(self, *arguments: str) -> "Popen[bytes]":
        from subprocess import PIPE, Popen
        from threading import Timer

        self.check_time()
        environment = _environment(self.top, None) | {"GIT_FLUSH": "1"}
        try:
            process = Popen(
                _command(arguments),
                cwd=self.top,
                env=environment,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
            )
        except OSError as error:
            raise GitError(f"Cannot run git: {error.strerror}.") from None
        self._running.enter_context(process)
        self._running.callback(process.kill)
        timer = Timer(self._deadline - time.monotonic(), process.kill)
        self._running.callback(timer.cancel)
        timer.start()
        return process


def _command(arguments: Iterable[str], settings: tuple[str, ...] = ()) -> list[str]:
    options = (word for setting in _SETTINGS + settings for word in ("-c", setting))
    return ["git", *options, *arguments]


def _failure(name: str, stderr: bytes, code: int) -> GitError:
    reason = " ".join(stderr.decode("utf-8", "replace").split())
    return GitError(f"git {name} failed: {reason or f'exit code {code}'}")


def line(top: Path, *arguments: str, may_say_no: bool = False) -> str:
    """Run a git command, and return the one line that it prints."""
    return os.fsdecode(run(top, *arguments, may_say_no=may_say_no)).rstrip("\r\n")


def names(top: Path, command: str, *arguments: str) -> list[str]:
    """Run a git command with `-z`, and return its NUL-separated fields."""
    return fields(run(top, command, "-z", *arguments))


def commit(top: Path, revision: str) -> str | None:
    """Return the hash of the commit that a revision names, or None."""
    question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return line(top, *question, may_say_no=True) or None


def staged(top: Path) -> dict[str, Entry]:
    """Return the entries of git's index, by path."""
    entries = {}
    for entry in names(top, "ls-files", "--stage"):
        details, _, path = entry.partition("\t")
        mode, hash, stage = details.split()
        entries[path] = Entry(mode if stage == "0" else CONFLICTED, hash)
    return entries


def committed(top: Path, commit: str) -> dict[str, Entry]:
    """Return the entries of a commit, by path."""
    entries = {}
    for entry in names(top, "ls-tree", "-r", commit):
        details, _, path = entry.partition("\t")
        mode, _, hash = details.split()
        entries[path] = Entry(mode, hash)
    return entries


def unfetched(top: Path, commit: str) -> set[str]:
    """Return the hashes of a commit's files whose contents a partial clone has left out."""
    listed = line(top, "rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit)
    return {hash.removeprefix("?") for hash in listed.split()}


def is_tracked(top: Path, path: Path) -> bool:
    return bool(names(top, "ls-files", "--", f":(literal){path.relative_to(top).as_posix()}"))


def ignored(top: Path, paths: Collection[Path]) -> set[Path]:
    """Return the `paths` that git ignores. A tracked file is never among them."""
    # The leading dot keeps a name that starts with a colon from being read as a pattern.
    asked = {f"./{path.relative_to(top).as_posix()}": path for path in paths}
    printed = run(top, "check-ignore", "-z", "--stdin", stdin=listing(asked), may_say_no=True)
    return {asked[name] for name in fields(printed)}


def listing(paths: Iterable[str]) -> bytes:
    """Encode paths as NUL-terminated input for a git command run with `-z --stdin`."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def fields(printed: bytes) -> list[str]:
    """Split what a command printed with `-z`."""
    return [os.fsdecode(field) for field in printed.split(b"\0") if field]


def _environment(top: Path, index: Path | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    if index := index or _index_being_committed(top):
        environment["GIT_INDEX_FILE"] = str(index)
    return environment | _OFFLINE


def _index_being_committed(top: Path) -> Path | None:
    """Return the index file that `git commit -a` gives a hook, if it is this repository's."""
    named = os.environ.get("GIT_INDEX_FILE")
    if not named or not os.path.isfile(named):
        return None
    index = Path(named).resolve()
    owner = index.parent
    if not (owner / "HEAD").exists():
        owner = git_folder(git_root(Path.cwd()) or Path.cwd()).resolve()
    return index if owner == git_folder(top).resolve() else None


def git_folder(top: Path) -> Path:
    """Return the git directory. In a worktree or submodule, `.git` is a file that names it."""
    folder = top / ".git"
    with suppress(OSError):
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
    return folder


def common_folder(top: Path) -> Path:
    """Return the git directory that all the checkouts of a repository share."""
    folder = git_folder(top)
    with suppress(OSError):
        folder /= os.fsdecode((folder / "commondir").read_bytes()).strip()
    return folder.resolve()


def shallow_commits(top: Path) -> set[str]:
    """Return the commits whose parents a shallow clone has left out."""
    with suppress(OSError):
        return set(os.fsdecode((common_folder(top) / "shallow").read_bytes()).split())
    return set()


def prefix_of(folder: Path, top: Path) -> str:
    """Return the prefix of git's paths under `folder`, such as "docs/", or "" for `top`."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)
