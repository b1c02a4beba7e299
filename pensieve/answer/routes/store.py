"""The routes of a bank: where they are kept, and which of them may be served."""

from collections.abc import Callable, Iterator

from pensieve import deps
from pensieve.answer.routes import table
from pensieve.answer.routes.table import Route
from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED, PLUGIN_MEMORY, WAND_MEMORY
from pensieve.bank.meanings import REWRITE
from pensieve.bank.note import OBSERVATION, Note
from pensieve.deps import passages
from pensieve.deps.passages import CitedCode, Name, PassageLocator
from pensieve.record import Record
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.view import View

FILE = "MEMORY.md"
LIVE = "live"  # The state of a route that raises no doubt.
_AGENT_FILES = [f"{INCLUDED}{folder}/{FILE}" for folder in (WAND_MEMORY, PLUGIN_MEMORY)]


class CheckedRoute(Record):
    route: Route
    note: Note | None
    position: int = 0  # Of the passage that the row quotes.
    doubt: Doubt | None = None

    @property
    def state(self) -> str:
        return self.doubt.meaning.name if self.doubt else LIVE

    @property
    def is_live(self) -> bool:
        return self.doubt is None

    @property
    def is_broken(self) -> bool:
        """Whether it will never be served again as it stands."""
        return self.doubt is not None and self.doubt.meaning.remedy == REWRITE

    def resting_on(self, view: View, *anchors: Anchor) -> "CheckedRoute":
        """Return the route with the first doubt that these anchors raise."""
        return self._replace(doubt=deps.first_doubt(view, anchors))


def load(view: View, is_wanted: Callable[[str], bool] = bool) -> list[Route]:
    """Return the rows that this reader may see: those of MEMORY.md, then the wand agent's own.

    `is_wanted` is given the keywords as they are written, and may spare the parsing of their row.
    """
    found: dict[object, Route] = {}
    for name in (FILE, *_AGENT_FILES):
        try:
            routes = table.parse(view.bank.read(name).text, is_wanted)
        except Unreadable as error:
            view.bank.warn(f"Routes left out: {error}")
            continue
        for route in routes:
            is_a_copy = name != FILE and route.learned
            if is_a_copy or is_removed(view, route) or _awaits_a_sweep(view, route):
                continue
            if view.scope.may_see(route.scope):
                same = route.keywords, route.entry, route.one_liner, route.slow, route.scope
                found.setdefault(same, route if name == FILE else route._replace(file=name))
    return list(found.values())


def is_removed(view: View, route: Route) -> bool:
    """Whether a row is only there through a merge: it was removed, or it quotes forgotten words."""
    removed = view.tombstones
    if not removed:
        return False
    if route.tombstone in removed:
        return True
    if not (route.learned and (removed.has_note(route.entry) or removed.has_trimmed(route.entry))):
        return False
    return quotes_forgotten_words(view, route)


def quotes_forgotten_words(view: View, route: Route) -> bool:
    """Whether a learned row has words from its entry that rest on something forgotten."""
    from pensieve.deps.forgotten import Provenance
    from pensieve.formats.claims.cited_text import Citation

    quotes = route.one_liner.split(" → ")  # 0.2.0 joined a lead-in and its item so.
    note = view.even_if_hidden(route.entry)
    # An observation's heading is its newest claim, which may be another than the row quotes.
    if note and note.type == OBSERVATION:
        headings = (passages.heading_of(note, one) for one in view.content(note).passages)
        if route.heading not in headings:
            quotes.append(route.heading)
    anchors = (Provenance(Citation(route.entry, words)) for words in quotes)
    return bool(deps.first_doubt(view, anchors))


def _awaits_a_sweep(view: View, route: Route) -> bool:
    """Whether a row leads to a note that is withheld only until its forgotten words are swept."""
    withheld = deps.came_back(view)
    return bool(withheld) and any(note in withheld for note in view.meanings(route.entry))


def check(view: View, route: Route) -> CheckedRoute:
    """Return the route with its note, and whether that still says what the row quotes.

    It makes no search, so a route that a better note has overtaken is live. See `answer/ask/standing.py`.
    """
    note = view.find(route.entry)
    if note is None:
        return CheckedRoute(route, None).resting_on(view, Name(route.entry))
    locator = PassageLocator(note, route.confirmed, route.one_liner, route.heading)
    positions = locator.positions(view)
    position = positions[0] if positions else 0
    anchors: list[Anchor] = []
    if route.learned and not route.slow and route.one_liner != note.title:
        anchors.append(locator)
    if route.learned and positions:
        anchors.append(CitedCode(note, view.content(note).passages[position]))
    else:  # A row in a person's own words quotes no passage, so it rests on the whole note.
        anchors.append(CitedCode(note))
    also = tuple(other.id for name in route.also if (other := view.find(name)))
    found = CheckedRoute(route._replace(entry=note.id, also=also), note, position)
    return found.resting_on(view, *anchors)


def listed(view: View) -> Iterator[CheckedRoute]:
    """Yield every route that this reader may know of. Under a filter, its entry must be visible."""
    for route in load(view):
        found = check(view, route)
        if found.note or not (view.scope.filters or route.doubtful):
            yield found
