"""The titles that a prompt brings, from among the entries that did not fit in the contents."""

from collections.abc import Sequence
from zlib import crc32

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import Note
from pensieve.contents import lines as bank_lines
from pensieve.contents.lines import DOCS
from pensieve.routes import store
from pensieve.search import memo
from pensieve.search.view import View
from pensieve.select.hit import Hit

_MOST = 5
_BYTES_FOR_MARKS = 300
_ALL = "all"


def nearest_to(views: Sequence[View], text: str) -> list[Hit]:
    """Return the titles of the few unlisted entries that best match a text. Most banks list all."""
    inputs = [
        (view.generation(), str(view.scope), view.shows_retired, _table(view)) for view in views
    ]
    key = f"listed {crc32(repr(inputs).encode())}"
    listed = set(memo.remembered(views[0], key, lambda: _listed(views)))
    if _ALL in listed:
        return []
    from pensieve.contents import nearest

    def is_unlisted(view: View, note: Note) -> bool:
        return not note.path.startswith(INCLUDED) and _key(view, note) not in listed

    return [
        Hit.saying(line.view, line.note, bank_lines.marked(line.text, bank_lines.mark(line)))
        for line in nearest.lines(views, text, _MOST, is_unlisted)
    ]


def _listed(views: Sequence[View]) -> list[str]:
    """Return the keys of the entries that the contents are sure to list. No code is checked."""
    from pensieve.contents import listing

    lines = listing.ordered(views)
    room = listing.room_in(views) - _BYTES_FOR_MARKS
    fitting = listing.how_many_fit(lines, [""] * len(lines), room)
    if all(line.route or line.section == DOCS for line in lines[fitting:]):
        return [_ALL]
    return [_key(line.view, line.note) for line in lines[:fitting] if not line.route]


def _table(view: View) -> str:
    try:
        return view.bank.read(store.FILE).text
    except Unreadable:
        return ""


def _key(view: View, note: Note) -> str:
    """Name a note without its words, which must not outlast a `forget` in another bank."""
    return f"{view.bank.name}:{note.row}"
