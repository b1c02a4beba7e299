"""The bank's `.gitattributes`, which has git merge the line-based files by union."""

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.git import git_root


def keep_both_sides(bank: Bank, name: str) -> None:
    """In a repository, see that a merge keeps the lines of both branches. The write stands anyway."""
    if git_root(bank.root):
        try:
            merge_by_union(bank, name)
        except files.Unreadable as error:
            bank.warn(f"{name} may conflict in a merge: {error}")


def merge_by_union(bank: Bank, name: str) -> bool:
    """Have git keep the rows of both branches in a merge. Says whether that had to be set."""
    stored = bank.read(".gitattributes")
    if name in stored.raw:
        return False
    bank.write(
        ".gitattributes", stored.encode(files.with_lines(stored.raw, [f"{name} merge=union"]))
    )
    return True
