"""Changing MEMORY.md. Callers hold the bank's write lock."""

import re
from collections import Counter
from collections.abc import Callable

from pensieve.bank import files, templates
from pensieve.bank.folder import Bank, git_root
from pensieve.bank.journal import Journal
from pensieve.bank.note import Note
from pensieve.errors import WorkError
from pensieve.routes import table
from pensieve.routes.store import FILE
from pensieve.routes.table import Route
from pensieve.search.view import View
from pensieve.text import sentences

_QUOTE_CHARS = 110
_UNION_MERGE = f"{FILE} merge=union"


class Full(WorkError):
    """The user's own lines leave no room for a row."""


def put(bank: Bank, route: Route, replaces: Callable[[Route], bool] = lambda _: False) -> None:
    """Add a row in place of those that it `replaces`. The least used learned rows make room for it."""
    stored = bank.read(FILE)
    raw = stored.raw or templates.render("bank/MEMORY.md")
    raw = table.without(
        raw, {old.line for old in table.parse(raw) if replaces(old) or old.row() == route.row()}
    )
    raw = table.with_learned(raw, route) if route.learned else table.with_own(raw, route)
    if not table.fits(raw):
        raw = _make_room(bank, raw, route)
    if raw != stored.raw:
        bank.write(FILE, stored.encode(raw))
    if git_root(bank.root):
        merge_by_union(bank)


def one_liner(view: View, note: Note, preferred: str = "") -> str:
    """A short quote from the note."""
    undated = re.sub(
        r" \((?:since )?\d{4}-[^()]*\)$", "", preferred
    )  # A fact is shown with its date.
    quote = next((text for text in (undated, note.lead) if view.content(note).says(text)), "")
    return sentences.shorten(sentences.split(quote)[0], _QUOTE_CHARS) if quote else note.title


def drop(bank: Bank, unwanted: Callable[[Route], bool]) -> list[Route]:
    stored = bank.read(FILE)
    dropped = [route for route in table.parse(stored.raw) if unwanted(route)]
    if dropped:
        bank.write(
            FILE, stored.encode(table.without(stored.raw, {route.line for route in dropped}))
        )
    return dropped


def merge_by_union(bank: Bank) -> bool:
    """Have git keep the rows of both branches in a merge. Says whether that had to be set."""
    stored = bank.read(".gitattributes")
    if FILE in stored.raw:
        return False
    end = files.line_end(stored.raw)
    gap = end * bool(stored.raw and not stored.raw.endswith(end))
    bank.write(".gitattributes", stored.encode(stored.raw + gap + _UNION_MERGE + end))
    return True


def _make_room(bank: Bank, raw: str, new: Route) -> str:
    uses = Counter(entry.get("route") for entry in Journal(bank, "questions").entries())
    while not table.fits(raw):
        spare = [route for route in table.parse(raw) if route.learned and route.row() != new.row()]
        if not spare:
            limits = f"{table.MAX_LINES} lines and {table.MAX_CHARS:,} characters"
            raise Full(
                f"{bank.root / FILE} has no room for a route: it must stay under {limits}. Shorten it."
            )
        raw = table.without(
            raw, {min(spare, key=lambda route: (uses[route.entry], not route.slow)).line}
        )
    return raw
