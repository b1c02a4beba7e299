"""MEMORY.md as text: reading its rows, and changing them without touching another byte."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise, takewhile
from urllib.parse import unquote

from pensieve.bank import tombstones
from pensieve.bank.files import line_end, split_lines
from pensieve.bank.note import ENTRY_FOLDERS, id_of
from pensieve.formats.fences import in_code, left_open
from pensieve.record import Record
from pensieve.text.escape import cell, from_inert, one_line

START, END = "<!-- pensieve:routes:start -->", "<!-- pensieve:routes:end -->"
HEADER = ("| Keywords | Entry | One-liner |", "|---|---|---|")
MAX_LINES, MAX_CHARS = 200, 25_000  # How much of a MEMORY.md Claude Code loads.
_LONGEST_ROW = 4_000
_SLOW, _PINNED, _UNDER = "[slow]", " (pinned)", " › "
_SCOPE, _CONFIRMED = " (scope: ", " (confirmed "
_HEADINGS = ("keyword", "keywords", "关键词")
_BULLET = r"[-*] ++(\[slow\] *+)?\[([^\]]+)\]\(<?([^)>#:]++)[^)]*+\)[\s—–:：-]*(.*)"
_NAMES_A_NOTE = rf"\[\[|\.pensieve/|(?<![\w/])(?:(?:{'|'.join(ENTRY_FOLDERS.values())})/|slow_)"


class Route(Record):
    keywords: tuple[str, ...]  # Any one of them matches. Each may be several words.
    entry: str
    one_liner: str
    slow: bool = False
    learned: bool = False  # The row is between Pensieve's markers.
    also: tuple[str, ...] = ()  # Other notes that the answer drew on.
    line: int = 0
    file: str = "MEMORY.md"
    # Its table may not be a routing table, so the row counts only if it leads to a note.
    doubtful: bool = False
    heading: str = ""  # The heading of the passage that answers.
    pinned: bool = False  # Written by `route add`, so a better note does not replace it.
    scope: tuple[str, ...] = ()  # The label of the scope that it was asked in.
    confirmed: str = ""  # If a reader said that the passage answers: a hash of the passage.

    @property
    def holds_questions(self) -> bool:
        """Whether the keywords are questions that were asked, not words that a person chose."""
        return self.learned and not self.pinned

    @property
    def tombstone(self) -> str:
        """The key that records this route's removal. Adding more keywords does not change it."""
        return tombstones.key("route", self.keywords[0], self.entry, *self.scope)

    def row(self) -> str:
        """Return the route as a line of the table."""
        keywords = (f"{_SLOW} " if self.slow else "") + ", ".join(self.keywords)
        entry = _as_code(self.entry)
        if self.heading:
            entry += _UNDER + self.heading
        if self.also:
            entry += f" (also {', '.join(map(_as_code, self.also))})"
        if self.pinned:
            entry += _PINNED
        if self.confirmed:
            entry += f"{_CONFIRMED}{self.confirmed})"
        if self.scope:
            entry += f"{_SCOPE}{', '.join(self.scope)})"
        one_liner = re.sub(r"(?i)(?<=\[slow)(?=\\*\])", r"\\", cell(self.one_liner))
        return f"| {cell(keywords)} | {cell(entry)} | {one_liner} |"


class _Markers:
    """Where a file's markers are, by line index. A merge of two new blocks leaves some unpaired."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.all = [at for at, line in enumerate(lines) if line.strip() in (START, END)]
        self.inside: set[int] = set()  # An unclosed start opens nothing, to spare the user's text.
        paired: set[int] = set()
        for start, end in pairwise(self.all):
            if (lines[start].strip(), lines[end].strip()) == (START, END):
                self.inside.update(range(start + 1, end))
                paired.update((start, end))
        self.unpaired = set(self.all) - paired if paired else set()
        self.are_doubled = len(self.all) > 2 and bool(self.inside)


def _as_code(note_id: str) -> str:
    return f"`{note_id.replace('`', '%60')}`"


def parse(raw: str, is_wanted: Callable[[str], bool] = bool) -> Iterator[Route]:
    """Yield the routes. Only the rows whose keywords `is_wanted` accepts are parsed."""
    return (route for route, _ in _rows(raw, is_wanted))


def _rows(raw: str, is_wanted: Callable[[str], bool] = bool) -> Iterator[tuple[Route, bool]]:
    """Yield each route, and whether it is in a user's routing table with a one-liner column."""
    lines = [line.strip() for line in split_lines(raw.replace("\xa0", " "))]
    markers = _Markers(lines)
    inside = markers.inside | _cut_off(lines, markers)
    header = ""
    for at, (line, is_code) in enumerate(zip(lines, in_code(lines), strict=True)):
        if "|" not in line:
            header = ""
        if at + 1 < len(lines) and _is_rule(lines[at + 1]):
            header = line
            continue
        if len(line) > _LONGEST_ROW or (is_code and at not in inside):
            continue
        if "[[" not in (keywords := _cells(line)[0]) and not is_wanted(keywords):
            continue
        if route := _row(line):
            if at in inside:
                yield route._replace(learned=True, line=at + 1), False
                continue
            is_routing = _is_routing(header, line)
            doubtful = not (is_routing or route.slow or re.search(_NAMES_A_NOTE, _cells(line)[1]))
            has_room = is_routing and line.startswith("|") and len(_cells(header or line)) > 2
            yield route._replace(line=at + 1, doubtful=doubtful), has_room
        elif route := _bullet(line):
            yield route._replace(learned=at in inside, line=at + 1), False


