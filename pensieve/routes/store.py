"""The routes of a bank: where they are kept, and which of them may be served."""

from collections.abc import Iterator
from typing import NamedTuple

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED, WAND_MEMORY, Bank
from pensieve.bank.note import Note
from pensieve.routes import table
from pensieve.routes.table import Route
from pensieve.search.view import View

FILE = "MEMORY.md"
AGENT_FILE = f"{INCLUDED}{WAND_MEMORY}/MEMORY.md"
LIVE, GONE, RETIRED, REWORDED = "live", "gone", "retired", "reworded"


class Standing(NamedTuple):
    route: Route
    state: str
    note: Note | None


def load(bank: Bank) -> list[Route]:
    """The rows of MEMORY.md, then those that the wand agent wrote in its own memory."""
    found: dict[str, Route] = {}
    for name in (FILE, AGENT_FILE):
        try:
            routes = table.parse(bank.read(name).text)
        except Unreadable as error:
            bank.warn(f"Routes left out: {error}")
            continue
        for route in routes:
            if name == FILE or not route.learned:  # The marked rows there are copies of ours.
                found.setdefault(route.row(), route._replace(file=name))
    return list(found.values())


def standing(view: View, route: Route) -> Standing:
    note = view.find(route.entry)
    if note is None:
        retired = view.under(view.scope, retired=True).find(route.entry)
        return Standing(route, RETIRED if retired else GONE, None)
    quoted = route.learned and not route.slow and route.one_liner != note.title
    if quoted and not view.content(note).says(route.one_liner.removesuffix("…")):
        return Standing(route, REWORDED, note)
    also = tuple(other.id for name in route.also if (other := view.find(name)))
    return Standing(route._replace(entry=note.id, also=also), LIVE, note)


def listed(view: View) -> Iterator[Standing]:
    """Every route that this reader may know of. Under a filter, one whose entry cannot be seen is not among them."""
    for route in load(view.bank):
        found = standing(view, route)
        if found.note or not view.scope.filters:
            yield found
