"""Changing MEMORY.md. Callers hold the bank's write lock."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection

from pensieve.answer.routes import table
from pensieve.answer.routes.store import FILE
from pensieve.answer.routes.table import Route
from pensieve.bank import attributes, files, templates
from pensieve.bank.folder import Bank
from pensieve.bank.state import Journal
from pensieve.bank.tombstones import Tombstones
from pensieve.errors import WorkError


class Full(WorkError):
    """Raised when the user's own lines and the pinned rows leave no room for a new row."""


def put(bank: Bank, route: Route, replaces: Callable[[Route], bool] = lambda _: False) -> None:
    """Add a row and remove those that it `replaces`. If full, evict the least used learned rows."""
    removed = Tombstones(bank)
    raw = bank.read(FILE).raw or templates.render("bank/MEMORY.md")

    def goes(old: Route) -> bool:
        is_back = old.learned and old.tombstone in removed
        return is_back or replaces(old) or old.row() == route.row()

    raw = table.without(raw, {old.line for old in table.parse(raw) if goes(old)})
    raw = table.with_learned(raw, route) if route.learned else table.with_own(raw, route)
    if not table.fits(raw):
        raw = _make_room(bank, raw, route)
    removed.lift([route.tombstone])
    bank.rewrite(FILE, raw)
    attributes.ensure_if_in_git(bank)


def drop(bank: Bank, unwanted: Callable[[Route], bool]) -> list[Route]:
    """Remove rows and return them. The removal is recorded, since a merge can bring a row back."""
    raw = bank.read(FILE).raw
    routes = list(table.parse(raw))
    dropped = [route for route in routes if unwanted(route)]
    if dropped:
        kept = {route.tombstone for route in routes if route not in dropped}
        Tombstones(bank).add({route.tombstone for route in dropped} - kept)
        bank.rewrite(FILE, table.without(raw, {route.line for route in dropped}))
    return dropped


def drop_mentions(bank: Bank, ids: Collection[str]) -> None:
    """Take these notes out of the `(also …)` part of the learned rows."""
    raw = bank.read(FILE).raw
    lines = files.split_lines(raw)
    for route in table.parse(raw):
        also = tuple(name for name in route.also if name not in ids)
        if route.learned and also != route.also:
            lines[route.line - 1] = route._replace(also=also).row() + files.line_end(raw)
    bank.rewrite(FILE, "".join(lines))


def _make_room(bank: Bank, raw: str, new: Route) -> str:
    """Remove as few learned rows as will make the text fit, the least valuable first."""
    uses = Counter(entry.get("route") for entry in Journal(bank, "questions").entries())
    spare = [old for old in table.parse(raw) if old.holds_questions and old.row() != new.row()]
    spare.sort(key=lambda route: (bool(route.confirmed), uses[route.entry], not route.slow))

    def without_first(number: int) -> str:
        return table.without(raw, {route.line for route in spare[:number]})

    needed = bisect_left(range(len(spare) + 1), True, key=lambda n: table.fits(without_first(n)))
    if needed > len(spare):
        limits = f"{table.MAX_LINES} lines and {table.MAX_CHARS:,} characters"
        raise Full(
            f"{bank.root / FILE} has no room for a route: it must stay under {limits}. Shorten it."
        )
    return without_first(needed)
