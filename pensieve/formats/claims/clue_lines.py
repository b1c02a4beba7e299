"""The line by which a slow note quotes another note: its words, and then that note's id."""

from pensieve.formats.claims.cited_text import Citation

_BEFORE_ID, _AFTER_ID = "(`", "`)"


def line_for(note_id: str, quote: str) -> str:
    first_line = quote.partition("\n")[0]
    return f"{first_line} {_BEFORE_ID}{note_id}{_AFTER_ID}"


def read(line: str) -> Citation | None:
    """Return what a line quotes, or None if it has another form."""
    words, opens, rest = line.rstrip().removeprefix("- ").rpartition(_BEFORE_ID)
    is_a_clue = opens and rest.endswith(_AFTER_ID)
    return Citation(rest.removesuffix(_AFTER_ID), words.rstrip()) if is_a_clue else None
