"""The bank's `.gitattributes`, which has git merge the line-based files by union."""

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.git import git_root

FILE = ".gitattributes"
_MERGED_BY_UNION = (
    "MEMORY.md",
    "forgotten.txt",
    "wrong-answers.jsonl",
    "/models/*.md",
    "/judged.txt",
)


def ensure(bank: Bank) -> bool:
    """Add the rules that are missing, and return whether there were any.

    All are added at once, so that two branches make the same change and cannot conflict.
    """
    raw = bank.read(FILE).raw
    missing = [f"{name} merge=union" for name in _MERGED_BY_UNION if name not in raw]
    bank.append(FILE, missing)
    return bool(missing)


def ensure_if_in_git(bank: Bank) -> None:
    """Like `ensure`, but only in a git repository. An unreadable file warns and does not raise."""
    if git_root(bank.root):
        try:
            ensure(bank)
        except files.Unreadable as error:
            bank.warn(f"The bank's files may conflict in a merge: {error}")
