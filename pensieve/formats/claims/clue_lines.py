"""The line by which a slow note quotes another note: its words, and then that note's id."""

import re

from pensieve.formats.claims.cited_text import Citation

_CLUE = r"(?:- )?(.*) \(`(.+)`\)\s*"


def line_for(note_id: str, quote: str) -> str:
    first_line = quote.partition("\n")[0]
    return f"{first_line} (`{note_id}`)"


def read(line: str) -> Citation | None:
    """Return what a line quotes, or None if it has another form."""
    found = re.fullmatch(_CLUE, line)
    return Citation(found[2], found[1]) if found else None
