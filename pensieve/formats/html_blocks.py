"""Reading the HTML in a note as the blocks that a browser would show."""

import html
import re
from collections.abc import Iterator

from pensieve.formats import mdx, site_syntax
from pensieve.formats.blocks import (
    CODE,
    HEAD,
    HEADING,
    ITEM,
    ROW,
    TEXT,
    Block,
    table_head,
    table_row,
)
from pensieve.text.escape import fenced

_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
_TAG = r"<(?P<end>/?)(?P<name>[A-Za-z][\w.:-]*+)(?P<attributes>[^<>]*+)>"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CELLS = ("td", "th")
_STRUCTURE = (*_HEADINGS, "table", "caption", "tr", "ul", "ol", "li", "dl", "dt", "dd", "pre")
# What stands on either side of one of these is never one word.
_SEPARATING = frozenset(
    "p div br hr blockquote section article aside header footer details summary figure figcaption"
    " option center".split()
)
_DEEPEST = 20


class HtmlReader:
    """Reads the HTML blocks of one body. A table or list may go on across several of them."""

    def __init__(self) -> None:
        self._lists: list[int | None] = []  # For each open list, the last number. None: bullets.
        self._tables = 0
        self._head = ""  # Of the open table.
        self._cells: list[str] | None = None  # Those of the open row that are complete.
        self._cell_tag = ""  # Of the open cell.
        self._has_data = False  # Whether the open row has a cell that is not a header.
        self._next = Block(TEXT, "", 0)  # The block that the text being read will become.
        self._text: list[str] = []

    def read(self, source: str, line: int, depth: int) -> Iterator[Block]:
        """Yield the blocks of some HTML that starts at `line`, inside `depth` markdown lists."""
        if re.match(r"\s*<(?:script|style)\b", source, re.IGNORECASE):
            return
        source = re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), source)
        rows = source.split("\n")
        source = "\n".join("" if site_syntax.is_markup(row.strip()) else row for row in rows)
        self._next = Block(TEXT, "", line, depth)
        done = 0
        for tag in re.finditer(_TAG, source):
            self._text.append(source[done : tag.start()])
            line += source.count("\n", done, tag.start())
            yield from self._on_tag(tag, line, depth)
            line += tag[0].count("\n")
            done = tag.end()
        self._text.append(source[done:])
        yield from self._finish()

    def _on_tag(self, tag: re.Match[str], line: int, depth: int) -> Iterator[Block]:
        name, opens = tag["name"].lower(), not tag["end"]
        is_component = tag["name"] not in (name, name.upper())
        if name == "table":
            self._tables = max(self._tables + (1 if opens else -1), 0)
        is_nested = self._tables > 1 or (name == "table" and self._tables == 1 and not opens)
        if name in _CELLS and not is_nested:
            yield from self._on_cell(name if opens else "", line, depth)
        elif (
            name in _STRUCTURE and not is_nested and (name in ("tr", "table") or not self._cell_tag)
        ):
            yield from self._finish()
            self._next = self._begun_by(name, opens, line, depth)
        elif name in _SEPARATING or name in _STRUCTURE or name in _CELLS:
            self._text.append(" ")
        elif opens and is_component and (label := mdx.field_label(name, tag["attributes"])):
            self._text.append(f" **{label}** ")

    def _on_cell(self, opened: str, line: int, depth: int) -> Iterator[Block]:
        """Close the open cell, whose end tag is optional, and open one if `opened` names its tag."""
        if self._cells is None and opened:
            yield from self._finish()
            self._cells, self._has_data = [], False
            self._next = Block(ROW, "", line, depth)
        if self._cells is not None and self._cell_tag:
            self._cells.append(" ".join(self._take_text().split()))
        self._cell_tag = opened
        self._has_data |= opened == "td"

    def _begun_by(self, name: str, opens: bool, line: int, depth: int) -> Block:
        """Return the empty block that follows a tag of `_STRUCTURE`."""
        if name == "table":
            self._head = ""
        elif name in ("ul", "ol", "dl") and opens:
            self._lists.append(0 if name == "ol" else None)
        elif name in ("ul", "ol", "dl") and self._lists:
            self._lists.pop()
        elif name in _HEADINGS and opens:
            return Block(HEADING, "", line, int(name[1]))
        elif name == "pre" and opens:
            return Block(CODE, "", line, depth)
        nesting = min(len(self._lists), _DEEPEST)
        if name in ("li", "dt") and opens:
            return Block(ITEM, "", line, depth + max(nesting, 1), self._next_marker())
        return Block(TEXT, "", line, depth + nesting)

    def _next_marker(self) -> str:
        if not self._lists or self._lists[-1] is None:
            return "-"
        self._lists[-1] += 1
        return f"{self._lists[-1]}."

    def _finish(self) -> Iterator[Block]:
        """Yield the block that was being read, unless it is empty."""
        if self._cells is not None:
            yield from self._finish_row(self._cells)
        elif (text := self._take_text()).strip():
            is_code = self._next.kind == CODE
            yield self._next._replace(text=fenced(text.strip("\n")) if is_code else text)

    def _finish_row(self, cells: list[str]) -> Iterator[Block]:
        last = " ".join(self._take_text().split())
        if last:
            cells.append(last)
        self._cells, self._cell_tag = None, ""
        if not (self._head or self._has_data):
            self._head = table_head(cells)
            yield self._next._replace(kind=HEAD, text=table_row(cells))
        elif any(cells):
            head = self._head or table_head([""] * len(cells))
            yield self._next._replace(text=table_row(cells), marker=head)

    def _take_text(self) -> str:
        text, self._text = "".join(self._text), []
        return html.unescape(text)
