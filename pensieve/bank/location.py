"""Finding the bank that serves a folder. The search stops at the root of the folder's repository."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pensieve.bank import NAME
from pensieve.bank.git import git_folder, git_root
from pensieve.errors import InputError

OLD_STORES = (
    ".claude/skills/pensieve",
    ".claude/pensieve",
    ".agents/skills/pensieve",
    ".codex/skills/pensieve",
)


class NoBank(InputError):
    """Raised when no bank was named, and the search from a folder finds none."""


def nearest(start: Path) -> Path:
    """Return the nearest folder at or above `start` with a `.pensieve/`, or raise NoBank."""
    for folder in searched(start):
        if (folder / NAME).is_dir():
            return folder
    if beyond := next((folder for folder in start.parents if (folder / NAME).is_dir()), None):
        raise NoBank(
            f"No memory bank in this repository, {folder}. The one in {beyond} lies outside it. "
            f"To use that one, pass `--dir {beyond / NAME}` or set PENSIEVE_DIR. "
            "To start one here, run `pensieve init`."
        )
    advice = "`pensieve init` to start one"
    if any((start / store / "maxims").is_dir() for store in OLD_STORES):
        advice = "`pensieve migrate` to copy the older store in"
    raise NoBank(
        f"No memory bank in {start} or above it. Run {advice}, or name a folder with --dir."
    )


def searched(start: Path) -> Iterator[Path]:
    """Yield a folder and those above it, up to the top of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists() and not _is_part_of_outer_project(folder):
            return


def _is_part_of_outer_project(top: Path) -> bool:
    """Whether a work tree is a bank, or a submodule or worktree of the repository around it."""
    if top.name == NAME:
        return True
    outer = git_root(top.parent) if top.parent != top else None
    if outer is None:
        return False
    if Path(os.path.realpath(git_folder(top))).is_relative_to(os.path.realpath(git_folder(outer))):
        return True
    with suppress(OSError):  # A submodule may also keep its own `.git` folder.
        declared = os.fsdecode((outer / ".gitmodules").read_bytes())
        path = re.escape(top.relative_to(outer).as_posix())
        return re.search(rf'(?m)^\s*path\s*=\s*"?{path}"?\s*$', declared) is not None
    return False
