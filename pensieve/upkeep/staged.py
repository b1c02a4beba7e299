"""The bank as a commit has it, or as the next one would, written to a temporary folder."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pensieve.bank import git, tombstones
from pensieve.bank.folder import Bank
from pensieve.bank.note import ENDINGS, RULE_FILES
from pensieve.bank.scope import Scope
from pensieve.code.lookup import code_of
from pensieve.code.tree import CommitTree
from pensieve.deps import withholding
from pensieve.errors import InputError
from pensieve.history import judgements
from pensieve.search import audience
from pensieve.search.view import View

_NOT_INDEXED = ("MEMORY.md", "config.toml", tombstones.FILE, judgements.FILE)
# The endings of all that `check` reads.
_READ = (*ENDINGS, *RULE_FILES, *_NOT_INDEXED)


class _Export:
    """Copies files from a repository's commit, or else its index, to their place under `scratch`."""

    def __init__(self, repository: Path, scratch: Path, commit: str | None) -> None:
        self._repository, self._scratch = repository, scratch
        entries = git.committed(repository, commit) if commit else git.staged(repository)
        unfetched = git.unfetched(repository, commit) if commit else set()
        self._waiting = {
            path: entry
            for path, entry in entries.items()
            # Git itself will not commit an unresolved conflict.
            if entry.mode not in (git.CONFLICTED, git.SUBMODULE) and entry.hash not in unfetched
        }
        self.links: list[Path] = []

    def notes(self, folder: Path) -> None:
        """Export the notes, config and symbolic links that belong under `folder` in the copy."""
        prefix = git.prefix_of(folder, self._scratch)
        self._write(
            path
            for path, entry in self._waiting.items()
            if path.startswith(prefix) and (entry.mode == git.LINK or path.lower().endswith(_READ))
        )

    def targets(self, links: Iterable[Path]) -> None:
        """Export the files that these symbolic links point to, whatever their extensions."""
        targets = (Path(os.path.realpath(link)) for link in links)
        inside = (target for target in targets if target.is_relative_to(self._scratch))
        self._write(target.relative_to(self._scratch).as_posix() for target in inside)

    def _write(self, paths: Iterable[str]) -> None:
        new = {path: self._waiting.pop(path) for path in list(paths) if path in self._waiting}
        if not new:
            return
        listed = git.listing(f"{entry.mode} {entry.hash}\t{path}" for path, entry in new.items())
        with tempfile.TemporaryDirectory() as folder:
            # In an index of their own, no file is marked as one that git should skip.
            run = partial(git.run, self._repository, index=Path(folder, "index"))
            run("update-index", "-z", "--index-info", stdin=listed)
            run("checkout-index", "--all", f"--prefix={self._scratch.as_posix()}/")
        self.links += (self._scratch / path for path in new if new[path].mode == git.LINK)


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
    else:
        with _copied(bank, view.scope, None, None) as staged:
            yield staged


@contextmanager
def committed_view(view: View, commit: str) -> Iterator[View]:
    """Yield a view of the bank and the code as a commit of the project has them."""
    bank, own = code_of(view).tree.bank, commit  # `view` may itself be of a copy.
    repository = git.git_root(bank.root) or bank.top
    if repository != bank.top:
        link = git.committed(bank.top, commit).get(repository.relative_to(bank.top).as_posix())
        own = link.hash if link and link.mode == git.SUBMODULE else "HEAD"
    with _copied(bank, view.scope, commit, own) as past:
        code_of(past, CommitTree(bank, commit))
        yield past


@contextmanager
def _copied(
    bank: Bank, scope: Scope, commit: str | None, banks_commit: str | None
) -> Iterator[View]:
    top = bank.top
    repository = git.git_root(bank.root) or top
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(os.path.realpath(folder))
        root = scratch / bank.root.relative_to(top)
        root.mkdir(parents=True, exist_ok=True)
        git.run(scratch, "init", "--quiet", "--template=")  # The path gate may run git here.
        own = _Export(repository, scratch / repository.relative_to(top), banks_commit)
        own.notes(root)
        own.targets(own.links)
        copy = Bank(root, bank.listener)
        if (own.links or copy.config.include) and (top / ".git").exists():
            project = own if repository == top else _Export(top, scratch, commit)
            project.notes(scratch)
            project.targets([*own.links, *project.links])
        with withholding.open_copy(copy, scope, like=bank) as copied:
            audience.take_as_committed(copied)
            yield copied