def _is_routing(header: str, row: str) -> bool:
    """Whether a row is in a routing table, judged by the header, or else by having three cells."""
    if header:
        return _cells(header)[0].strip("*_` ").lower() in _HEADINGS
    return row.startswith("|") and len(_cells(row)) > 2


def _cells(line: str) -> list[str]:
    """Split a table row into its cells, padded to at least two."""
    cells = re.split(r"(?<!\\)\|", line[:_LONGEST_ROW].removeprefix("|").removesuffix("|"))
    return cells if len(cells) > 1 else [*cells, ""]


def _cut_off(lines: Sequence[str], markers: _Markers) -> set[int]:
    """Return the indexes of the learned rows next to unpaired markers, among any user rows.

    A row is learned if it has a heading or is pinned or slow. If none is, the row next to the
    marker is taken.
    """
    found = set()
    for marker in markers.unpaired:
        is_start = lines[marker] == START
        beside = range(marker + 1 + len(HEADER), len(lines)) if is_start else range(marker)[::-1]
        rows = [(at, _row(lines[at])) for at in takewhile(lambda at: _row(lines[at]), beside)]
        ours = [at for at, row in rows if row and (row.heading or row.pinned or row.slow)]
        found.update(ours or [at for at, _ in rows[:1]])
    return found


def as_keyword(question: str) -> str:
    """Return a question as a row's keyword: as it was asked, without the signs that would part it."""
    plain = one_line(re.sub(r"(?i)[,，、`*\"]|\[slow\]|\B'|'\B", " ", question))
    return plain.strip("?？.。!！ ")


def split_keywords(text: str) -> tuple[str, ...]:
    """Return the keywords between the commas, each once and without its quotes or emphasis."""
    parts = text.replace("，", ",").replace("、", ",").split(",")
    keywords = (" ".join(keyword.split()).strip("`*\"' ") for keyword in parts)
    return tuple(dict.fromkeys(filter(None, keywords)))


def without(raw: str, line_numbers: Collection[int]) -> str:
    """Return the text without these lines, and with doubled markers repaired by `healed`."""
    lines = split_lines(raw)
    if _Markers(lines).are_doubled:
        return healed(raw, line_numbers)
    return "".join(line for number, line in enumerate(lines, 1) if number not in line_numbers)


def healed(raw: str, dropped: Collection[int] = ()) -> str:
    """Merge the learned rows back into one block, after a union merge has doubled the markers.

    The block stands where the first one began. Any other line from among the rows follows it.
    """
    lines = split_lines(raw)
    markers = _Markers(lines)
    if not markers.are_doubled:
        return raw
    routes = list(parse(raw))
    learned = sorted((route for route in routes if route.learned), key=lambda route: route.entry)
    rows = {route.row() for route in learned}
    gone = {*dropped, *(at + 1 for at in markers.all)}
    gone.update(route.line for route in routes if route.row() in rows)
    for number in range(1, len(lines)):
        is_header = tuple(map(str.strip, lines[number - 1 : number + 1])) == HEADER
        if is_header and number + 2 in gone:
            gone.update((number, number + 1))
    kept = dict.fromkeys(route.row() for route in learned if route.line not in dropped)
    rest = ["" if number in gone else line for number, line in enumerate(lines, 1)]
    rest[markers.all[0]] = "".join(line + line_end(raw) for line in (START, *HEADER, *kept, END))
    return "".join(rest)


