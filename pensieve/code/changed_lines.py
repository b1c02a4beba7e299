"""Finding the lines that changed since a commit, by file. Any call may raise GitError."""

import re
from contextlib import suppress

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.code.tree import Tree
from pensieve.record import Record

_OPTIONS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--find-renames", "--text")
_FILE_START = re.compile(r"(?m)^diff --git ")
_HUNK = re.compile(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")


class FileChange(Record):
    path: str  # From the project's root.
    added: list[range]  # The numbers of the new lines. A deletion is an empty range at its place.
    old_path: str = ""  # It differs from `path` if the file was renamed.
    removed: tuple[str, ...] = ()  # The text of the lines that went.

    def added_lines(self, tree: Tree) -> list[tuple[int, str]]:
        with suppress(Unreadable):
            lines = tree.text(self.path).split("\n") if any(self.added) else []
            return [(at, lines[at - 1]) for run in self.added for at in run if at <= len(lines)]
        return []


def since(tree: Tree, base: str | None, *, staged: bool) -> list[FileChange]:
    """Return changes since `base`, or unstaged ones if None. Untracked files count as new.

    With `staged`, return only the staged changes since `base` or HEAD.
    """
    command = ["diff", *_OPTIONS, *(["--cached"] if staged else []), *([base] if base else [])]
    bank = tree.bank.project_path("")  # Its own files are no code, and may be thousands.
    paths_wanted = ["--"]
    if bank != ".":
        paths_wanted.append(f":(exclude,literal){tree.from_top(bank)}")
    fields = iter(git.names(tree.top, *command, "--name-status", *paths_wanted))
    names = []
    for status in fields:
        paths = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        # A file that became a link has two parts in the patch, and an unmerged one has none.
        names += [(paths[0], paths[-1])] * {"T": 2, "U": 0}.get(status, 1)
    patch = git.run(tree.top, *command, "--unified=0", "--inter-hunk-context=0", *paths_wanted)
    parts = _FILE_START.split(patch.decode("utf-8", "replace"))[1:]
    changes = [
        FileChange(tree.from_project(new), _added(part), tree.from_project(old), _removed(part))
        for (old, new), part in zip(names, parts, strict=True)
    ]
    if not staged:
        untracked = git.names(tree.top, "ls-files", "--others", "--exclude-standard")
        changes += (all_new(tree, tree.from_project(name)) for name in untracked)
    return changes


def _added(patch: str) -> list[range]:
    hunks = _HUNK.findall(patch)
    return [range(int(start), int(start) + int(length or 1)) for start, length in hunks]


def _removed(patch: str) -> tuple[str, ...]:
    return tuple(re.findall(r"(?m)^-(.*)", patch.partition("\n@@")[2]))


def all_new(tree: Tree, path: str) -> FileChange:
    """Return a change that adds every line of a file."""
    with suppress(Unreadable):
        return FileChange(path, [range(1, tree.text(path).count("\n") + 2)])
    return FileChange(path, [])
