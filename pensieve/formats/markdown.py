"""Parsing a markdown body into blocks: headings, paragraphs, list items, table rows and code."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pensieve.bank.note import CHUNK_FENCE
from pensieve.formats import fences, mdx, site_syntax
from pensieve.formats.site_syntax import NOT_PROSE, TABS, WARNINGS
from pensieve.record import Record
from pensieve.text.escape import fenced
from pensieve.text.prose import is_only_images, prose
from pensieve.text.sentences import unwrap

HEADING, TEXT, ITEM, ROW, CODE, CHUNK = "heading", "text", "item", "row", "code", "chunk"
_LONGEST_HEADING = 300
_HEADING_MARKS = re.compile(rf"{site_syntax.HEADING_ID.pattern}|<Badge[^<>]*>")
# Parser rules, each with strings of which the text must hold one for the rule to match.
_SIGNS = site_syntax.SIGNS | {
    "table": ("|",),
    "fence": fences.MARKS,
    "blockquote": (">",),
    "html_block": ("<",),
    "reference": ("]:",),
}


class Block(Record):
    """A heading, paragraph, list item, table row or piece of code."""

    kind: str
    text: str
    line: int
    depth: int = 0  # A heading's level. For any other block, the number of lists around it.
    marker: str = ""  # An item's `-` or number. For a row, the header of its table.
    headings: tuple[str, ...] = ()
    role: str = ""  # See roles.py.
    warns: bool = False  # Whether it is inside a warning callout.
    source: str = ""  # The original lines of a paragraph that was unwrapped.


class Structure(Record):
    """A parsed body."""

    title: str
    blocks: list[Block]
    prose: list[tuple[int, str]]  # Each line outside code blocks, with its number.


class _Scope:
    """The whole body, or a quote or box in it. A heading lasts no longer than its scope."""

    def __init__(self, kind: str = "", title: str = "", outer: "_Scope | None" = None) -> None:
        self.headings: dict[int, str] = {}  # Those open in this scope, by level.
        self.outer_headings: tuple[str, ...] = outer.path() if outer else ()
        self.kinds: frozenset[str] = outer.kinds | {kind} if outer else frozenset()
        self.tabs: tuple[str, ...] = outer.tabs if outer else ()
        if title and kind in TABS:
            self.tabs += (title,)

    def path(self) -> tuple[str, ...]:
        return (*self.outer_headings, *self.headings.values())


def _tokens(source: str) -> list[Token]:
    """Parse the text. Rules that cannot match are switched off, as each is tried on every line."""
    unused = []
    for rule, signs in _SIGNS.items():
        if not any(sign in source for sign in signs):
            unused.append(rule)
    return _parser(tuple(unused)).parse(source)


@cache
def _parser(unused: tuple[str, ...]) -> MarkdownIt:
    # Only the blocks are wanted: inline markup stays as written, which is most of the speed.
    return site_syntax.parser().disable(["inline", "text_join", *unused])


def structure(body: str, first_line: int) -> Structure:
    """Parse a body that starts at line `first_line` of its file."""
    if mdx.is_used_in(body):
        body = mdx.as_markdown(body)
    title = ""
    blocks: list[Block] = []
    lines: list[tuple[int, str]] = []
    scopes = [_Scope()]
    for block in _blocks(_tokens(body.replace("\xa0", " ")), scopes):
        scope = scopes[-1]
        if scope.kinds & NOT_PROSE:
            continue
        line, text = first_line + block.line, block.text
        if block.kind not in (CODE, CHUNK):
            lines += enumerate(text.split("\n"), line)
            text = _heading(text) if block.kind == HEADING else unwrap(text)
        if not text or (block.kind != CODE and is_only_images(text)):
            continue
        if block.kind == HEADING:
            scope.headings = {at: name for at, name in scope.headings.items() if at < block.depth}
            if block.depth == 1 and not title:
                title = text
                continue
            scope.headings[block.depth] = text
        path = (*scope.path(), *scope.tabs)
        warns = bool(scope.kinds & WARNINGS)
        source = block.text if block.kind in (TEXT, ITEM) and text != block.text else ""
        block = block._replace(text=text, line=line, headings=path, warns=warns, source=source)
        blocks.append(block)
    return Structure(title, blocks, lines)


def _heading(text: str) -> str:
    """Return a heading's text without its anchor, its badge or the target of its link."""
    text = _HEADING_MARKS.sub("", text[: _LONGEST_HEADING * 3])
    return unwrap(text if "://" in text and "](" not in text else prose(text))[:_LONGEST_HEADING]


