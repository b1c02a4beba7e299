"""A shortcut for the parser: one rule that reads a run of plain paragraphs, headings, items and code.

Most of a doc is such blocks, and markdown-it tries a dozen rules on each of their lines. This rule
takes only what no other rule could claim, and leaves the rest to them, so it changes no result.
"""

import re

from markdown_it.rules_block import StateBlock

from pensieve.bank.note import CHUNK_FENCE
from pensieve.formats.blocks import HEADING, ITEM, TEXT, Block, code_block

RULE = TOKEN = "plain_blocks"

# Text that starts so opens no other kind of block: a letter, code, bold, a link or an image.
_PLAIN_LINE = r"(?:[^\W\d_]|[\"'“]|`(?!``)|\*\*?[^\W_]|!?\[[^\[\]\\\n]*+\]\().*+"
_ITEM_START = r"(?:[-*]|[0-9]\.) [^\s|][^|\n]*+\n"  # With a bar, it could be a table's header.
_PARAGRAPH = (
    rf"(?P<text>{_PLAIN_LINE}(?:\n{_PLAIN_LINE})*+)"
    r"(?:\n?\Z|\n(?=\n|```\w*\n|#{1,6} |[-*] \S))\n*+"
)
_HEADING = r"(?P<level>#{1,6}+) ++(?P<heading>[^|\n]++)(?<![#\s])\n++"
_CODE = (
    rf"```(?!{CHUNK_FENCE})(?P<language>[\w+-]*+)\n"
    r"(?P<code>(?:(?! {0,3}```).*+\n)*+)```(?:\n++|\Z)"
)
# An item of one paragraph, with nothing nested below it.
_ITEM = (
    rf"(?:[-*]|(?P<number>[0-9]\.)) (?P<item>{_PLAIN_LINE}(?:\n  (?(number) ){_PLAIN_LINE})*+)"
    rf"(?:\n*+\Z|\n++(?={_ITEM_START})|\n\n++(?=[^\s\d*+-]))"
)
_BLOCK = re.compile(f"{_PARAGRAPH}|{_HEADING}|{_CODE}|{_ITEM}")


def read(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The block rule. It pushes one token, which holds the blocks."""
    if state.level:
        return False
    blocks = []
    line, position = start, state.bMarks[start]
    while match := _BLOCK.match(state.src, position):
        if match["text"]:
            blocks.append(Block(TEXT, match["text"].rstrip(" \t"), line))
        elif match["item"]:
            marker = match["number"] or "-"
            text = match["item"].replace("\n" + " " * (len(marker) + 1), "\n")
            blocks.append(Block(ITEM, text.rstrip(" \t"), line, 1, marker))
        elif match["level"]:
            blocks.append(Block(HEADING, match["heading"].lstrip("\t "), line, len(match["level"])))
        elif match["code"].strip():
            blocks.append(code_block(match["code"], match["language"], line, 0))
        line += state.src.count("\n", position, match.end())
        position = match.end()
    if position == state.bMarks[start]:
        return False
    state.push(TOKEN, "", 0).meta["blocks"] = blocks
    state.line = end if position == len(state.src) else line
    return True
