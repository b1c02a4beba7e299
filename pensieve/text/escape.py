"""Escaping note text, so that it is never taken for markup or terminal commands."""

import re

# C0 and C1 controls but tab and newline, bidirectional overrides, and halves of surrogate pairs.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Replace control characters and others that could affect a terminal with U+FFFD."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def inert(text: str) -> str:
    """Return the text as one line, escaped so it cannot pass for a Pensieve marker or footnote."""
    return re.sub(r"<(?=\\*!--)|\[(?=\\*\^)", r"\g<0>\\", one_line(text))


def from_inert(text: str) -> str:
    return re.sub(r"(?<=<)\\(?=\\*!--)|(?<=\[)\\(?=\\*\^)", "", text) if "\\" in text else text


def cell(text: str) -> str:
    """Escape text for one cell of a markdown table."""
    return inert(text).replace("|", "\\|")


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(map(cell, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def fenced(code: str, info: str = "") -> str:
    """Wrap code in a fence that is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}{info}\n{code.rstrip()}\n{fence}"


def opens_a_block(text: str) -> bool:
    """Whether the text starts with code, a table or a list, and so must begin its own line."""
    return re.match(r"```|\||- |\d+\. ", text) is not None


def bullet(text: str, marker: str = "-") -> str:
    """Format text as a list item. Later lines are indented, so a code block stays inside it."""
    return f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), text)
