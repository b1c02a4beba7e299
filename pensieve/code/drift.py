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

_SAMPLE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|samples?)_*/")


class Drift:
    """Detects cited files and symbols that no longer exist. Any method may raise GitError."""

    def __init__(self, tree: Tree) -> None:
        self.failure = ""  # Why a rename could not be told from a deletion, as in a partial clone.
        self._tree = tree
        self._removals = tree.removals

    def of(self, ref: CodeRef, *, in_a_manual: bool, doc: str = "") -> str | None:
        """Return a phrase on how the cited code was removed or renamed, or None if it was not.

        `doc` is the path of the file that cites it, from the project's root.
        """
        if present := self.locate(ref.path):
            name = last_name(ref.symbol)
            if not name or any(self._holds(path, name) for path in present):
                return None
            return f"cites {ref.citation}, but {present[0]} no longer holds {name}"
        gone = self._gone(ref.path, in_a_manual)
        if gone and in_a_manual and doc and not ref.symbol and self._means_another(ref, gone, doc):
            return None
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

    def _gone(self, cited: str, in_a_manual: bool) -> str | None:
        """Return the path of the removed file that a citation refers to, or None."""
        if cited in self._removed:
            meant = [cited]
        else:
            meant = ending_in(cited, self._removed_by_name.get(cited.rpartition("/")[2], ()))
            if in_a_manual:
                meant = [path for path in meant if not _is_a_namesake(path, cited)]
        if not meant or self._tree.exists(meant[0]) or self._is_only_untracked(meant[0]):
            return None
        return None if meant[0].startswith(tuple(self._tree.listing.absent)) else meant[0]

    def _means_another(self, ref: CodeRef, gone: str, doc: str) -> bool:
        """Whether a manual that names a removed file is likelier to mean some other file.

        It may be one that is now generated, one at the same path in a subfolder, or the reader's own.
        """
        try:
            line = "".join(self._tree.text(doc).split("\n")[ref.line - 1 : ref.line])
        except files.Unreadable:
            return False
        if re.search(rf"\]\(<?[./]*{re.escape(ref.path)}", line):
            return False  # A link is broken, whatever was meant.
        if self._tree.locate(ref.path) or self._tree.is_ignored(gone):
            return True
        return self._was_named_only_after(ref.path, self._removed[gone], doc)

    def _was_named_only_after(self, cited: str, removal: str, doc: str) -> bool:
        """Whether the committed doc came to name a file after the commit that removed it."""

        def names_it(commit: str) -> bool:
            where = f":(literal){self._tree.from_top(doc)}"
            search = ("grep", "-lF", "-e", cited, commit, "--", where)
            return bool(git.run(self._tree.top, *search, may_say_no=True))

        try:
            return bool(removal) and not names_it(removal) and names_it("HEAD")
        except git.GitError:  # A partial clone lacks the old text.
            return False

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
    def _removed(self) -> dict[str, str]:
        """The commit that removed each path, or "" if that is not committed yet."""
        commits = self._removals.commits if self._tree.is_in_git else {}
        return {self._tree.from_project(path): commit for path, commit in commits.items()}

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._removed:
            found[path.rpartition("/")[2]].append(path)
        return found


def _is_a_namesake(path: str, cited: str) -> bool:
    """Whether a removed file only shares a name with a file that a manual's reader would have.

    That is so for files in sample projects, and for hidden paths, which are cited from a root.
    """
    return cited.startswith(".") or bool(_SAMPLE_FOLDER.search(path.removesuffix(cited)))
