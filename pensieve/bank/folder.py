"""One memory bank on disk: where it is, and the only ways in which it is written."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from pensieve.bank import NAME, config, files, location
from pensieve.bank.gate import Gate, is_inside
from pensieve.bank.git import git_root
from pensieve.bank.scope import Scope, from_options
from pensieve.errors import InputError, WorkError

INCLUDED = "repo:"
WAND_MEMORY = ".claude/agent-memory/pensieve-wand"
# Claude Code puts a plugin's name before that of its agent.
PLUGIN_MEMORY = ".claude/agent-memory/pensieve-pensieve-wand"
# Set for a `claude` that Pensieve itself runs, so that its hooks do nothing.
NESTED = "PENSIEVE_NESTED"
_LOCK_WAIT_SECONDS = 120


class Busy(WorkError):
    """Raised when another process holds a lock."""


class Listener:
    """Receives warnings, notices and progress. This default sends warnings to `logging`."""

    dir_flag: tuple[str, ...] = ()  # The `--dir` flag as the user gave it, for printed commands.

    def warn(self, message: str) -> None:
        import logging

        logging.getLogger("pensieve").warning(message)

    def notice(self, message: str) -> None:
        """Report something that is not a fault, such as the reason for a wait."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Report that `done` of the `total` items of a long step are finished."""

    def command(self, words: Sequence[str], scope_flags: Sequence[str]) -> str:
        """Format a command as the reader would run it: by default, in a shell."""
        import shlex

        return shlex.join(["pensieve", *words, *scope_flags, *self.dir_flag])

    def postponed(self) -> None:
        """Report that a hurried read left out a bank, because it has much to index."""


