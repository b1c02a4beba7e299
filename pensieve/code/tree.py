"""The project's files at one moment: in the work tree, staged, or in a commit.

Paths are from the project's root. A file elsewhere in the repository starts with `../`.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from pensieve.bank import files, git
from pensieve.bank.folder import Bank
from pensieve.bank.gate import Gate
from pensieve.record import Record

_LARGEST_SOURCE = 8 << 20


class Listing(Record):
    by_name: dict[str, list[str]]  # The paths of the files, by their last part.
    submodules: list[str]  # Each ends in a slash.
    absent: list[str]  # The submodules that are not checked out.


class Tree:
    """Reads the files of the work tree. Any method that needs git may raise GitError."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        self.top = bank.top
        self.is_in_git = git.git_root(bank.project) is not None
        self._prefix = git.prefix_of(bank.project, self.top)
        self._texts: dict[str, str] = {}
        self._ignored: dict[str, bool] = {}

    def exists(self, path: str) -> bool:
        name = self.from_top(path)
        if name.startswith("../"):
            return False
        return os.path.exists(self._on_disk(path)) or name in self._left_out

    def lacks(self, path: str) -> bool:
        """Whether this checkout has no way to read a file that the project may well have."""
        if self.from_top(path) in self._left_out:
            try:
                self.text(path)
            except git.GitError:  # The clone is partial too.
                return True
        return not self.exists(path) and path.startswith(tuple(self.listing.absent))

    def text(self, path: str) -> str:
        """Return a file's text. Raises Unreadable, also if the path gate refuses it."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def locate(self, cited: str) -> list[str]:
        """Return the files that a cited path may mean. Notes often give only a path's end."""
        if ".." not in cited.split("/") and self.exists(cited):
            return [cited]
        namesakes = self.listing.by_name.get(cited.rpartition("/")[2], ())
        return [path for path in ending_in(cited, namesakes) if self.exists(path)]

    def containing(self, word: str) -> list[str]:
        """Return the project's files that contain a word, except those that git ignores."""
        return self._grep(word, "--untracked" if self.is_in_git else "--no-index")

    def is_ignored(self, path: str) -> bool:
        if path not in self._ignored:
            real = Path(os.path.realpath(self._on_disk(path)))
            self._ignored[path] = bool(Gate(self.top).ignored([real]))
        return self._ignored[path]

    def from_top(self, path: str) -> str:
        """Convert a project path to a path from the top of the repository, as git names it."""
        return posixpath.normpath(self._prefix + path)

    def from_project(self, path: str) -> str:
        """Convert a path from the top of the repository to a project path."""
        if path.startswith(self._prefix):
            return path.removeprefix(self._prefix)
        return "../" * self._prefix.count("/") + path

    @cached_property
    def tracked(self) -> list[str]:
        return list(map(self.from_project, git.staged(self.top))) if self.is_in_git else []

    @cached_property
    def listing(self) -> Listing:
        listing = Listing(defaultdict(list), [], [])
        if self.is_in_git:
            self._list(self.top, "", listing)
        return listing

    def _list(self, repository: Path, prefix: str, listing: Listing) -> None:
        for name, entry in self._entries(repository).items():
            path = self.from_project(prefix + name)
            listing.by_name[name.rpartition("/")[2]].append(path)
            if entry.mode == git.SUBMODULE:
                listing.submodules.append(f"{path}/")
                if self._opens(repository / name, entry.hash):
                    self._list(repository / name, f"{prefix}{name}/", listing)
                else:
                    listing.absent.append(f"{path}/")

    def _opens(self, submodule: Path, commit: str) -> bool:
        """Whether a submodule, which its parent records at `commit`, can be read."""
        return (submodule / ".git").exists()

    def _entries(self, repository: Path) -> dict[str, git.Entry]:
        untracked = git.names(repository, "ls-files", "--others", "--exclude-standard")
        return git.staged(repository) | dict.fromkeys(untracked, git.Entry("", ""))

    def _grep(self, word: str, place: str) -> list[str]:
        command = ["grep", "-z", "-lwIF", "--no-full-name", "--no-recurse-submodules", "-e", word]
        command += ["--exclude-standard"] if place == "--no-index" else []
        return git.fields(git.run(self.bank.project, *command, place, may_say_no=True))

    def _read(self, path: str) -> str:
        if not os.path.lexists(self._on_disk(path)) and self.from_top(path) in self._left_out:
            return self._as_staged(path)
        return files.read(Gate(self.top).check(self._on_disk(path)), _LARGEST_SOURCE).text

    def _as_staged(self, path: str) -> str:
        data = git.run(self.top, "cat-file", "blob", f":0:{self.from_top(path)}")
        return files.decode(data, path).text

    @cached_property
    def _left_out(self) -> set[str]:
        """The files outside a sparse checkout, from the top of the repository."""
        if not (git.git_folder(self.top) / "info/sparse-checkout").exists():
            return set()
        return {entry[2:] for entry in git.names(self.top, "ls-files", "-t") if entry[0] == "S"}

    def _on_disk(self, path: str) -> Path:
        return self.top / self.from_top(path)

    def _is_listed(self, path: str) -> bool:
        return path in self.listing.by_name.get(path.rpartition("/")[2], ())


class StagedTree(Tree):
    """The files as the next commit would have them."""

    def exists(self, path: str) -> bool:
        return self._is_listed(path)

    def containing(self, word: str) -> list[str]:
        return self._grep(word, "--cached")

    def _entries(self, repository: Path) -> dict[str, git.Entry]:
        return git.staged(repository)

    def _read(self, path: str) -> str:
        if self.from_top(path) not in self._unstaged and os.path.lexists(self._on_disk(path)):
            return super()._read(path)
        return self._as_staged(path)

    @cached_property
    def _unstaged(self) -> set[str]:
        return set(git.names(self.top, "diff-files", "--name-only", "--ignore-submodules"))


class CommitTree(Tree):
    """The files of one commit, and of the commits that it records for its submodules."""

    def __init__(self, bank: Bank, commit: str) -> None:
        super().__init__(bank)
        self.commit = commit
        self._commits = {self.top: commit}  # By repository.

    def exists(self, path: str) -> bool:
        return self._is_listed(path)

    def containing(self, word: str) -> list[str]:
        return [path.removeprefix(f"{self.commit}:") for path in self._grep(word, self.commit)]

    def _opens(self, submodule: Path, commit: str) -> bool:
        if super()._opens(submodule, commit) and git.commit(submodule, commit):
            self._commits[submodule] = commit
        return submodule in self._commits

    def _entries(self, repository: Path) -> dict[str, git.Entry]:
        return git.committed(repository, self._commits[repository])

    def _read(self, path: str) -> str:
        file = self._on_disk(path)
        top = next((folder for folder in file.parents if folder in self._commits), self.top)
        asked = os.fsencode(f"{self._commits[top]}:{file.relative_to(top).as_posix()}\n")
        printed = git.run(top, "cat-file", "--batch", "--follow-symlinks", stdin=asked)
        header, _, data = printed.partition(b"\n")
        if header.split()[1:2] != [b"blob"]:
            raise files.Unreadable(path, f"git does not have it as of {self.commit[:7]}.")
        return files.decode(data[:-1], path).text


def ending_in(cited: str, paths: Iterable[str]) -> list[str]:
    """Return the paths that end in `cited`, comparing whole path components."""
    return [path for path in paths if f"/{path}".endswith(f"/{cited}")]
