"""Parsing a markdown body into blocks: headings, paragraphs, list items, table rows and code."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pensieve.bank.note import CHUNK_FENCE
from pensieve.formats import mdx, site_syntax
from pensieve.formats.blocks import (
    CHUNK,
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
from pensieve.formats.html_blocks import HtmlReader
from pensieve.formats.site_syntax import NOT_PROSE, TABS, WARNINGS
from pensieve.record import Record
from pensieve.text.escape import fenced
from pensieve.text.prose import is_only_images, prose
from pensieve.text.sentences import unwrap

_LONGEST_HEADING = 300
_HEADING_MARKS = re.compile(rf"{site_syntax.HEADING_ID.pattern}|<Badge[^<>]*>")
_CODE_SPAN_OR_COMMENT = r"(?s)(?<!`)(`++)[^`]{1,1000}+\1|(?P<comment><!--(?:(?!<!--).)*?-->)"
_COLOUR_CODE = r"\x1b\[[\d;]*+[mK]"  # In pasted terminal output, where it would fuse with a word.
# Parser rules, each with strings of which the text must hold one for the rule to match. The rule
# for fences is not among them, since `note_apps` makes fences of Logseq's `#+BEGIN_SRC`.
_SIGNS = site_syntax.SIGNS | {
    "table": ("|",),
    "blockquote": (">",),
    "html_block": ("<",),
    "reference": ("]:",),
}


class Structure(Record):
    """A parsed body."""

    title: str
    blocks: list[Block]
    prose: list[tuple[int, str]]  # Each line outside code blocks, with its number.
    definitions: dict[str, str]  # The target of each `[label]: target`, by its label in upper case.


class _Container:
    """The whole body, or a quote or box in it. A heading lasts no longer than its container."""

    def __init__(self, kind: str = "", title: str = "", outer: "_Container | None" = None) -> None:
        self._own: dict[int, str] = {}  # The headings open in this container, by level.
        self._above: tuple[str, ...] = (*outer._above, *outer._own.values()) if outer else ()
        self._tabs: tuple[str, ...] = outer._tabs if outer else ()
        if title and kind in TABS:
            self._tabs += (title,)
        self.path = (*self._above, *self._tabs)
        self.is_hidden: bool = kind in NOT_PROSE or bool(outer and outer.is_hidden)
        self.warns: bool = kind in WARNINGS or bool(outer and outer.warns)

    def start_section(self, level: int, heading: str) -> None:
        """End the sections of this level and below, and open one unless `heading` is empty."""
        self._own = {at: name for at, name in self._own.items() if at < level}
        if heading:
            self._own[level] = heading
        self.path = (*self._above, *self._own.values(), *self._tabs)


def _tokens(source: str, found: dict[str, Any], *, is_verbatim: bool) -> list[Token]:
    """Parse the text. Rules that cannot match are switched off, as each is tried on every line."""
    unused = [site_syntax.NOTE_APPS] if is_verbatim else []
    for rule, signs in _SIGNS.items():
        if not any(sign in source for sign in signs):
            unused.append(rule)
    return _parser(tuple(unused)).parse(source, found)


@cache
def _parser(unused: tuple[str, ...]) -> MarkdownIt:
    # Only the blocks are wanted: inline markup stays as written, which is most of the speed.
    return site_syntax.parser().disable(["inline", "text_join", *unused])


def structure(body: str, first_line: int, *, is_verbatim: bool = False) -> Structure:
    """Parse a body that starts at line `first_line` of its file.

    A verbatim one, such as a fact, was not written in a note app, so its `%%` hides nothing.
    """
    if "\x1b" in body:
        body = re.sub(_COLOUR_CODE, "", body)
    if mdx.is_used_in(body):
        body = mdx.as_markdown(body)
    title = ""
    blocks: list[Block] = []
    lines: list[tuple[int, str]] = []
    containers = [_Container()]
    found: dict[str, Any] = {"references": {}}
    tokens = _tokens(body.replace("\xa0", " "), found, is_verbatim=is_verbatim)
    for block in _blocks(tokens, containers):
        container = containers[-1]
        if container.is_hidden:
            continue
        has_a_comment = "<!--" in block.text or "<!--" in block.marker
        if has_a_comment and not is_verbatim and block.kind not in (CODE, CHUNK):
            block = _without_comments(block)
        line, written = first_line + block.line, block.text
        text = written
        if block.kind not in (CODE, CHUNK):
            lines += enumerate(written.split("\n"), line)
            text = _heading(written) if block.kind == HEADING else unwrap(written)
        if not text or block.kind == HEAD or (block.kind != CODE and is_only_images(text)):
            continue
        if block.kind == HEADING:
            is_the_title = block.depth == 1 and not title
            container.start_section(block.depth, "" if is_the_title else text)
            if is_the_title:
                title = text
                continue
        source = written if block.kind in (TEXT, ITEM) and text != written else ""
        blocks.append(
            block._replace(
                text=text, line=line, headings=container.path, warns=container.warns, source=source
            )
        )
    definitions = {label: link["href"] for label, link in found["references"].items()}
    return Structure(title, blocks, lines, definitions)


def _without_comments(block: Block) -> Block:
    """Remove the HTML comments in a block, and in the header above a row, but not their line breaks."""

    def shown(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n") if match["comment"] else match[0]

    text, marker = (re.sub(_CODE_SPAN_OR_COMMENT, shown, one) for one in (block.text, block.marker))
    return block._replace(text=text, marker=marker)


def _heading(text: str) -> str:
    """Return a heading's text without its anchor, its badge or the target of its link."""
    text = _HEADING_MARKS.sub("", text[: _LONGEST_HEADING * 3])
    return unwrap(text if "://" in text and "](" not in text else prose(text))[:_LONGEST_HEADING]


def _blocks(tokens: Sequence[Token], containers: list[_Container]) -> Iterator[Block]:
    """Yield each block, with its line counted from 0, keeping its container on top of `containers`."""
    depth = 0
    marker = ""  # Of a list item whose first block is still to come.
    cells: list[str] = []
    head = ""  # Of the open table.
    row_line = 0
    html = HtmlReader()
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
                yield from html.read(token.content, line, depth)
            case "tr_open":
                cells, row_line = [], line
            case "thead_close":
                head = table_head(cells)
                yield Block(HEAD, table_row(cells), row_line)
            case "tr_close" if tokens[at + 1].type != "thead_close":
                yield Block(ROW, table_row(cells), row_line, depth, head)
            case _ if token.tag in ("div", "blockquote") and token.nesting < 0:
                containers.pop()
            case _ if token.tag in ("div", "blockquote"):
                box = site_syntax.box_of(token) or site_syntax.Box("quote")
                containers.append(_Container(box.kind, box.title, containers[-1]))
                if box.title and box.kind not in TABS:
                    yield from _box_title(box, line, depth, tokens[at : at + 3])


def _box_title(
    box: site_syntax.Box, line: int, depth: int, tokens: Sequence[Token]
) -> Iterator[Block]:
    """Yield a box's title as a paragraph, or make it the start of the box's first one.

    `tokens` are the first three of the box. The title of a quote always stands alone. Any other
    joins a paragraph on the very next line, or further down if the paragraph needs it as a label.
    """
    opener, first, *rest = tokens
    title = f"**{box.title}**"
    gap = first.map[0] - line if first.type == "paragraph_open" and first.map else 0
    if gap and (gap == 1 or box.kind in site_syntax.LABELS) and opener.tag != "blockquote":
        rest[0].content, rest[0].map = title + "\n" * gap + rest[0].content, opener.map
    else:
        yield Block(TEXT, title, line, depth)
