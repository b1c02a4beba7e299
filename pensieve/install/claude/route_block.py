"""The copy of the routes in the wand's own MEMORY.md, among whatever else the wand writes there."""

from collections.abc import Sequence

from pensieve.bank import files
from pensieve.formats import conflicts
from pensieve.install.plan import block_in, with_block
from pensieve.routes import table
from pensieve.routes.table import Route

MARKERS = (table.START, table.END)


def body(raw: str, routes: Sequence[Route]) -> str:
    """Return the block's text: as many rows as Claude Code will load, and the wand's own lines."""
    own = files.normalise(raw)
    rows = [route.row() for route in routes]
    added = _added_by_hand(block_in(own, MARKERS))
    while True:
        text = "\n".join([*table.HEADER, *rows, *added])
        if not rows or table.fits(with_block(own, MARKERS, text)):
            return text
        rows.pop()


def _added_by_hand(block: str) -> list[str]:
    """Return the lines of the block that are not rows as Pensieve writes them."""
    block = conflicts.side(block)
    ours = {"", *table.HEADER, *(route.row() for route in table.parse(block))}
    return list(dict.fromkeys(line for line in block.split("\n") if line.strip() not in ours))
