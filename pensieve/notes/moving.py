"""Moving a file or a folder within the bank, so that relative links from and to it still work."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from pensieve.bank import files
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.errors import InputError
from pensieve.formats.fences import in_code
from pensieve.record import Record
from pensieve.search.view import View

# A code span is matched so that it is passed over. Each other form has its target in a group.
_LINK = re.compile(
    r"`[^`]*+`"
    r"|\]\(\s*+<([^<>#?]++)"
    r"|\]\(\s*+((?:[^\s()<>#?]|\([^\s()]*+\))++)"
    r"|^ {0,3}\[(?!\^)[^\[\]]++\]:\s*+(?:<([^<>#?]++)|([^\s<>#?]++))"
    r"|\b(?:src|href)=[\"']([^\"'#?<>]++)"
)
_LONGEST_TARGET = 1000


class _Move(Record):
    source: Path
    target: Path

    def destination(self, path: Path) -> Path:
        if path.is_relative_to(self.source):
            return self.target / path.relative_to(self.source)
        return path


def move(view: View, source: Path, target: Path) -> None:
    """Move a file or folder, after updating the links from and to it.

    If the run is killed in between, updated links lead nowhere yet, so a second run skips them.
    """
    bank, planned = view.bank, _Move(source, target)
    if os.path.lexists(target):
        raise InputError(f"{target} exists already. Merge the two by hand.")
    for path in (source, *source.rglob("*")):
        if path.is_symlink() and not _survives(path, planned):
            raise InputError(f"{path} is a link that a move would break. Move it by hand.")
    target.parent.mkdir(parents=True, exist_ok=True)
    for note in _concerned(view, planned):
        path = bank.project / bank.project_path(note.path)
        stored = bank.read(note.path)
        mended = _relinked(stored.raw, path, planned)
        if mended == stored.raw:
            continue
        if not note.path.startswith(INCLUDED) and os.path.realpath(path) == str(path):
            bank.rewrite(note.path, mended)
        elif view.shows(note):
            bank.warn(f"{bank.project_path(note.path)} links to the old place. Mend it by hand.")
    source.rename(target)


def _survives(link: Path, planned: _Move) -> bool:
    written = os.readlink(link)
    before = Path(os.path.normpath(link.parent / written))
    after = Path(os.path.normpath(planned.destination(link).parent / written))
    return planned.destination(before) == after


def _concerned(view: View, planned: _Move) -> Iterator[Note]:
    """Yield the entries that are being moved, and those that may link to them."""
    everything = view.under(EVERYTHING, retired=True)
    names = (planned.source.name, quote(planned.source.name))
    for note in everything.notes(ENTRY_TYPES):
        moves = (view.bank.root / note.path).is_relative_to(planned.source)
        if moves or any(name in everything.content(note).body for name in names):
            yield note


def _relinked(raw: str, path: Path, planned: _Move) -> str:
    def mended(match: re.Match[str]) -> str:
        if match.lastindex is None:
            return match[0]
        written = match[match.lastindex]
        return match[0].removesuffix(written) + _retargeted(written, path, planned)

    lines = files.split_lines(raw)
    return "".join(
        line if is_code else _LINK.sub(mended, line)
        for line, is_code in zip(lines, in_code(lines), strict=True)
    )


def _retargeted(written: str, path: Path, planned: _Move) -> str:
    """Return a link's target as it must be after the move. A broken link is left unchanged."""
    if ":" in written or written.startswith("/") or len(written) > _LONGEST_TARGET:
        return written
    relative = unquote(written)
    before = Path(os.path.normpath(path.parent / relative))
    folder, after = planned.destination(path).parent, planned.destination(before)
    if not os.path.exists(before) or Path(os.path.normpath(folder / relative)) == after:
        return written
    new = Path(os.path.relpath(after, folder)).as_posix() + ("/" if written.endswith("/") else "")
    needs_escapes = relative != written or (" " in new and " " not in written)
    return quote(new) if needs_escapes else new
