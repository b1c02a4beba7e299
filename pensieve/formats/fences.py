"""Finding fenced code in markdown, line by line. The prompt hook uses it, so it loads no parser."""

import re
from collections.abc import Iterable, Iterator

MARKS = ("```", "~~~")
# A fence may follow the marker of a quote or a list item.
_FENCE = r"[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+|~{3,}+)(.*)"
_WRAPPER = r"(?i)\s*+(`{3,}+|~{3,}+) *+(?:markdown|md|mdx)[ \t]*+(?:\r\n?|\n)"


def wrapper(text: str) -> str:
    """Return the opening line of a `markdown` fence that holds the whole text, or "".

    A chat's answer is often saved so, with code blocks inside that use the same fence.
    """
    opening = re.match(_WRAPPER, text) if text.lstrip().startswith(MARKS) else None
    if opening is None:
        return ""
    *inside, last = text[opening.end() :].rstrip().splitlines() or [""]
    return opening[0] if last.strip() == opening[1] and not left_open(inside) else ""


def after(line: str, fence: str) -> str:
    """Return the fence that is open after `line`, given the one open before it. "" is none."""
    match = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
    if match is None:
        return fence
    marks, rest = match.groups()
    if fence:
        return "" if marks.startswith(fence) and not rest.strip() else fence
    is_a_code_span = marks[0] == "`" and "`" in rest
    return "" if is_a_code_span else marks


def opens_code(text: str) -> bool:
    """Whether the first line of the text opens a code block."""
    return bool(after(text.partition("\n")[0], ""))


def left_open(lines: Iterable[str], fence: str = "") -> str:
    """Return the fence that is open after the lines, given the one open before them."""
    for line in lines:
        fence = after(line, fence)
    return fence


def in_code(lines: Iterable[str]) -> Iterator[bool]:
    """Yield for each line whether it is a fence or stands between two."""
    fence = ""
    for line in lines:
        before, fence = fence, after(line, fence)
        yield bool(before or fence)


def split(text: str) -> list[tuple[str, str]]:
    """Return pairs of prose and the code that follows it, without the fences.

    The last pair has no code, unless a block is never closed.
    """
    pairs: list[tuple[list[str], list[str]]] = [([], [])]
    fence = ""
    for line in text.split("\n"):
        before, fence = fence, after(line, fence)
        prose, code = pairs[-1]
        if before and fence:
            code.append(line)
        elif before:
            pairs.append(([], []))
        elif not fence:
            prose.append(line)
    return [("\n".join(prose), "\n".join(code)) for prose, code in pairs]


def without_code(text: str) -> str:
    """Return the text with a blank line in place of each code block."""
    return "\n\n".join(prose for prose, _ in split(text))
