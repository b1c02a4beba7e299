"""What an agent's edit changes: a file's lines, counted from 1, and the passages about them."""

import re
from collections.abc import Iterator, Sequence

from pensieve.bank import files
from pensieve.bank.note import Note
from pensieve.code.citing import Citing
from pensieve.code.lookup import code_of
from pensieve.code.parsed import Definition
from pensieve.deps import citations
from pensieve.search.ranking import choose
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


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


def describing(view: View, path: str, replaced: Sequence[str]) -> Iterator[Hit]:
    """Yield the passages about pinned definitions in `path` that an edit touches.

    `replaced` are the texts that the edit replaces. With none, the whole file may change.
    """
    code = code_of(view)
    for note in view.pinning(path):
        for _, pin in view.content(note).pins_in_use():
            definition = citations.find(view, pin).definition if pin.file == path else None
            if definition and _is_touched(definition, code.tree.text(path), replaced):
                yield from _passages(view, note, pin.citation)


def _is_touched(definition: Definition, text: str, replaced: Sequence[str]) -> bool:
    lines = lines_holding(text, replaced)
    return not lines or any(definition.overlaps(line, line) for line in lines)


def _passages(view: View, note: Note, citation: str) -> list[Hit]:
    """Return the note's passages, or their list items, that describe the cited code."""
    citing = Citing.of(view, note)
    lines = {statement.line for statement in citing.at_stake(citation)}
    passages = (hit for hit in Hit.all_in(view, note) if hit.line in lines)
    items = [item._replace(via="pinned") for hit in passages for item in choose.items(hit)]
    return [item for item in items if citation in citing.under(item.passage)]
