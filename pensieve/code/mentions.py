"""Telling a citation of the project's code from a mention that claims nothing about it today.

Such a mention is a line of a changelog, a line that says the file was removed, or one that the
author has waived with `<!-- pensieve:ignore -->`.
"""

import re

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_FOLDERS, CodeRef, Note, id_of
from pensieve.formats import frontmatter
from pensieve.formats.fences import in_code
from pensieve.formats.pieces import ITEM
from pensieve.record import Record
from pensieve.search.view import View

_WAIVER = re.compile(r"<!--\s*+pensieve:ignore\b([^<>]*)-->")
_LONGEST = 400  # The characters that are read of a heading, or of a run of waivers.

_CHANGELOG = r"change[-_ ]?logs?|release[-_ ]?notes|what'?s[-_ ]new|更新日志|变更日志|发布说明"
_CHANGELOG_NAME = re.compile(rf"(?i)(?:^|/)(?:{_CHANGELOG})(?![a-z])")
# These could also be the subject of an entry, so they count only outside the entry folders.
_DATED_NAME = re.compile(r"(?i)(?:^|/)(?:changes|history|news|releases|blog|_?posts)(?:[/.]|$)")
_PAST_HEADING = re.compile(
    rf"(?i)\W*+(?:(?:{_CHANGELOG}|unreleased|(?:version|release) history)\W*$"
    r"|(?:(?:version|release) \W?v?|v)\d+\.\d+|\d+\.\d+\.\d+\S*+(?:\W*$|\W++\d{4}-|\s++\())"
)
# A line that says a file was removed does not claim that it exists.
_HISTORY = re.compile(
    r"(?:was|were|been) (?:deleted|removed|renamed)|[Ff]ormerly|used to (?:be|live)|已被?(?:删除|移除|更名)"
)
_HEADING = re.compile(r" {0,3}(#{1,6})\s(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-+)\s*$")
_ITEM = re.compile(rf"\s*+(?:{ITEM})")


class _Line(Record):
    """A line of prose."""

    text: str
    is_past: bool  # It stands under the heading of a past version.
    waivers: str  # The comments that stand alone just above its paragraph, list item or table row.


class Mentions:
    """One note's text, for judging the paths that it names."""

    def __init__(self, path: str, text: str) -> None:
        self._is_changelog = _is_changelog(path)
        self._lines = _lines(text)

    @classmethod
    def of(cls, view: View, note: Note) -> "Mentions":
        def read() -> Mentions:
            try:
                return cls(note.path, view.text(note))
            except Unreadable:
                return cls(note.path, "")

        return view.moment.once(("mentions", note.row), read)

    def is_waived(self, ref: CodeRef) -> bool:
        line = self._lines.get(ref.line)
        return line is not None and _is_waived(ref, f"{line.waivers}\n{line.text}")

    def cites(self, ref: CodeRef) -> bool:
        """Whether the mention claims that the code exists today."""
        if self._is_changelog or self.is_waived(ref):
            return False
        line = self._lines.get(ref.line)
        return line is None or not (line.is_past or _HISTORY.search(line.text))


def waivers(text: str) -> set[str]:
    """Return what each `pensieve:ignore` comment in a text says after that word."""
    return set(_WAIVER.findall(text))


def _is_changelog(path: str) -> bool:
    name = id_of(path)
    is_entry = name.partition("/")[0] in ENTRY_FOLDERS.values()
    name = name.removeprefix(INCLUDED)
    if is_entry:
        return re.fullmatch(_CHANGELOG, name.rpartition("/")[2].lower()) is not None
    return bool(_CHANGELOG_NAME.search(name) or _DATED_NAME.search(name))


def _is_waived(ref: CodeRef, text: str) -> bool:
    """Whether a `pensieve:ignore` comment in `text` covers the citation.

    One that names paths covers only those. Text after `--` or a colon is its reason.
    """
    for remark in waivers(text):
        named = re.split(r"(?:^|\s)--\s|:\s", remark)[0].strip()
        listed = f" {re.sub('[`,]', ' ', named)} "
        if not named or f" {ref.path} " in listed or f" {ref.citation} " in listed:
            return True
    return False


def _lines(text: str) -> dict[int, _Line]:
    """Return the lines of prose by their numbers."""
    parts = frontmatter.split(text)
    lines = parts.body.split("\n")
    found: dict[int, _Line] = {}
    past: dict[int, bool] = {}  # By level: whether each open heading is of a past version.
    waivers = pending = ""
    starts_a_block = True
    for at, (line, is_code) in enumerate(zip(lines, in_code(lines), strict=True)):
        number = parts.body_line + at
        if is_code or not line.strip():
            starts_a_block = True
            continue
        if _WAIVER.fullmatch(line.strip()):
            found[number] = _Line(line, True, "")
            starts_a_block, pending = True, f"{pending[-_LONGEST:]}\n{line}"
            continue
        level, title = _heading(line, lines[at + 1] if at + 1 < len(lines) else "")
        if level:
            past = {depth: is_past for depth, is_past in past.items() if depth < level}
            past[level] = _PAST_HEADING.match(title.strip()[:_LONGEST]) is not None
        if starts_a_block or level or _ITEM.match(line):
            waivers, pending = pending, ""
        found[number] = _Line(line, any(past.values()), waivers)
        starts_a_block = bool(level)
    return found


def _heading(line: str, below: str) -> tuple[int, str]:
    """Return a line's heading level and title, or (0, "") if it is not a heading."""
    if match := _HEADING.match(line):
        return len(match[1]), match[2]
    if (match := _UNDERLINE.match(below)) and not _ITEM.match(line):
        return 1 if match[1] else 2, line
    return 0, ""
