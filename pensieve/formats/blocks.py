"""The blocks that a body is parsed into."""

from collections.abc import Sequence

from pensieve.record import Record

HEADING, TEXT, ITEM, ROW, CODE, CHUNK = "heading", "text", "item", "row", "code", "chunk"
HEAD = "head"  # A table's header. It may cite and link, but passages have it only above their rows.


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


def table_row(cells: Sequence[str]) -> str:
    escaped = (cell.replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def table_head(cells: Sequence[str]) -> str:
    """Return a table's header row, and the rule below it."""
    return f"{table_row(cells)}\n|{'---|' * len(cells)}"
