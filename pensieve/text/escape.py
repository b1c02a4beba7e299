"""Escaping note text, so that it is never taken for markup or terminal commands."""

import re

# C0 and C1 controls but tab and newline, bidirectional overrides, and halves of surrogate pairs.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# The tags that agents' clients put around a hook's text, or around their own words to the model.
_CLIENT_TAG = r"(?i)\s*/?\s*(?:system|system[-_]reminder|hook[-_](?:context|prompt))(?![\w.:-])"
_CLOSING_TAG = r"\s*/\s*([a-z]+(?:[-_][a-z]+)+)\s*>"


def printable(text: str) -> str:
    """Replace control characters and others that could affect a terminal with U+FFFD."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, "\ufffd", text.replace("\r\n", "\n"))


def encodable(text: str) -> str:
    """Replace the halves of surrogate pairs, which a command line or JSON may bring, with "?"."""
    return text.encode("utf-8", "replace").decode()


def for_a_model(text: str) -> str:
    """Return printable text that can neither open nor close a tag of the agent's client.

    Such a tag gets square brackets, so the length stays. Besides the known ones, that is any
    closing tag with a name like theirs that the text has not opened.
    """

    def defused(tag: re.Match[str]) -> str:
        closing = re.match(_CLOSING_TAG, tag[0][1:])
        is_stray = closing and f"<{closing[1]}" not in tag.string[: tag.start()]
        if is_stray or re.match(_CLIENT_TAG, tag[1]):
            return f"[{tag[1]}{']' if tag[2] else ''}"
        return tag[0]

    return re.sub(r"<([^<>]*)(>?)", defused, printable(text))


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
