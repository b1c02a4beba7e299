"""The files that decide what git ignores. Watching them shows a change without asking git."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.bank.git import git_folder

FILE = ".gitignore"


def of_the_project(bank: Bank) -> Iterator[Path]:
    """Yield the ignore-rule files, except those in the project's subfolders. Some may not exist."""
    folder = git_folder(bank.top)
    index = folder / "index"  # A tracked file is never ignored.
    yield index if index.exists() else folder
    yield bank.root / FILE
    yield from above(bank, [bank.project])


def above(bank: Bank, paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the ignore files above `paths`. A folder with none is yielded, to detect a new one."""
    top = bank.top
    yield git_folder(top) / "info/exclude"
    for folder in sorted({folder for path in paths for folder in path.parents}):
        if folder.is_relative_to(top):
            yield folder / FILE if (folder / FILE).exists() else folder