def _blocks(tokens: Sequence[Token], scopes: list[_Scope]) -> Iterator[Block]:
    """Yield each block, with its line counted from 0, keeping its scope on top of `scopes`."""
    depth = 0
    marker = ""  # Of a list item whose first block is still to come.
    cells: list[str] = []
    table_head = ""
    row_line = 0
    for at, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        match token.type:
            case "inline" if tokens[at - 1].type in ("td_open", "th_open"):
                cells.append(token.content)
            case "inline" if tokens[at - 1].type == "heading_open":
                yield Block(HEADING, token.content, line, int(tokens[at - 1].tag[1]))
            case "inline":
                yield Block(ITEM if marker else TEXT, token.content, line, depth, marker)
                marker = ""
            case "list_item_open":
                depth, marker = depth + 1, f"{token.info}." if token.info else "-"
            case "list_item_close":
                depth, marker = depth - 1, ""
            case "fence" if token.info == CHUNK_FENCE:
                yield Block(CHUNK, token.content.rstrip(), line)
            case "fence" if (box := site_syntax.box_of(token)) and box.kind in NOT_PROSE:
                pass
            case "fence" | "code_block" if token.content.strip():
                language = re.sub(r"[^\w+-].*", "", token.info.strip())
                yield Block(CODE, fenced(token.content, language), line, depth)
            case "html_block":
                yield from _html(token.content, line, depth)
            case "tr_open":
                cells, row_line = [], line
            case "thead_close":
                table_head = f"{table_row(cells)}\n|{'---|' * len(cells)}"
            case "tr_close" if tokens[at + 1].type != "thead_close":
                yield Block(ROW, table_row(cells), row_line, depth, table_head)
            case _ if token.tag in ("div", "blockquote") and token.nesting < 0:
                scopes.pop()
            case _ if token.tag in ("div", "blockquote"):
                box = site_syntax.box_of(token) or site_syntax.Box("quote")
                scopes.append(_Scope(box.kind, box.title, scopes[-1]))
                if box.title and box.kind not in TABS:
                    yield from _box_title(f"**{box.title}**", line, depth, tokens[at : at + 3])


def _box_title(title: str, line: int, depth: int, tokens: Sequence[Token]) -> Iterator[Block]:
    """Yield a box's title as a paragraph, or make it the start of one on the very next line.

    `tokens` are the first three of the box. The title of a quote always stands alone.
    """
    opener, first, *rest = tokens
    is_adjacent = first.type == "paragraph_open" and first.map and first.map[0] == line + 1
    if is_adjacent and opener.tag != "blockquote":
        rest[0].content, rest[0].map = f"{title}\n{rest[0].content}", opener.map
    else:
        yield Block(TEXT, title, line, depth)


def table_row(cells: Sequence[str]) -> str:
    escaped = (cell.replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def _html(source: str, line: int, depth: int) -> Iterator[Block]:
    """Yield the text that a browser would show of an HTML block."""
    if re.match(r"\s*<(?:script|style)\b", source, re.IGNORECASE):
        return
    source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), source)
    lines = source.split("\n")
    source = "\n".join("" if site_syntax.is_markup(row.strip()) else row for row in lines)
    text = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", source))
    if heading := re.match(r"\s*<h([1-6])\b", source):
        first, _, text = text.strip().partition("\n")
        yield Block(HEADING, first, line, int(heading[1]))
    yield Block(TEXT, text, line, depth)
