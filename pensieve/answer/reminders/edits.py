"""Finding the lines of a file that an agent's edit changes. They are counted from 1."""

import re
from collections.abc import Sequence

from pensieve.bank import files


def lines_holding(text: str, parts: Sequence[str]) -> list[int]:
    """Return the lines on which any of some texts lie."""
    lines: set[int] = set()
    for part in filter(None, map(files.normalise, parts)):
        for match in re.finditer(re.escape(part), text):
            first = text.count("\n", 0, match.start()) + 1
            lines.update(range(first, first + part.count("\n", 0, -1) + 1))
    return sorted(lines)


def lines_changing(text: str, new_text: str) -> list[int]:
    """Return the lines that a new text replaces or removes, or after which it inserts some."""
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, text.split("\n"), files.normalise(new_text).split("\n"))
    lines: list[int] = []
    for operation, start, end, _, _ in matcher.get_opcodes():
        if operation != "equal":
            lines += range(start + 1, end + 1) or [start]
    return lines
