"""The bank as the next commit would have it, written to a temporary folder if it differs."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pensieve.bank import git, tombstones
from pensieve.bank.folder import Bank
from pensieve.bank.note import ENDINGS, RULE_FILES
from pensieve.errors import InputError
from pensieve.facts import judgements
from pensieve.search import index
from pensieve.search.view import View

_NOT_INDEXED = ("MEMORY.md", "config.toml", tombstones.FILE, judgements.FILE)
# The endings of all that `check` reads.
_READ = (*ENDINGS, *RULE_FILES, *_NOT_INDEXED)


class _Export:
    """Copies files from one repository's index to their place under `scratch`."""

    def __init__(self, repository: Path, scratch: Path) -> None:
        self._repository, self._scratch = repository, scratch
        modes = git.staged(repository)
        # Git itself will not commit an unresolved conflict.
        skipped = (git.CONFLICTED, git.SUBMODULE)
        self._waiting = {path: mode for path, mode in modes.items() if mode not in skipped}
        self.links: list[Path] = []

    def notes(self, folder: Path) -> None:
        """Export the notes, config and symbolic links that belong under `folder` in the copy."""
        prefix = git.prefix_of(folder, self._scratch)
        self._write(
            path
            for path, mode in self._waiting.items()
            if path.startswith(prefix) and (mode == git.LINK or path.lower().endswith(_READ))
        )

    def targets(self, links: Iterable[Path]) -> None:
        """Export the files that these symbolic links point to, whatever their extensions."""
        targets = (Path(os.path.realpath(link)) for link in links)
        inside = (target for target in targets if target.is_relative_to(self._scratch))
        self._write(target.relative_to(self._scratch).as_posix() for target in inside)

    def _write(self, paths: Iterable[str]) -> None:
        new = [path for path in dict.fromkeys(paths) if path in self._waiting]
        if not new:
            return
        command = ["checkout-index", f"--prefix={self._scratch.as_posix()}/", "-z", "--stdin"]
        command.append("--ignore-skip-worktree-bits")
        git.run(self._repository, *command, stdin=git.listing(new))
        for path in new:
            if self._waiting.pop(path) == git.LINK:
                self.links.append(self._scratch / path)


def _is_all_staged(view: View, top: Path) -> bool:
    """Whether the staged files are the same as those the view was read from (the usual case)."""
    bank = view.bank
    root = git.prefix_of(bank.root, top)
    staged = set()
    for entry in git.names(top, "ls-files", "--stage", "-v"):
        details, _, path = entry.partition("\t")
        # Any other is a link, a submodule, a conflict, or a file that git was told not to look at.
        if details.startswith("H 100"):
            staged.add(path)
        elif bank.config.include or path.startswith(root):
            return False
    project = git.prefix_of(bank.project, top)
    read = {project + bank.project_path(path) for path in view.files()}
    read.update(root + name for name in _NOT_INDEXED if (bank.root / name).exists())
    unstaged = git.names(top, "diff-files", "--name-only", "--ignore-submodules")
    return read <= staged and not any(path.lower().endswith(_READ) for path in unstaged)


@contextmanager
def staged_view(view: View) -> Iterator[View]:
    """Yield a view of the bank as staged. A submodule bank is read from its own git index."""
    bank = view.bank
    repository = git.git_root(bank.root)
    if repository is None:
        raise InputError(f"--staged needs git, and {bank.root} is not in a repository.")
    top = git.git_root(bank.project) or bank.project
    if repository == top and _is_all_staged(view, top):
        yield view
        return
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(os.path.realpath(folder))
        root = scratch / bank.root.relative_to(top)
        root.mkdir(parents=True, exist_ok=True)
        git.run(scratch, "init", "--quiet", "--template=")  # The path gate may run git here.
        own = _Export(repository, scratch / repository.relative_to(top))
        own.notes(root)
        own.targets(own.links)
        copy = Bank(root, bank.listener)
        if (own.links or copy.config.include) and (top / ".git").exists():
            project = own if repository == top else _Export(top, scratch)
            project.notes(scratch)
            project.targets([*own.links, *project.links])
        with closing(index.private_copy(copy, like=bank)) as db:
            staged = View(copy, db, view.scope)
            staged.moment.private_rows = frozenset()  # All of it is about to be committed.
            yield staged
