"""A markdown body as blocks under their headings: paragraphs, list items, table rows and code."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pensieve.bank.note import CHUNK_FENCE
from pensieve.formats import mdx, site_syntax
from pensieve.record import Record
from pensieve.text.escape import fenced
from pensieve.text.prose import is_only_images, prose
from pensieve.text.sentences import unwrap

HEADING, TEXT, ITEM, ROW, CODE, CHUNK = "heading", "text", "item", "row", "code", "chunk"
_DEEPEST = 100  # Levels of the parser, of which a list takes two.
_LONGEST_HEADING = 300
_NO_SETTING = site_syntax.Setting()
_HEADING_MARKS = re.compile(r"\{:? ?#[^{}]*\}|<Badge[^<>]*>")
# Rules of the parser, each with signs of which it needs one.
_SIGNS = {
    "table": ("|",),
    "fence": ("```", "~~~"),
    "blockquote": (">",),
    "html_block": ("<",),
    "reference": ("]:",),
}


class Block(Record):
    kind: str
    text: str
    line: int
    depth: int = 0  # Of a heading, its level. Of anything else, how many lists it stands in.
    marker: str = ""  # Of an item, `-` or its number. Of a row, the head of its table.
    headings: tuple[str, ...] = ()
    role: str = ""  # See bank/roles.py.
    warns: bool = False  # It stands in a callout that says so.
    source: str = ""  # Of a paragraph of several lines, those lines as they were written.


class Structure(Record):
    title: str
    blocks: list[Block]
    prose: list[tuple[int, str]]  # Each line outside code blocks, with its number.


class _OpenHeading(Record):
    level: int
    name: str
    within: frozenset[int]  # The quotes, tabs and callouts that it stands in, by their first lines.


class _Outline:
    """The headings above a block. One in a quote, tab or callout heads only the rest of that."""

    def __init__(self) -> None:
        self._open: list[_OpenHeading] = []
        self._within: frozenset[int] = frozenset()

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self._open]

    def move_to(self, within: frozenset[int]) -> None:
        if within != self._within:
            self._within = within
            self._open = [heading for heading in self._open if heading.within <= within]

    def close(self, level: int) -> None:
        """End the headings of this level or deeper, but none outside the present aside."""
        self._open = [old for old in self._open if old.level < level or old.within != self._within]

    def open(self, level: int, name: str) -> None:
        self._open.append(_OpenHeading(level, name, self._within))


def _tokens(source: str) -> list[Token]:
    """The parser tries each rule on each line, so those that cannot match are switched off."""
    idle = (rule for rule, signs in _SIGNS.items() if not any(sign in source for sign in signs))
    return _parser(tuple(idle)).parse(source)


@cache
def _parser(idle: tuple[str, ...]) -> MarkdownIt:
    # Only the blocks are wanted: inline markup stays as written, which is most of the speed.
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST})
    return parser.enable("table").disable(["inline", "text_join", *idle])


def structure(body: str, first_line: int) -> Structure:
    if mdx.is_used_in(body):
        body = mdx.as_markdown(body)
    source, settings = site_syntax.plain(body.replace("\xa0", " "))
    title = ""
    blocks: list[Block] = []
    lines: list[tuple[int, str]] = []
    tokens, outline = _tokens(source), _Outline()
    quotes = _quoted_lines(tokens)
    for block in _blocks(tokens):
        setting = settings.get(block.line, _NO_SETTING)
        quote = quotes.get(block.line)
        outline.move_to(setting.within if quote is None else setting.within | {quote})
        line, text = first_line + block.line, block.text
        if block.kind not in (CODE, CHUNK):
            lines += enumerate(text.split("\n"), line)
            text = _heading(text) if block.kind == HEADING else unwrap(text)
        if not text or (block.kind != CODE and is_only_images(text)):
            continue
        if block.kind == HEADING:
            outline.close(block.depth)
            if block.depth == 1 and not title:
                title = text
                continue
            outline.open(block.depth, text)
        headings = (*outline.names, *setting.tabs)
        written = block.text if block.kind in (TEXT, ITEM) and text != block.text else ""
        blocks.append(
            block._replace(
                text=text, line=line, headings=headings, warns=setting.warns, source=written
            )
        )
    return Structure(title, blocks, lines)


def _quoted_lines(tokens: Sequence[Token]) -> dict[int, int]:
    """For each line in a quote, the first line of the outermost one."""
    first_lines: dict[int, int] = {}
    for token in tokens:
        if token.type == "blockquote_open" and token.map and token.map[0] not in first_lines:
            first_lines |= dict.fromkeys(range(*token.map), token.map[0])
    return first_lines


def _heading(text: str) -> str:
    """Without its anchor, its badge or the target of its link."""
    text = _HEADING_MARKS.sub("", text[: _LONGEST_HEADING * 3])
    return unwrap(text if "://" in text and "](" not in text else prose(text))[:_LONGEST_HEADING]


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    """Each block, with its line counted from 0."""
    depth = 0
    marker = ""  # Of a list item whose first block is still to come.
    cells: list[str] = []
    table_head = ""
    row_line = 0
    for at, token in enumerate(tokens):
        line = token.map[0] if token.map else 0
        match token.type:
            case "list_item_open":
                depth, marker = depth + 1, f"{token.info}." if token.info else "-"
            case "list_item_close":
                depth, marker = depth - 1, ""
            case "fence" if token.info == CHUNK_FENCE:
                yield Block(CHUNK, token.content.rstrip(), line)
            case "fence" | "code_block" if token.content.strip():
                language = re.sub(r"[^\w+-].*", "", token.info.strip())
                yield Block(CODE, fenced(token.content, language), line, depth)
            case "html_block":
                yield from _html(token.content, line, depth)
            case "tr_open":
                cells, row_line = [], line
            case "thead_close":
                table_head = f"{_row(cells)}\n|{'---|' * len(cells)}"
            case "tr_close" if tokens[at + 1].type != "thead_close":
                yield Block(ROW, _row(cells), row_line, depth, table_head)
            case "inline" if tokens[at - 1].type in ("td_open", "th_open"):
                cells.append(token.content)
            case "inline" if tokens[at - 1].type == "heading_open":
                yield Block(HEADING, token.content, line, int(tokens[at - 1].tag[1]))
            case "inline":
                yield Block(ITEM if marker else TEXT, token.content, line, depth, marker)
                marker = ""


def _row(cells: Sequence[str]) -> str:
    escaped = (cell.replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def _html(source: str, line: int, depth: int) -> Iterator[Block]:
    """What a browser would show of it."""
    if re.match(r"\s*<(?:script|style)\b", source, re.IGNORECASE):
        return
    source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), source)
    text = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", source))
    if heading := re.match(r"\s*<h([1-6])\b", source):
        first, _, text = text.strip().partition("\n")
        yield Block(HEADING, first, line, int(heading[1]))
    yield Block(TEXT, text, line, depth)
