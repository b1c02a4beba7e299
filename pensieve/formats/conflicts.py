"""Finding git merge conflicts, and taking one side of them."""

import re
from collections.abc import Iterator

from pensieve.bank.files import split_lines
from pensieve.formats import fences

_MARKER = re.compile(r"([<|=>])\1{6}(?: .*)?\s*")


def first_line(text: str) -> int:
    """Return the line of the first merge conflict, or 0. Conflicts in code blocks are ignored."""
    if "<<<<<<<" not in text:
        return 0
    return next((number for number, (part, _) in enumerate(_parts(text), 1) if part == "marker"), 0)


def side(text: str, *, ours: bool = True) -> str:
    """Return the text with every conflict resolved to our side, or else to theirs."""
    if "<<<<<<<" not in text:
        return text
    return "".join(line for part, line in _parts(text) if part in ("", "<" if ours else "="))


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Yield each line with its part: `<` ours, `|` base, `=` theirs, "marker", or "" outside."""
    lines = split_lines(text)
    last_close = max(
        (at for at, line in enumerate(lines) if line.startswith(">>>>>>>")), default=-1
    )
    part = fence = ""
    for at, line in enumerate(lines):
        marker = match[1] if (match := _MARKER.fullmatch(line)) else ""
        if not part:
            fence = fences.after(line, fence)
        if (marker and part) or (marker == "<" and not fence and at < last_close):
            part = "" if marker == ">" else marker
            yield "marker", line
        else:
            yield part, line
