"""Merge-conflict markers."""

import re

_CONFLICT = r"(?ms)^<{7}(?: [^\r\n]*)?\r?\n(.*?)(?:^\|{7}[^\n]*\n.*?)??^={7}\r?\n(.*?)^>{7}(?: [^\r\n]*)?(?:\r?\n|\Z)"
_FENCED = r"(?ms)^(`{3,}|~{3,})[^\n]*\n.*?^\1"


def first_line(text: str) -> int:
    """The line of the first unresolved conflict, or 0. One inside a code block is taken for an example."""
    if "<<<<<<<" not in text or ">>>>>>>" not in text:
        return 0
    examples = [match.span() for match in re.finditer(_FENCED, text)]
    for match in re.finditer(r"(?m)^<{7}(?: |$)", text):
        at = match.start()
        if not any(start < at < end for start, end in examples) and "\n>>>>>>>" in text[at:]:
            return text.count("\n", 0, at) + 1
    return 0


def side(text: str, *, ours: bool = True) -> str:
    """The text as one side of its conflicts had it."""
    return re.sub(_CONFLICT, r"\1" if ours else r"\2", text)
