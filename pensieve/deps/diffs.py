"""Showing how pinned or quoted code has changed: a diff if the old text is known, or else the new."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from functools import partial
from textwrap import dedent

from pensieve.bank import git
from pensieve.bank.files import Unreadable
from pensieve.bank.note import Note, Pin
from pensieve.code import quotes
from pensieve.code.changed_lines import alters
from pensieve.code.lookup import Lookup, code_of
from pensieve.code.parsed import Definition
from pensieve.code.tree import Tree
from pensieve.deps import actions
from pensieve.record import Record
from pensieve.search.anchor import Change
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text.secrets import masked
from pensieve.text.sentences import count

WHOLE = sys.maxsize  # As a number of lines: nothing is cut.
_VERSIONS = 30  # How far back in a file's history the pinned text is looked for.
_HUNKS_TRIED = 8  # Each costs a parse.
_LONGEST_LINE = 200
_LEAST_LIKENESS = 0.75  # A line with less of a quote's characters is not shown as its new form.


_Hunk = Sequence[tuple[str, int, int, int, int]]  # The opcodes of `difflib`.


class PastDefinition(Record):
    """A definition in an earlier commit."""

    code: Lookup
    text: str  # Of its file.
    definition: Definition


class Withheld(Change):
    """A change that may not be shown. Its `diff` says why."""


class _Version:
    """A definition, within one version of its file."""

    def __init__(self, text: str, definition: Definition) -> None:
        self.lines, self.definition = text.split("\n"), definition
        spans = definition.spans
        self.numbers = sorted({at for first, last in spans for at in range(first - 1, last)})
        # The line before a value may say that it is a password.
        self.with_labels = ["\n".join(self.lines[max(a - 2, 0) : b]) for a, b in spans]
        self.dedented = dedent("\n".join(self.lines[at] for at in self.numbers)).split("\n")


def of_pin(
    view: View,
    note: Note,
    pin: Pin,
    file: str,
    present: Definition | None,
    lines: int,
    hurried: bool,
    page: Audience | None,
) -> Change:
    """Return the change from a pin to the definition `present` in `file`. See `Anchor.change`."""
    lookup = code_of(view)
    new = _Version(lookup.tree.text(file), present) if present else None
    then = as_pinned(lookup, note, pin, hurried)
    old = _Version(then.text, then.definition) if then else None
    texts = [text for version in (old, new) if version for text in version.with_labels]
    if reason := (page or Audience(view)).refusal(texts=texts, files=[file] if new else []):
        return Withheld(f"… withheld, since {reason}")
    shown = partial(_shown, most=lines, command=actions.REVIEW.given(note.id).command(view))
    if old is None:
        return Change(code=shown(new.dedented) if new else "")
    if new is None:
        return Change(shown([f"-{line}" for line in old.dedented]))
    hunks = list(SequenceMatcher(None, old.dedented, new.dedented, False).get_grouped_opcodes(1))
    if sum(len(_as_diff(hunk, old, new)) + 1 for hunk in hunks) > lines and not hurried:
        counting = [hunk for hunk in hunks[:_HUNKS_TRIED] if _counts(hunk, old, new, pin)]
        hunks = [*counting, *hunks[_HUNKS_TRIED:]] or hunks
    diff = [line for hunk in hunks for line in ("…", *_as_diff(hunk, old, new))]
    return Change(shown(diff[1:]))


def of_quote(view: View, path: str, quote: str) -> Change:
    """Return a diff from a quote to the lines that are most like it now, if any are."""
    removed = [f"-{line.strip()}" for line in quote.split("\n")]
    added = [f"+{line}" for line in nearest(view, path, quote).splitlines()]
    return Change("\n".join(removed + added))


def nearest(view: View, path: str, quote: str) -> str:
    """Return the run of a file's lines that is most like a quote, or "" if none is."""
    quoted, text = [line.strip() for line in quote.split("\n")], ""
    with suppress(Unreadable, git.GitError):
        text = code_of(view).tree.text(path) if path in quotes.quotable(view) else ""
    lines = [line.strip() for line in masked(text).split("\n")]
    runs = ["\n".join(lines[at : at + len(quoted)]) for at in range(len(lines))]
    return "".join(get_close_matches("\n".join(quoted), runs, 1, _LEAST_LIKENESS))


def _as_diff(hunk: _Hunk, old: _Version, new: _Version) -> list[str]:
    lines: list[str] = []
    for tag, old_start, old_end, new_start, new_end in hunk:
        sign = " " if tag == "equal" else "-"
        lines += (sign + line for line in old.dedented[old_start:old_end])
        lines += (f"+{line}" for line in new.dedented[new_start:new_end] if tag != "equal")
    return lines


def _counts(hunk: _Hunk, old: _Version, new: _Version, pin: Pin) -> bool:
    """Whether this hunk alone would change the hash. One that only touches comments would not."""
    replaced = old.numbers[hunk[0][1] : hunk[-1][2]]
    added = [new.lines[at] for at in new.numbers[hunk[0][3] : hunk[-1][4]]]
    place = slice(replaced[0], replaced[-1] + 1)
    return alters(pin.file, old.lines, old.definition, place, added)


def as_pinned(lookup: Lookup, note: Note, pin: Pin, hurried: bool = False) -> PastDefinition | None:
    """Return the committed definition that has a pin's hash, if git has one."""
    tree = lookup.tree
    with suppress(git.GitError):
        for place in _places(lookup, note, pin) if tree.is_in_git else ():
            for commit in _commits(tree, tree.bank.project_path(note.path), place.file, hurried):
                then = lookup.at(commit)
                with suppress(Unreadable):
                    found = then.find_pinned(place.file, place)
                    if isinstance(found, Definition) and found.digest == pin.digest:
                        return PastDefinition(then, then.tree.text(place.file), found)
    return None


def _places(lookup: Lookup, note: Note, pin: Pin) -> Iterator[Pin]:
    """Yield the pin, then the same one as last committed if its citation was corrected since."""
    yield pin
    from pensieve.formats.parse import parse

    with suppress(Unreadable):
        committed = lookup.at("HEAD").tree.text(lookup.tree.bank.project_path(note.path))
        for old in parse(note.path, committed).content.pins:
            if old.digest == pin.digest and old != pin:
                yield old


def _commits(tree: Tree, note_path: str, file: str, hurried: bool) -> Iterator[str]:
    """Yield the commits that may contain the pinned text, likeliest first. `hurried` tries two."""

    def changing(path: str, most: int) -> list[str]:
        pathspec = f":(literal){tree.from_top(path)}"
        return git.line(tree.top, "rev-list", f"--max-count={most}", "HEAD", "--", pathspec).split()

    yield "HEAD"
    yield from changing(note_path, 1)
    if not hurried:
        yield from changing(file, _VERSIONS)[1:]


def _shown(lines: list[str], most: int, command: str) -> str:
    """Return at most `most` lines. If anything is cut, name the `command` that shows it all."""
    if most == WHOLE:
        return "\n".join(lines)
    kept = [line[:_LONGEST_LINE] + ("…" if line[_LONGEST_LINE:] else "") for line in lines[:most]]
    if lines[most:]:
        kept.append(f"… and {count(len(lines) - most, 'more line')}, which `{command}` shows")
    elif kept != lines:
        kept.append(f"… `{command}` shows the long lines whole")
    return "\n".join(kept)
