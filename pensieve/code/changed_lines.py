"""Finding the lines that changed since a commit, by file. Any call may raise GitError."""

import re
from contextlib import suppress
from functools import lru_cache
from textwrap import dedent

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.code.definitions import outline
from pensieve.code.lookup import last_name
from pensieve.code.parsed import Definition
from pensieve.code.tree import Tree
from pensieve.record import Record

_OPTIONS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--text")
_FILE_START = re.compile(r"(?m)^diff --git ")
_HUNK = re.compile(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")


class FileChange(Record):
    path: str  # From the project's root.
    added: list[range]  # The numbers of the new lines. A deletion is an empty range at its place.
    old_path: str = ""  # It differs from `path` if the file was renamed.
    removed: tuple[list[str], ...] = ()  # For each of `added`, the lines that went in its place.

    def added_lines(self, tree: Tree) -> list[tuple[int, str]]:
        with suppress(Unreadable):
            lines = tree.text(self.path).split("\n") if any(self.added) else []
            return [(at, lines[at - 1]) for run in self.added for at in run if at <= len(lines)]
        return []

    def line_changing(self, tree: Tree, name: str, present: Definition | None) -> int | None:
        """Return the first line of the change that altered a definition, or that removed it."""
        lines = tree.text(self.path).split("\n")
        for run, removed in zip(self.added, self.removed, strict=False):
            start = run.start - 1 if run else run.start  # A deletion names the line above it.
            place = slice(start, start + len(run))
            if present:
                is_near = present.overlaps(place.start, place.stop + 1)
                is_it = is_near and alters(self.path, lines, present, place, removed)
            else:
                is_near = last_name(name) in "\n".join(removed)
                is_it = is_near and bool(_digest(self.path, _with(lines, place, removed), name))
            if is_it:
                return max(run.start, 1)
        return None


def alters(path: str, lines: list[str], defined: Definition, place: slice, new: list[str]) -> bool:
    """Whether replacing some of a file's lines alters a definition's hash, as a comment does not.

    The whole file is parsed only if the definition cannot be parsed by itself.
    """
    start = min(defined.spans[0][0] - 1, place.start)
    stop = max(place.stop, *(last for _, last in defined.spans))
    name, own = defined.name.rpartition(".")[2], lines[start:stop]
    if alone := _digest(path, "\n".join(own), name):
        within = slice(place.start - start, place.stop - start)
        return _digest(path, _with(own, within, new), name) != alone
    return _digest(path, _with(lines, place, new), defined.name) != defined.digest


def _with(lines: list[str], place: slice, new: list[str]) -> str:
    return "\n".join([*lines[: place.start], *new, *lines[place.stop :]])


@lru_cache(maxsize=2)  # Each of a definition's changes is compared with the same text.
def _digest(path: str, text: str, name: str) -> str:
    found = outline(path, dedent(text)).find(name)
    return found.digest if isinstance(found, Definition) else ""


def since(tree: Tree, base: str | None, *, staged: bool, by_line: bool = True) -> list[FileChange]:
    """Return the changes since a commit: the `staged` ones, or else all, with untracked files.

    Unless `by_line`, all of a changed file counts as new, for which git needs no old contents.
    """
    options = [*_OPTIONS, *(["--cached"] if staged else []), *([base] if base else [])]
    bank = tree.bank.project_path("")  # Its own files are no code, and may be thousands.
    paths_wanted = ["--"]
    if bank != ".":
        paths_wanted.append(f":(exclude,literal){tree.from_top(bank)}")
    if by_line:
        changes = _by_line(tree, ["diff", "--find-renames", *options], paths_wanted)
    else:
        # Unlike `diff`, this reads no contents to see whether a file was only touched.
        paths = git.names(tree.top, "diff-index", "--name-only", *options, *paths_wanted)
        changes = [all_new(tree, tree.from_project(path)) for path in paths]
    if not staged:
        untracked = git.names(tree.top, "ls-files", "--others", "--exclude-standard")
        changes += (all_new(tree, tree.from_project(name)) for name in untracked)
    return changes


def _by_line(tree: Tree, command: list[str], paths_wanted: list[str]) -> list[FileChange]:
    fields = iter(git.names(tree.top, *command, "--name-status", *paths_wanted))
    names = []
    for status in fields:
        paths = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        # A file that became a link has two parts in the patch, and an unmerged one has none.
        names += [(paths[0], paths[-1])] * {"T": 2, "U": 0}.get(status, 1)
    patch = git.run(tree.top, *command, "--unified=0", "--inter-hunk-context=0", *paths_wanted)
    parts = _FILE_START.split(patch.decode("utf-8", "replace"))[1:]
    return [
        FileChange(tree.from_project(new), _added(part), tree.from_project(old), _removed(part))
        for (old, new), part in zip(names, parts, strict=True)
    ]


def _added(patch: str) -> list[range]:
    hunks = _HUNK.findall(patch)
    return [range(int(start), int(start) + int(length or 1)) for start, length in hunks]


def _removed(patch: str) -> tuple[list[str], ...]:
    hunks = re.split(r"(?m)^@@ .*", patch)[1:]
    return tuple(re.findall(r"(?m)^-(.*?)\r?$", hunk) for hunk in hunks)


def all_new(tree: Tree, path: str) -> FileChange:
    """Return a change that adds every line of a file."""
    with suppress(Unreadable):
        return FileChange(path, [range(1, tree.text(path).count("\n") + 2)])
    return FileChange(path, [])
