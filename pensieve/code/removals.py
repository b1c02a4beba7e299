"""Finding the files that were deleted or renamed in git. Any call may raise GitError."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.errors import WorkError
from pensieve.record import Record, values_of

_CACHE = "removals.json"
_UNCOMMITTED = ""
_PLAIN = ("--no-ext-diff", "--no-textconv", "--ignore-submodules")
# This needs no file's contents, so it is fast, and it works in a clone that has fetched none.
_DELETIONS = ("--name-status", "--diff-filter=D", "--no-renames", *_PLAIN)
_RENAMES = ("--name-status", "--diff-filter=R", "--find-renames", *_PLAIN)


class _Log(Record):
    """For each path, the latest commit up to `head` that removed it."""

    head: str
    commits: dict[str, str]
    merges: dict[str, str]  # Kept apart: most repeat a commit, which shows a rename better.


class Removals:
    def __init__(self, bank: Bank, top: Path, *, staged: bool) -> None:
        self._bank, self._top = bank, top
        self._pending = ("--cached",) if staged else ()
        self._renames: dict[str, dict[str, str]] = {}

    @cached_property
    def is_shallow(self) -> bool:
        return git.line(self._top, "rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def commits(self) -> dict[str, str]:
        """Map each removed path to the commit that removed it ("" if not yet committed)."""
        head = git.commit(self._top, "HEAD")
        if head is None:
            return {}
        log = self._log(head)
        pending = git.names(self._top, "diff", *_DELETIONS, *self._pending, head, "--")[1::2]
        return log.merges | log.commits | dict.fromkeys(pending, _UNCOMMITTED)

    def successor(self, path: str) -> str | None:
        """Return the path to which a removed file was renamed, or None."""
        commit = self.commits.get(path)
        if commit is None:
            return None
        if commit not in self._renames:
            if commit == _UNCOMMITTED:
                fields = git.names(self._top, "diff", *_RENAMES, *self._pending, "HEAD", "--")
            else:
                fields = git.names(
                    self._top, "diff-tree", "-r", "-m", "--no-commit-id", *_RENAMES, commit
                )
            self._renames[commit] = dict(zip(fields[1::3], fields[2::3], strict=True))
        return self._renames[commit].get(path)

    def _log(self, head: str) -> _Log:
        """Return the removals up to `head`. They are cached, as a large log takes seconds."""
        known = self._cached()
        if known and known.head == head:
            return known
        if known and not self._descends(head, known.head):
            known = None
        span = f"{known.head}..{head}" if known else head
        log = _parse(
            head, git.names(self._top, "log", "-m", "--format=%H %P", *_DELETIONS, span, "--")
        )
        if known:
            log = _Log(head, known.commits | log.commits, known.merges | log.merges)
        if not self.is_shallow:  # A deeper fetch would add to it.
            with suppress(OSError, WorkError):
                stored = json.dumps([self._place(), *values_of(log)]).encode()
                files.write(self._bank.state(_CACHE), stored, durable=False)
        return log

    def _descends(self, head: str, earlier: str) -> bool:
        if git.commit(self._top, earlier) != earlier:
            return False
        return git.line(self._top, "merge-base", head, earlier, may_say_no=True) == earlier

    def _cached(self) -> _Log | None:
        with suppress(OSError, ValueError, TypeError):
            place, head, commits, merges = json.loads(self._bank.state(_CACHE).read_bytes())
            if place == self._place():
                return _Log(str(head), dict(commits), dict(merges))
        return None

    def _place(self) -> str:
        """Identify this checkout, so that a cache that came with a clone or a copy is ignored."""
        return f"{self._bank.state().stat().st_ino} {self._top}"


def _parse(head: str, fields: Iterable[str]) -> _Log:
    """Parse git's log, newest first: a commit and its parents, then `D` and a path per file."""
    log = _Log(head, {}, {})
    commit = ""
    parents: list[str] = []
    rest = iter(fields)
    for field in rest:
        if field.strip() == "D":
            found = log.merges if len(parents) > 1 else log.commits
            found.setdefault(next(rest), commit)
        else:
            commit, *parents = field.split()
    return log
