"""The check on every path: a symbolic link may lead only to what a clone would contain.

Links arrive with a clone, so they may not reach outside the project, git's own folder, or files
that git ignores. Git is run only for a link that leaves the bank, so other banks never wait for it.
"""

import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.record import Record

IGNORED = "links to something that git ignores"


def is_inside(path: Path | str, folder: Path) -> bool:
    """Whether a path is a folder or lies below it, once links are followed."""
    real, top = os.path.realpath(path), os.path.realpath(folder)
    return real == top or real.startswith(top.rstrip(os.sep) + os.sep)


class Gate(Record):
    project: Path  # A real path, with no link in it.
    bank: Path | None = None

    def check(self, path: Path) -> Path:
        """Return the path if it may be used. Otherwise raise Unreadable with the reason."""
        if reason := self.refusals([path]).get(path):
            raise Unreadable(path, f"{reason}, so it is not followed.")
        return path

    def refusals(self, paths: Iterable[Path]) -> dict[Path, str]:
        """Return the reason for each path that is refused. Git is asked once for all of them."""
        refused: dict[Path, str] = {}
        doubtful: dict[Path, Path] = {}
        for path in paths:
            target = Path(os.path.realpath(path))
            if reason := self.out_of_bounds(path, target):
                refused[path] = reason
            elif target != path and not self._in_bank(target):
                doubtful[path] = target
        try:
            return refused | dict.fromkeys(self._reaching_ignored(doubtful), IGNORED)
        except git.GitError as error:
            reason = f"is a link, and git could not say whether its target is ignored ({error})"
            return refused | dict.fromkeys(doubtful, reason)

    def out_of_bounds(self, path: Path, target: Path) -> str | None:
        """Return why `path` may not lead to `target`, or None, by the checks that need no git."""
        if not target.is_relative_to(self.project):
            return "links outside the project"
        if ".git" in map(str.casefold, target.relative_to(self.project).parts):
            return "leads into git's own folder"
        # Settings and credentials live in such files, and a project may have no git to say so.
        if target.name.startswith(".") and target.name != path.name and not target.is_dir():
            return "links to a hidden file"
        return None

    def _in_bank(self, target: Path) -> bool:
        if self.bank is None or self.bank == self.project:
            return False
        return target.is_relative_to(self.bank)

    def _reaching_ignored(self, targets: dict[Path, Path]) -> list[Path]:
        """Return the paths whose target git ignores, unless git ignores the link too.

        An ignored link cannot have come with a clone. The user made it, so it is allowed.
        """
        links = {path: self._first_link(path) for path in targets}
        ignored = self.ignored({*targets.values(), *links.values()})
        return [path for path in targets if targets[path] in ignored and links[path] not in ignored]

    def _first_link(self, path: Path) -> Path:
        steps = (step for step in reversed(path.parents) if step.is_relative_to(self.project))
        return next((step for step in steps if step.is_symlink()), path)

    def ignored(self, paths: Collection[Path]) -> set[Path]:
        """Return the paths that git ignores, asking the repository that each one is in."""
        repository_of = cache(git.git_root)
        by_repository: dict[Path, list[Path]] = {}
        for path in paths:
            if path != self.project and (top := repository_of(path.parent)):
                by_repository.setdefault(top, []).append(path)
        found: set[Path] = set()
        for top, held in by_repository.items():
            nested = self.project in top.parents
            found.update(held if nested and self.ignored([top]) else git.ignored(top, held))
        return found