def with_learned(raw: str, route: Route) -> str:
    """Add a row between the markers, sorted by entry so that two branches seldom conflict."""
    lines, end = split_lines(raw), line_end(raw)
    inside = _Markers(lines).inside
    if not inside:
        return _appended(raw, [START, *HEADER, route.row(), END])
    later = (other.line - 1 for other in parse(raw) if other.learned and other.entry > route.entry)
    last = max((number for number in inside if lines[number].strip()), default=max(inside))
    at = next(later, last + 1)
    header = () if any(_is_rule(lines[number].strip()) for number in inside) else HEADER
    return "".join([*lines[:at], *(text + end for text in (*header, route.row())), *lines[at:]])


def with_own(raw: str, route: Route) -> str:
    """Add a row of the user's, to their last routing table or in a new one."""
    lines, end = split_lines(raw), line_end(raw)
    own = [other.line for other, has_room in _rows(raw) if has_room]
    if not own or _Markers(lines).unpaired:  # Beside such a marker it would pass for a learned row.
        return _appended(raw, [*HEADER, route.row()])
    before = "".join(lines[: own[-1]])
    if not before.endswith(("\n", "\r")):
        before += end
    return before + route.row() + end + "".join(lines[own[-1] :])


def fits(raw: str) -> bool:
    """Whether Claude Code would load all of a MEMORY.md with this text."""
    return len(split_lines(raw)) < MAX_LINES and len(raw) < MAX_CHARS


def _appended(raw: str, block: Sequence[str]) -> str:
    """Return the text with these lines at its end, after a blank one."""
    end = line_end(raw)
    if fence := left_open(split_lines(raw)):  # Or the new rows would be code.
        raw += ("" if raw.endswith(end) else end) + fence + end
    gap = end if raw.endswith(end) else end * 2
    if not raw or raw.endswith(end * 2):
        gap = ""
    return raw + gap + "".join(line + end for line in block)


def _is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")


def _row(line: str) -> Route | None:
    """Return the route that a table row gives, or None if the line gives none."""
    if line.count("|") < 2 or _is_rule(line) or line.startswith(("- [", "* [", "<!--")):
        return None
    # The bar in `[[note|alias]]` does not end a cell.
    if "[[" in line:
        line = re.sub(r"(\[\[[^\[\]|]*+)(?<!\\)\|(?=[^\]|]*+\]\])", r"\1\\|", line)
    texts = re.split(r"(?<!\\)\|", line.removeprefix("|"))
    cells = [from_inert(text.strip().replace("\\|", "|")) for text in texts]
    slow = _SLOW in line.lower()
    if slow:
        cells = [re.sub(r"(?i)`?\[slow\]`?", "", text).strip() for text in cells]
    keywords, entry, one_liner = (*cells, "", "")[:3]
    entry, _, label = entry.partition(_SCOPE)
    entry, _, seal = entry.partition(_CONFIRMED)
    if "\\]" in one_liner:
        one_liner = re.sub(r"(?i)(?<=\[slow)\\(?=\\*\])", "", one_liner)
    named = re.findall(r"`([^`]+)`|\[\[([^\]|#]+)|\]\(<?([^)>#]+)", entry)
    first, *also = [_entry_id("".join(groups)) for groups in named] or [_entry_id(entry)]
    words = split_keywords(keywords)
    if not first or keywords.lower() in _HEADINGS or not words:
        return None
    heading = entry.removesuffix(_PINNED).partition(f"`{_UNDER}")[2].partition(" (also ")[0]
    pinned = entry.endswith(_PINNED)
    scope = tuple(filter(None, label.removesuffix(")").split(", ")))
    route = Route(words, first, one_liner, slow, also=tuple(also), heading=heading, pinned=pinned)
    return route._replace(scope=scope, confirmed=seal.removesuffix(")"))


def _bullet(line: str) -> Route | None:
    """Return the route of a line like `- [Title](file.md) — summary`, or None."""
    match = re.match(_BULLET, line) if "](" in line else None
    if not match:
        return None
    one_liner = match[4].replace(_SLOW, "").strip()
    return Route(split_keywords(match[2]), _entry_id(match[3]), one_liner, _SLOW in line)


def _entry_id(text: str) -> str:
    """Return the id of the note that a row names by its id or path."""
    path = unquote(text.strip()) if "%20" in text or "%60" in text else text.strip()
    return id_of(path.rpartition(".pensieve/")[2].removeprefix("./").rstrip("/"))
