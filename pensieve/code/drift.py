"""Checking that the file and symbol of an unpinned citation still exist.

"The path does not exist" is mostly noise, so a file counts as gone only if git once had it.
"""

import os
import re
from collections import defaultdict
from functools import cached_property

from pensieve.bank import files, git
from pensieve.bank.note import CodeRef
from pensieve.code.lookup import last_name
from pensieve.code.tree import Tree, ending_in


class Drift:
    """Detects cited files and symbols that no longer exist. Any method may raise GitError."""

    def __init__(self, tree: Tree) -> None:
        self.failure = ""  # Why a rename could not be told from a deletion, as in a partial clone.
        self._tree = tree
        self._removals = tree.removals

    def of(self, ref: CodeRef) -> str | None:
        """Return a phrase on how the cited code was removed or renamed, or None if it was not."""
        if present := self.locate(ref.path):
            name = last_name(ref.symbol)
            if not name or any(self._holds(path, name) for path in present):
                return None
            return f"cites {ref.citation}, but {present[0]} no longer holds {name}"
        gone = self._gone(ref.path)
        return None if gone is None else f"cites {ref.path}, which was {self.fate(gone)}"

    def locate(self, cited: str) -> list[str]:
        """Like `Tree.locate`, but a removed file does not match another with the same name."""
        found = self._tree.locate(cited)
        if found and found != [cited] and "/" in cited and cited in self._removed:
            # From a submodule's root, the path may still be right.
            submodules = tuple(self._tree.listing.submodules)
            return [path for path in found if path.startswith(submodules)]
        return found

    def fate(self, path: str) -> str:
        """Return what happened to a removed file: "deleted", or "renamed to" its current path."""
        trail = [self._tree.from_top(path)]
        try:
            while (successor := self._removals.successor(trail[-1])) and successor not in trail:
                if self._tree.exists(present := self._tree.from_project(successor)):
                    return f"renamed to {present}"
                trail.append(successor)
        except git.GitError as error:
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
        if self._removals.is_shallow:
            found.append(
                "This is a shallow clone: files removed before its first commit cannot be "
                "found. Fetch the history."
            )
        return found

    def _gone(self, cited: str) -> str | None:
        """Return the path of the removed file that a citation refers to, or None."""
        if cited in self._removed:
            meant = [cited]
        else:
            meant = ending_in(cited, self._removed_by_name.get(cited.rpartition("/")[2], ()))
        if not meant or self._tree.exists(meant[0]) or self._is_only_untracked(meant[0]):
            return None
        return None if meant[0].startswith(tuple(self._tree.listing.absent)) else meant[0]

    def _is_only_untracked(self, path: str) -> bool:
        """Whether a file left the index to become an ignored one, as local settings do."""
        return os.path.exists(self._tree.bank.project / path) and self._tree.is_ignored(path)

    def _holds(self, path: str, name: str) -> bool:
        try:
            text = self._tree.text(path)
        except files.Unreadable:
            return True  # A binary or unreadable file is not reported.
        return re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text) is not None

    @cached_property
    def _removed(self) -> dict[str, None]:
        commits = self._removals.commits if self._tree.is_in_git else {}
        return dict.fromkeys(map(self._tree.from_project, commits))

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._removed:
            found[path.rpartition("/")[2]].append(path)
        return found
