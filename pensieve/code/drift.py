"""Code drift: a note cites a file that git once had and that is gone, or a symbol that has gone.

"The path does not exist" and "the file has changed" are both mostly noise, so neither counts.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.bank import files, git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.gate import Gate
from pensieve.bank.note import CodeRef, Note
from pensieve.code.removals import Removals
from pensieve.record import Record

if TYPE_CHECKING:
    from pensieve.code.mentions import Mentions

_LARGEST_SOURCE = 8 << 20
_SAMPLE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|testdata|fixtures?|examples?|samples?)_*/")


class _Listing(Record):
    by_name: dict[str, list[str]]  # The paths of the project's files, by their last part.
    submodules: list[str]  # Each ends in a slash.
    absent: list[str]  # The submodules that are not checked out.


class Code:
    """The project's files: in the work tree, or with `staged` as the next commit would have them.

    When git fails nothing is accused, and the reason is added to `failures`.
    """

    def __init__(self, bank: Bank, *, staged: bool = False, notes: Bank | None = None) -> None:
        self.top = bank.top
        self.failures: list[str] = []
        self._staged = staged
        self._notes = notes or bank  # Where the citing notes are read from.
        self._in_git = git.git_root(bank.project) is not None
        self._removals = Removals(bank, self.top, staged=staged)
        self._prefix = git.prefix_of(bank.project, self.top)
        self._mentions: dict[str, Mentions] = {}

    def drift(self, ref: CodeRef, note: Note | None = None) -> str | None:
        """What has become of the code that `ref` cites, if it is no longer so.

        Given the note, it is None too for an example, a changelog line and a waived finding.
        """
        if present := self.locate(ref.path):
            symbol = re.split(r"::|\.", ref.symbol)[-1]
            if not symbol or any(self._holds(path, symbol) for path in present):
                return None
            if note and not self._is_citation(note, ref):
                return None
            return f"cites {ref.path}::{ref.symbol}, but {present[0]} no longer holds {symbol}"
        gone = self._gone(ref.path, note)
        if gone is None or (note and not self._is_citation(note, ref)):
            return None
        return f"cites {ref.path}, which was {self._fate(gone)}"

    def locate(self, cited: str) -> list[str]:
        """The files that a citation may mean. Notes often cite from a sub-package, or by name."""
        exact = self._prefix + cited
        if self._exists(exact):
            return [exact]
        namesakes = self._listing.by_name.get(cited.rpartition("/")[2], ())
        elsewhere = [path for path in _ending(namesakes, cited) if self._exists(path)]
        if elsewhere and "/" in cited and exact in self._removed:
            # It did lie at that very path. From a submodule's root, it still may.
            return [path for path in elsewhere if self._in_submodule(path)]
        return elsewhere

    def limits(self) -> list[str]:
        """What cannot be known here, though nothing has failed."""
        if not self._in_git:
            return [
                "This folder is not in git, so deleted and renamed files cannot be found. "
                "Symbols are still checked."
            ]
        found = [
            f"The submodule {folder} is not checked out, so what notes cite in it is not checked."
            for folder in self._listing.absent
        ]
        try:
            if self._removals.is_shallow:
                found.append(
                    "This is a shallow clone: files removed before its first commit cannot be "
                    "found. Fetch the history."
                )
        except git.GitError as error:
            self._fail(error)
        return found

    def _is_citation(self, note: Note, ref: CodeRef) -> bool:
        from pensieve.code.mentions import Mentions  # It loads YAML, and a hook seldom needs it.

        if note.path not in self._mentions:
            try:
                text = self._notes.read(note.path).text
            except files.Unreadable:
                text = ""
            self._mentions[note.path] = Mentions(note.path, text)
        return self._mentions[note.path].cites(ref)

    def _gone(self, cited: str, note: Note | None) -> str | None:
        """The removed file that a citation means."""
        exact = self._prefix + cited
        if exact in self._removed:
            meant = [exact]
        else:
            meant = _ending(self._removed_by_name.get(cited.rpartition("/")[2], ()), cited)
            if note and note.path.startswith(INCLUDED):
                meant = [path for path in meant if not _is_a_namesake(path, cited)]
        if not meant or self._exists(meant[0]) or self._is_only_untracked(meant[0]):
            return None
        return None if meant[0].startswith(tuple(self._listing.absent)) else meant[0]

    def _fate(self, path: str) -> str:
        trail = [path]
        try:
            while (successor := self._removals.successor(trail[-1])) and successor not in trail:
                if self._exists(successor):
                    return f"renamed to {successor.removeprefix(self._prefix)}"
                trail.append(successor)
        except git.GitError as error:
            self._fail(error)
            return "deleted or renamed"
        return "deleted"

    def _is_only_untracked(self, path: str) -> bool:
        """Whether a file left the index to become an ignored one, as local settings do."""
        if not os.path.exists(self.top / path):
            return False
        try:
            return bool(git.ignored(self.top, [self.top / path]))
        except git.GitError as error:
            self._fail(error)
            return True

    def _in_submodule(self, path: str) -> bool:
        return path.startswith(tuple(self._listing.submodules))

    def _exists(self, path: str) -> bool:
        if self._staged:
            return path in self._listing.by_name.get(path.rpartition("/")[2], ())
        return ".." not in path.split("/") and os.path.exists(self.top / path)

    def _holds(self, path: str, symbol: str) -> bool:
        try:
            if self._staged and not self._in_submodule(path):
                text = git.run(self.top, "cat-file", "blob", f":0:{path}").decode(
                    "utf-8", "replace"
                )
            else:
                text = files.read(Gate(self.top).check(self.top / path), _LARGEST_SOURCE).raw
        except git.GitError as error:
            self._fail(error)
            return True
        except files.Unreadable:
            return True  # What is not text, or may not be read, is not accused.
        return re.search(rf"(?<![\w$]){re.escape(symbol)}(?![\w$])", text) is not None

    def _fail(self, error: git.GitError) -> None:
        self.failures.append(str(error))

    @cached_property
    def _listing(self) -> _Listing:
        listing = _Listing(defaultdict(list), [], [])
        try:
            if self._in_git:
                self._list(self.top, "", listing)
        except git.GitError as error:
            self._fail(error)
        return listing

    def _list(self, repository: Path, prefix: str, listing: _Listing) -> None:
        modes = git.staged(repository)
        paths = list(modes)
        if not self._staged:
            paths += git.names(repository, "ls-files", "--others", "--exclude-standard")
        for path in paths:
            listing.by_name[path.rpartition("/")[2]].append(prefix + path)
            if modes.get(path) == git.SUBMODULE:
                folder = f"{prefix}{path}/"
                listing.submodules.append(folder)
                if (repository / path / ".git").exists():
                    self._list(repository / path, folder, listing)
                else:
                    listing.absent.append(folder)

    @cached_property
    def _removed(self) -> dict[str, str]:
        try:
            return self._removals.commits if self._in_git and not self.failures else {}
        except git.GitError as error:
            self._fail(error)
            return {}

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._removed:
            found[path.rpartition("/")[2]].append(path)
        return found


def _is_a_namesake(path: str, cited: str) -> bool:
    """Whether a file only shares its name with one that a manual tells its reader to have.

    Those of sample projects do, and so do tools' hidden folders, which are named from a root.
    """
    return cited.startswith(".") or bool(_SAMPLE_FOLDER.search(path.removesuffix(cited)))


def _ending(paths: Iterable[str], cited: str) -> list[str]:
    return [path for path in paths if f"/{path}".endswith(f"/{cited}")]
