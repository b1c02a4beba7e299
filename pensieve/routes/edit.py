"""Changing MEMORY.md. Callers hold the bank's write lock."""

from collections import Counter
from collections.abc import Callable

from pensieve.bank import attributes, templates
from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.errors import WorkError
from pensieve.routes import table
from pensieve.routes.store import FILE
from pensieve.routes.table import Route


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
    attributes.keep_both_sides(bank, FILE)


def drop(bank: Bank, unwanted: Callable[[Route], bool]) -> list[Route]:
    stored = bank.read(FILE)
    dropped = [route for route in table.parse(stored.raw) if unwanted(route)]
    if dropped:
        bank.write(
            FILE, stored.encode(table.without(stored.raw, {route.line for route in dropped}))
        )
    return dropped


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
