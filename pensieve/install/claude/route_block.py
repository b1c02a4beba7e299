"""The copy of the routes in the wand's own MEMORY.md, among whatever else the wand writes there."""

from collections.abc import Sequence

from pensieve.bank import files
from pensieve.formats import conflicts
from pensieve.install.plan import block_in, with_block
from pensieve.routes import table
from pensieve.routes.table import Route

MARKERS = (table.START, table.END)


def body(raw: str, routes: Sequence[Route]) -> str:
    """As many rows as Claude Code will load, and any line that the wand put among them."""
    own = files.normalise(raw)
    rows = [route.row() for route in routes]
    added = _added_by_hand(block_in(own, MARKERS))
    while True:
        text = "\n".join([*table.HEADER, *rows, *added])
        if not rows or table.fits(with_block(own, MARKERS, text)):
            return text
        rows.pop()


def healed(raw: str, routes: Sequence[Route]) -> str:
    """One block again, after a union merge has doubled a marker or the whole of it.

    Between the first marker and the last, what lies outside any pair moves below the block,
    unless it is a copy of a route.
    """
    lines = files.split_lines(raw)
    marked = [at for at, line in enumerate(lines) if line.strip() in MARKERS]
    if len(marked) <= len(MARKERS):
        return raw
    first, last = marked[0], marked[-1]
    if (lines[first].strip(), lines[last].strip()) != MARKERS:
        return raw
    paired = table.learned_lines(lines)
    copies = {"", *table.HEADER, *(route.row() for route in routes)}
    inside, outside = [], []
    for at in range(first + 1, last):
        if at in paired:
            inside.append(lines[at])
        elif at not in marked and lines[at].strip() not in copies:
            outside.append(lines[at])
    end = table.END + files.line_end(raw)
    return "".join([*lines[: first + 1], *inside, end, *outside, *lines[last + 1 :]])


def _added_by_hand(block: str) -> list[str]:
    """The lines of the block that are not in the form in which Pensieve writes a row."""
    block = conflicts.side(block)
    ours = {"", *table.HEADER, *(route.row() for route in table.parse(block))}
    return list(dict.fromkeys(line for line in block.split("\n") if line.strip() not in ours))
