"""Converting reStructuredText's grid, simple, list and CSV tables to markdown."""

import csv
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from pensieve.formats.blocks import table_row
from pensieve.record import Record

_GRID_RULE = re.compile(r"\+(?:[-=]++\+)++")
_SIMPLE_RULE = re.compile(r"=++(?: ++=++)++")
_MOST_COLUMNS = 40


class Table(Record):
    rows: list[list[str]]  # The first is taken for the head.
    lines: Sequence[str]  # As written.


def as_markdown(table: Table, inline: Callable[[str], str]) -> list[str]:
    """Return the table as markdown, padded to the number of lines that it was written in."""
    lines = [table_row([inline(cell.strip()) for cell in row]) for row in table.rows]
    if len(lines) < 2 or len(lines) >= len(table.lines):
        return [inline(line.strip()) for line in table.lines]
    lines.insert(1, "|" + "---|" * len(table.rows[0]))
    return lines + [""] * (len(table.lines) - len(lines))


def drawn_at(lines: Sequence[str], at: int) -> Table | None:
    """Parse the grid or simple table that starts at line `at`. None if there is none."""
    if _GRID_RULE.fullmatch(lines[at]):
        end = at
        while end < len(lines) and lines[end].startswith(("+", "|")):
            end += 1
        return _grid(lines[at:end])
    if _SIMPLE_RULE.fullmatch(lines[at]):
        end = at + 1
        while end < len(lines) and (lines[end] or not _SIMPLE_RULE.fullmatch(lines[end - 1])):
            end += 1
        return _simple(lines[at:end])
    return None


def from_list(lines: Sequence[str]) -> Table:
    """Parse the body of a `list-table`: a list of rows, each a list of cells."""
    rows: list[list[list[str]]] = []
    for line in lines:
        text = line.strip()
        if line[:2].strip() in ("*", "-"):
            rows.append([])
            text = text[1:].strip()
        if rows and text[:2].strip() in ("*", "-"):
            rows[-1].append([text[1:]])
        elif rows and rows[-1] and text:
            rows[-1][-1].append(text)
    return Table(_joined(rows), lines)


def from_csv(lines: Sequence[str], header: str) -> Table:
    """Parse the body of a `csv-table`."""
    try:
        rows = list(
            csv.reader((f"{line} " for line in (header, *lines) if line), skipinitialspace=True)
        )
    except csv.Error:
        rows = []
    return Table(rows, lines)


def _grid(lines: Sequence[str]) -> Table:
    rows: list[list[list[str]]] = []
    is_new = True
    corners = [at for at, mark in enumerate(lines[0][:1000]) if mark == "+"]
    for line in lines:
        if line.startswith("+"):
            is_new = True
            continue
        # A bar may also be text, and then only the rule above tells where a cell ends.
        cells = line[1:].removesuffix("|").split("|")
        if len(corners) <= min(len(cells), _MOST_COLUMNS):
            cells = [line[left + 1 : right] for left, right in pairwise(corners)]
        _add_line(rows, cells, is_new=is_new)
        is_new = False
    return Table(_joined(rows), lines)


def _simple(lines: Sequence[str]) -> Table:
    starts = [column.start() for column in re.finditer("=+", lines[0])][:_MOST_COLUMNS]
    rows: list[list[list[str]]] = []
    for line in lines:
        if line.strip("=- "):
            cells = [
                line[left:right] for left, right in pairwise([*starts, len(line) + starts[-1]])
            ]
            if not line.isascii():  # Wide characters shift the columns.
                spaced = re.split(" {2,}", line)
                cells = spaced if len(spaced) == len(starts) else cells
            _add_line(rows, cells, is_new=bool(cells[0].strip()))
    return Table(_joined(rows), lines)


def _add_line(rows: list[list[list[str]]], cells: Sequence[str], *, is_new: bool) -> None:
    if is_new or not rows:
        rows.append([[] for _ in cells])
    for at, cell in enumerate(cells):
        rows[-1][min(at, len(rows[-1]) - 1)].append(cell.strip())


def _joined(rows: list[list[list[str]]]) -> list[list[str]]:
    """Join the lines of each cell into one string."""
    return [[" ".join(filter(None, cell)) for cell in row] for row in rows if row]