class Bank:
    """A folder of notes. Files are named from its root, or by `repo:` and a path in the project."""

    absence = ""  # For the stand-in of a project with no bank: the error that says so.
    name: str | None = None  # What the user calls it. The project's own bank needs no name.
    description = "this project's Pensieve notes"
    is_read_only = False

    def __init__(self, root: Path, listener: Listener | None = None) -> None:
        self.root = Path(os.path.realpath(root))
        if self.root.name.startswith(NAME):
            self.project = self.root.parent
        else:
            self.project = git_root(self.root) or self.root
        self._from_project = self.root.relative_to(self.project).as_posix()
        self.state_folder = self.root / ".state"
        self.gate = Gate(self.project, self.root)
        self.listener = listener or Listener()
        self._warned: set[str] = set()

    @classmethod
    def find(
        cls, path: str | os.PathLike[str] | None, listener: Listener | None = None, cwd: str = "."
    ) -> "Bank":
        """Return the bank at `path`, else at `PENSIEVE_DIR`, else the nearest in `cwd`'s repo."""
        if path == "":
            raise InputError("The bank's path is empty. Is a shell variable unset?")
        named = path or os.environ.get("PENSIEVE_DIR")
        start = Path(os.path.abspath(os.path.join(cwd, os.path.expanduser(named or ""))))
        folder = start if named else location.nearest(start)
        if (folder / NAME).is_dir():
            refuse_linked_bank(folder)
            return cls(folder / NAME, listener)
        if not start.is_dir():
            raise InputError(
                f"No memory bank at {start}: that is not a folder. Check --dir or PENSIEVE_DIR."
            )
        return cls(start, listener)

    @cached_property
    def config(self) -> config.Config:
        return config.load(self.path("config.toml"), self.warn)

    @property
    def top(self) -> Path:
        """The top of the project's git work tree, or the project itself if it is in none."""
        return git_root(self.project) or self.project

    @property
    def has_commits(self) -> bool:
        """Whether there are commit messages that a question may search."""
        return git_root(self.project) is not None

    def reloaded(self) -> "Bank":
        """Return a copy of this bank with its config read again."""
        bank = Bank(self.root, self.listener)
        bank._warned = self._warned
        bank.config  # noqa: B018 - a bad config or a newer format must stop every command, used or not.
        return bank

    def reporting_to(self, listener: Listener) -> "Bank":
        """Return a copy with another listener, which has been given no warning yet."""
        from copy import copy

        bank = copy(self)
        bank.listener, bank._warned = listener, set()
        return bank

    def default_scope(self) -> Scope:
        """Return the scope to use when none is given: the environment's, else the config's."""
        tags, match, where = (
            os.environ.get(f"PENSIEVE_{name}") for name in ("TAGS", "MATCH", "WHERE")
        )
        if tags or match or where:
            return from_options(tags.split(",") if tags else (), match or None, where or None)
        return self.configured_scope()

    def configured_scope(self) -> Scope:
        """Return the scope in the config's `[scope]`."""
        settings = self.config
        return from_options(settings.scope_tags, settings.scope_match, settings.scope_where)

    def command(self, *words: str, scope: Scope | None = None) -> str:
        """Return a `pensieve` command line that acts on this bank, within `scope`."""
        flags = scope.flags() if scope and scope != self.configured_scope() else []
        return self.listener.command(words, flags)

    def shown_id(self, note_id: str) -> str:
        """Return a note's id as it is given out."""
        return note_id

    def own_id(self, shown_id: str) -> str:
        """Undo `shown_id`."""
        return shown_id.removeprefix(self.shown_id(""))

    def given_name(self, name: str) -> str:
        """Return a bank-relative or `repo:` name as it is given out."""
        return name

    def given_path(self, name: str) -> str:
        """Return a file's path from the project's root, or an absolute one if it lies elsewhere."""
        return self.project_path(self.given_name(name))

    def qualified(self, heading: str) -> str:
        """Return a heading over some of its notes, worded so as to say whose they are."""
        return heading

    def shown_path(self, path: str) -> str:
        """Format a project path to print: relative if run inside the project, else absolute."""
        if os.path.isabs(path):
            return path
        here, full = Path.cwd(), self.project / path
        is_in_project = git_root(here) == self.top or full.is_relative_to(here)
        return os.path.relpath(full, here) if is_in_project else str(full)

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.listener.warn(message)

    def path(self, name: str) -> Path:
        """Return the path for a bank-relative or `repo:` name. Raises if the gate refuses it."""
        if name.startswith(INCLUDED):
            return self.gate.check(self.project / name.removeprefix(INCLUDED))
        return self.gate.check(self.root / name)

    def writable(self, name: str) -> Path:
        """Like `path`, but also refuses a link that leaves the bank. Use it before writing."""
        path = self.path(name)
        if not is_inside(path, self.root):
            raise files.Unreadable(path, "links out of the bank, so it is not changed from here.")
        return path

    def place(self, name: str) -> str:
        """Like `path`, but unchecked. It is for scans, which run the gate on links themselves."""
        if name.startswith(INCLUDED):
            return os.path.join(self.project, name.removeprefix(INCLUDED))
        return os.path.join(self.root, name)

    def project_path(self, name: str) -> str:
        """Convert a bank-relative or `repo:` name to a path from the project's root.

        An absolute path stays as it is.
        """
        if name.startswith(INCLUDED) or os.path.isabs(name):
            return name.removeprefix(INCLUDED)
        return posixpath.normpath(f"{self._from_project}/{name}")

    def state(self, name: str = "") -> Path:
        """Return a path in the disposable `.state/` and create its folder, or raise OSError."""
        path = self.state_to_read(name)
        ignore = self.state_folder / ".gitignore"
        if not os.path.lexists(ignore):
            ignore.parent.mkdir(exist_ok=True)
            ignore.write_text("*\n", encoding="utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def state_to_read(self, name: str) -> Path:
        """Like `state`, but creates no folder. Raises OSError for a link, as a clone may bring."""
        path = self.state_folder / name
        if os.path.realpath(path) != str(path):
            raise OSError(0, "it is a symbolic link", str(path))
        return path

    def read(self, name: str) -> files.TextFile:
        return files.read_or_empty(self.path(name))

    def write(self, name: str, content: str | bytes) -> None:
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        files.write(self.writable(name), data, scratch=self.state())

    def rewrite(self, name: str, raw: str) -> None:
        """Give a file this text, in the encoding that it has. One that has it already is left."""
        stored = self.read(name)
        if raw != stored.raw:
            self.write(name, stored.encode(raw))

    def append(self, name: str, lines: Sequence[str]) -> None:
        if lines:
            self.rewrite(name, files.with_lines(self.read(name).raw, lines))

    def remove(self, name: str) -> None:
        """Delete a file. For a symbolic link, delete the link and not its target."""
        folder, _, file = name.rpartition("/")
        files.remove(self.writable(folder) / file, up_to=self.root / name.partition("/")[0])

    def writing(self) -> AbstractContextManager[None]:
        """Return the lock for any read-modify-write of tracked files. Call no engine under it."""
        return self.lock("write")

    @contextmanager
    def lock(self, name: str, wait: float = _LOCK_WAIT_SECONDS) -> Iterator[None]:
        """Hold a named lock across processes and threads. The OS frees it if its holder dies."""
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(self.state(f"{name}.lock"))
            lock.acquire(timeout=wait, poll_interval=0.01)
        except Timeout:
            raise Busy(
                f"Another Pensieve process holds the {name} lock of {self.root}. Try again."
            ) from None
        except OSError as error:
            raise WorkError(f"Cannot write in {self.state_folder}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name, wait=0):
                return False
        except Busy:
            return True


def refuse_linked_bank(folder: Path) -> None:
    """Raise InputError if the folder's `.pensieve` is a link that the gate refuses."""
    project = Path(os.path.realpath(folder))
    link = project / NAME
    if reason := Gate(project).refusals([link]).get(link):
        raise InputError(f"{folder / NAME} {reason}. To use it, name its target with --dir.")
