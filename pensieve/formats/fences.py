"""Which lines of markdown are fenced code, for work that must keep to the lines as written."""

import re
from collections.abc import Iterable, Iterator

_FENCE = r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+|~{3,}+)(.*)"


def after(line: str, fence: str) -> str:
    """The fence that is open after `line`, given the one open before it. Empty for none."""
    match = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
    if match is None:
        return fence
    marks, rest = match.groups()
    if fence:
        return "" if marks.startswith(fence) and not rest.strip() else fence
    is_a_code_span = marks[0] == "`" and "`" in rest
    return "" if is_a_code_span else marks


def left_open(lines: Iterable[str]) -> str:
    """The fence of a code block that runs to the end of the text. Empty for none."""
    fence = ""
    for line in lines:
        fence = after(line, fence)
    return fence


def in_code(lines: Iterable[str]) -> Iterator[bool]:
    """For each line, whether it is a fence or stands between two."""
    fence = ""
    for line in lines:
        before, fence = fence, after(line, fence)
        yield bool(before or fence)
