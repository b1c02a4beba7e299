"""Finding the files that were deleted or renamed in git. Any call may raise GitError."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from pensieve.bank import files, git
from pensieve.code.tree import StagedTree, Tree, ending_in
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
    """The files that a tree once had. Paths are from the project's root."""

    def __init__(self, tree: Tree) -> None:
        self.failure = ""  # Git's error, once a question has gone unanswered.
        self._tree, self._bank, self._top = tree, tree.bank, tree.top
        self._pending = ("--cached",) if isinstance(tree, StagedTree) else ()
        self._renames: dict[str, dict[str, str]] = {}

    @cached_property
    def commits(self) -> dict[str, str]:
        """Map each removed path to the commit that removed it ("" if not yet committed)."""
        head = git.commit(self._top, "HEAD") if self._tree.is_in_git else None
        if head is None:
            return {}
        log = self._log(head)
        pending = git.names(self._top, "diff", *_DELETIONS, *self._pending, head, "--")[1::2]
        found = log.merges | log.commits | dict.fromkeys(pending, _UNCOMMITTED)
        return {self._tree.from_project(path): commit for path, commit in found.items()}

    def present(self, cited: str) -> list[str]:
        """Like `Tree.locate`, but a removed file does not match another with the same name."""
        found = self._tree.locate(cited)
        if found and found != [cited] and "/" in cited and cited in self.commits:
            # From a submodule's root, the path may still be right.
            submodules = tuple(self._tree.listing.submodules)
            return [path for path in found if path.startswith(submodules)]
        return found

    def removed(self, cited: str) -> str | None:
        """Return the path of the removed file that a citation refers to, or None."""
        namesakes = self._by_name.get(cited.rpartition("/")[2], ())
        meant = [cited] if cited in self.commits else ending_in(cited, namesakes)
        if not meant or self._tree.exists(meant[0]) or self._is_only_untracked(meant[0]):
            return None
        return None if meant[0].startswith(tuple(self._tree.listing.absent)) else meant[0]

    def fate(self, path: str) -> str:
        """Return what happened to a removed file: "deleted", or "renamed to" its current path."""
        trail = [path]
        try:
            while (successor := self._successor(trail[-1])) and successor not in trail:
                if self._tree.exists(successor):
                    return f"renamed to {successor}"
                trail.append(successor)
        except git.GitError as error:  # A partial clone lacks the contents that tell a rename.
            self.failure = str(error)
            return "deleted or renamed"
        return "deleted"

    def limits(self) -> list[str]:
        """Return notices on what this checkout cannot check, such as a shallow clone's past."""
        if not self._tree.is_in_git:
            return [
                "This folder is not in git, so deleted and renamed files cannot be found. "
                "Symbols are still checked."
            ]
        found = [
            f"The submodule {folder} is not checked out, so what notes cite in it is not checked."
            for folder in self._tree.listing.absent
        ]
        if git.is_shallow(self._top):
            found.append(
                "This is a shallow clone: files removed before its first commit cannot be "
                "found. Fetch the history."
            )
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.commits:
            found[path.rpartition("/")[2]].append(path)
        return found

    def _is_only_untracked(self, path: str) -> bool:
        """Whether a file left the index to become an ignored one, as local settings do."""
        return os.path.exists(self._bank.project / path) and self._tree.is_ignored(path)

    def _successor(self, path: str) -> str | None:
        """Return the path to which a removed file was renamed, or None."""
        commit = self.commits.get(path)
        if commit is None:
            return None
        if commit not in self._renames:
            if commit == _UNCOMMITTED:
                command = ["diff", *_RENAMES, *self._pending, "HEAD", "--"]
            else:
                command = ["diff-tree", "-r", "-m", "--no-commit-id", *_RENAMES, commit]
            paths = list(map(self._tree.from_project, git.names(self._top, *command)))
            self._renames[commit] = dict(zip(paths[1::3], paths[2::3], strict=True))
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
        if not git.is_shallow(self._top):  # A deeper fetch would add to it.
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
