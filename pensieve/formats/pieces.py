"""Cutting a passage into blocks, and into the sentences that a reader judges one at a time."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from textwrap import dedent

from pensieve.formats import fences
from pensieve.text import sentences as prose

ITEM = r"[-*+]\s|\d+[.)]\s|(?=\|)"  # The marker of a list item, or the place before a table row.
_RULE = r" *\|(?=.*---)[-:| ]+$"  # A row may have a lone dash in each cell.
_BLOCK_START = rf"(?m)^(?!{_RULE})[ \t]*(?:$|{ITEM})"


def blocks(text: str) -> Iterator[str]:
    """Yield a passage's paragraphs, list items, table rows and fenced code.

    A list item has no marker. A table's header and the rule below it are one block.
    """
    lines = text.split("\n")
    for is_code, run in groupby(zip(fences.in_code(lines), lines, strict=True), itemgetter(0)):
        part = "\n".join(line for _, line in run)
        if is_code:
            yield dedent(part)
        else:
            yield from filter(None, map(str.strip, re.split(_BLOCK_START, part)))


def sentences(block: str) -> list[str]:
    """Return a block's sentences, each on one line. A table row or code stays whole, as it is."""
    return prose.split(prose.unwrap(block)) if is_prose(block) else [block]


def all_sentences(text: str) -> list[str]:
    """Return the `sentences` of all a passage's blocks."""
    return [sentence for block in blocks(text) for sentence in sentences(block)]


def unfenced(block: str) -> str:
    """Return a block without its fences, if it is code."""
    return fences.split(block)[0][1].strip() if fences.opens_code(block) else block


def is_prose(block: str) -> bool:
    return not (block.startswith("|") or fences.opens_code(block))


def is_a_header(block: str) -> bool:
    """Whether a block is a table's header."""
    return block.startswith("|") and re.match(_RULE, block.partition("\n")[2]) is not None
