"""The passages of a stored conversation, each led by its speaker."""

import re
from collections.abc import Iterator

from pensieve.bank.note import Passage
from pensieve.formats import fences, markdown
from pensieve.formats.blocks import HEADING, TEXT, Block
from pensieve.formats.passages import pack
from pensieve.text import speakers
from pensieve.text.escape import opens_a_block

_UNDERLINE = r" {0,3}(?:-+|=+)\s*"


def passages(body: str, first_line: int) -> Iterator[Passage]:
    """Yield the passages. Each paragraph is parsed alone, so its markup reaches no other turn."""
    for lines in _paragraphs(body):
        speaker = speakers.label("\n".join(lines).lstrip()).rstrip()
        for passage in pack(list(_blocks(lines, first_line)), join=False):
            if passage.text.startswith(speaker):
                yield passage
            else:
                label = speaker + ("\n\n" if opens_a_block(passage.text) else " ")
                yield passage._replace(text=label + passage.text, added_label=label)
        first_line += len(lines)


def open_label(body: str) -> str:
    """Return the label of the speaker whose paragraph the text ends in, or "" after a blank line."""
    *_, last = _paragraphs(body)
    return speakers.label("\n".join(last).lstrip())


def _paragraphs(body: str) -> Iterator[list[str]]:
    """Yield the lines of each run that `retain` began with a speaker. Underlines are left blank."""
    lines = body.split("\n")
    paragraph: list[str] = []
    for line, is_code in zip(lines, fences.in_code(lines), strict=True):
        paragraph.append("" if not is_code and re.fullmatch(_UNDERLINE, line) else line)
        if not (line or is_code):
            yield paragraph
            paragraph = []
    yield paragraph


def _blocks(lines: list[str], first_line: int) -> Iterator[Block]:
    """Yield a paragraph's blocks, with its headings as plain text."""
    titled = "\n".join(["# Turn", *lines])  # Or its own first heading would be taken for a title.
    for block in markdown.structure(titled, first_line - 1, is_verbatim=True).blocks:
        block = block._replace(headings=())
        yield block._replace(kind=TEXT, depth=0) if block.kind == HEADING else block
