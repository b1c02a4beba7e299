"""The routes of a bank: where they are kept, and which of them may be served."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pensieve import deps
from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED, PLUGIN_MEMORY, WAND_MEMORY
from pensieve.bank.note import OBSERVATION, Note, Passage
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.routes import one_liners, table, wrong
from pensieve.routes.table import CODE_CHANGED, GONE, LIVE, RETIRED, REWORDED, Route
from pensieve.search.view import View
from pensieve.text import sentences

if TYPE_CHECKING:
    from pensieve.search.forgotten import ForgottenWords

FILE = "MEMORY.md"
_AGENT_FILES = [f"{INCLUDED}{folder}/{FILE}" for folder in (WAND_MEMORY, PLUGIN_MEMORY)]
_ANCHOR_CHARS = 60
SEAL_CHARS = 8  # A row that 0.2.0 wrote has more digits after these, which are not read.


class CheckedRoute(Record):
    route: Route
    state: str
    note: Note | None
    position: int = 0  # Of the passage that the row quotes.

    @property
    def is_live(self) -> bool:
        return self.state == LIVE

    @property
    def is_broken(self) -> bool:
        """Whether it will never be served again as it stands."""
        return self.state in (GONE, RETIRED, REWORDED)


def load(view: View, is_wanted: Callable[[str], bool] = bool) -> list[Route]:
    """The rows that this reader may see: those of MEMORY.md, then the wand agent's own.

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
    return quotes_forgotten_words(view, route, view.forgotten_words())


def quotes_forgotten_words(view: View, route: Route, forgotten: "ForgottenWords") -> bool:
    """Whether a learned row has words from its entry that rest on something forgotten."""
    from pensieve.search.forgotten import Quote

    quotes = route.one_liner.split(" → ")  # 0.2.0 joined a lead-in and its item so.
    note = forgotten.note(route.entry)
    # An observation's heading is its newest claim, which may be another than the row quotes.
    if note and note.type == OBSERVATION:
        if route.heading not in (anchor(note, one) for one in view.content(note).passages):
            quotes.append(route.heading)
    return any(forgotten.are_in(Quote(route.entry, words)) for words in quotes)


def _awaits_a_sweep(view: View, route: Route) -> bool:
    """Whether a row leads to a note that is withheld only until its forgotten words are swept."""
    withheld = view.came_back()
    return bool(withheld) and any(note in withheld for note in view.meanings(route.entry))


def check(view: View, route: Route) -> CheckedRoute:
    """Return the route with its note, and whether that still says what the row quotes.

    It makes no search, so a route that a better note has overtaken is live. See `ask/standing.py`.
    """
    note = view.find(route.entry)
    if note is None:
        retired = view.under(view.scope, retired=True).find(route.entry)
        return CheckedRoute(route, RETIRED if retired else GONE, None)
    is_a_quote = route.learned and not route.slow and route.one_liner != note.title
    position = _quoted_position(view, route, note)
    if is_a_quote and position is None:
        return CheckedRoute(route, REWORDED, note)
    also = tuple(other.id for name in route.also if (other := view.find(name)))
    found = CheckedRoute(route._replace(entry=note.id, also=also), LIVE, note, position or 0)
    if _cites_changed_code(view, route, note, position):
        return found._replace(state=CODE_CHANGED)
    return found


def listed(view: View) -> Iterator[CheckedRoute]:
    """Every route that this reader may know of. Under a filter, its entry must be visible."""
    for route in load(view):
        found = check(view, route)
        if found.note or not (view.scope.filters or route.doubtful):
            yield found


def live(view: View) -> list[Route]:
    """Return the routes whose notes still say what they quote, overtaken or not."""
    return [row.route for row in listed(view) if row.is_live]


def seal(passage: Passage) -> str:
    """Return the short hash by which a row records that a reader confirmed this passage."""
    return wrong.fingerprint(passage)[:SEAL_CHARS]


def is_sealed(route: Route, passage: Passage) -> bool:
    """Whether a reader confirmed the route, and its passage has not changed since."""
    return bool(route.confirmed) and route.confirmed[:SEAL_CHARS] == seal(passage)


def _cites_changed_code(view: View, route: Route, note: Note, position: int | None) -> bool:
    """A row in a person's own words quotes no passage, so it rests on the whole note."""
    if position is None or not route.learned:
        return bool(deps.certain(deps.doubts(view, note)))
    return bool(deps.certain(deps.doubts(view, note, view.content(note).passages[position])))


def _quoted_position(view: View, route: Route, note: Note) -> int | None:
    """Which passage a row's one-liner quotes. None if the note no longer says it."""
    content = view.content(note)
    if route.confirmed:
        for at, passage in enumerate(content.passages):
            if is_sealed(route, passage):
                return at
    holding = [
        at
        for at, passage in enumerate(content.passages)
        if one_liners.stands_in(route.one_liner, note, passage)
    ]
    if holding:
        return min(holding, key=lambda at: anchor(note, content.passages[at]) != route.heading)
    return 0 if content.says(route.one_liner.removesuffix("…")) else None


def anchor(note: Note, passage: Passage) -> str:
    """A passage's heading, without the signs that mean something in a row."""
    name = note.title if passage.role in roles.CONCLUSIONS else passage.heading or note.title
    plain = re.sub(r"[\[\]|<>\\]|\((?:also|pinned|scope|confirmed)", " ", name.replace("`", ""))
    return sentences.shorten(plain, _ANCHOR_CHARS)
