"""Showing how pinned code has changed: a diff if git has the old text, or else the present code."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from textwrap import dedent

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.note import Note, Pin
from pensieve.code import verdicts
from pensieve.code.lookup import Lookup
from pensieve.code.lookup_result import Definition
from pensieve.code.pin_check import UNCHECKED
from pensieve.code.tree import CommitTree, Tree
from pensieve.code.verdicts import Doubt
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import fenced
from pensieve.text.secrets import find_secret
from pensieve.text.sentences import count

SHORT, LONG = 12, 60  # Lines that are shown in a briefing, and to a reviewer.
_VERSIONS = 30  # How far back in a file's history the pinned text is looked for.
_LONGEST_LINE = 200
_WITHHELD = "[credential withheld]"


class Change(Record):
    diff: str = ""
    code: str = ""  # The present definition, if there is no diff.

    @property
    def markdown(self) -> str:
        if self.diff:
            return fenced(self.diff, "diff")
        return f"It is now:\n{fenced(self.code)}" if self.code else ""


def change(view: View, note: Note, doubt: Doubt, lines: int, *, hurried: bool = False) -> Change:
    """The change behind a doubt, in about `lines` lines. A `hurried` search tries two commits."""
    pin, now = doubt.pin, doubt.now
    if pin is None or now is None or now.state == UNCHECKED:
        return Change()
    tree = verdicts.code_of(view).tree
    new = source(tree, now.file, now.definition) if now.definition else []
    old = _pinned_text(tree, view.bank.project_path(note.path), pin, hurried)
    if old is None:
        return Change(code=_shown(dedent("\n".join(new)).split("\n"), lines))
    old, new = (dedent("\n".join(side)).splitlines() for side in (old, new))
    hunks = list(unified_diff(old, new, n=1, lineterm=""))[3:]
    return Change(_shown(["…" if line.startswith("@@") else line for line in hunks], lines))


def source(tree: Tree, file: str, definition: Definition) -> list[str]:
    """The lines of a definition."""
    lines = tree.text(file).split("\n")
    return [line for first, last in definition.spans for line in lines[first - 1 : last]]


def _pinned_text(tree: Tree, note_path: str, pin: Pin, hurried: bool) -> list[str] | None:
    with suppress(git.GitError):
        for commit in _commits(tree, note_path, pin.file, hurried) if tree.is_in_git else ():
            then = CommitTree(tree.bank, commit)
            with suppress(Unreadable):
                found = Lookup(then).find(pin.file, pin.symbol)
                if isinstance(found, Definition) and found.digest == pin.digest:
                    return source(then, pin.file, found)
    return None


def _commits(tree: Tree, note_path: str, file: str, hurried: bool) -> Iterator[str]:
    """The commits that may have the pinned text, likeliest first."""

    def changing(path: str, most: int) -> list[str]:
        pathspec = f":(literal){tree.from_top(path)}"
        return git.line(tree.top, "rev-list", f"--max-count={most}", "HEAD", "--", pathspec).split()

    yield "HEAD"
    yield from changing(note_path, 1)
    if not hurried:
        yield from changing(file, _VERSIONS)[1:]


def _shown(lines: list[str], most: int) -> str:
    kept = [line[:1] + _WITHHELD if find_secret(line) else line for line in lines[:most]]
    kept = [line[:_LONGEST_LINE] + ("…" if line[_LONGEST_LINE:] else "") for line in kept]
    if lines[most:]:
        kept.append(f"… and {count(len(lines) - most, 'more line')}")
    return "\n".join(kept)
