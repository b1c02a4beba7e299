"""Following an agent into another checkout of the project's repository."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pensieve.api.context import Context
from pensieve.bank import NAME
from pensieve.bank.folder import Bank
from pensieve.bank.git import git_folder, git_root


def has_other_checkouts(context: Context) -> bool:
    """Whether the project's repository has linked worktrees."""
    return context.has_project and (_repository(context.bank.top) / "worktrees").is_dir()


def in_checkout_of(context: Context, folders: Iterable[Path]) -> Context:
    """Return the context for the checkout of the first folder that is in this repository.

    The scope stays. So does the bank, with a warning, if that checkout has no copy of it.
    """
    bank = context.bank
    tops = filter(None, (git_root(folder.resolve()) for folder in folders))
    top = next((top for top in tops if _repository(top) == _repository(bank.top)), bank.top)
    if top == bank.top:
        return context
    root = top / bank.root.relative_to(bank.top)
    if not root.is_dir():
        bank.warn(
            f"{top} has no bank. The one in {bank.top} is used, and is tied to the code there."
        )
        return context
    return context._replace(
        bank=Bank.find(root.parent if root.name == NAME else root, bank.listener)
    )


def _repository(top: Path) -> Path:
    """Return the git directory that all the checkouts of a repository share."""
    folder = git_folder(top)
    with suppress(OSError):
        folder /= (folder / "commondir").read_text(encoding="utf-8").strip()
    return folder.resolve()
