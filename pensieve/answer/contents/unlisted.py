"""The titles that a prompt brings, from among the entries that did not fit in the contents."""

from collections.abc import Sequence
from zlib import crc32

from pensieve.answer.ask.answer import Inquiry
from pensieve.answer.routes import store
from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import Note
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View

_MOST = 5
_BYTES_FOR_MARKS = 300
_ALL = "all"


def nearest_to(inquiries: Sequence[Inquiry]) -> list[Hit]:
    """Return the few unlisted titles nearest to a prompt, which is put to each bank."""
    views = [inquiry.view for inquiry in inquiries]
    inputs = [
        (view.generation(), str(view.scope), view.shows_retired, _table(view)) for view in views
    ]
    key = f"listed {crc32(repr(inputs).encode())}"
    listed = set(views[0].memo.remembered(key, lambda: _listed(views)))
    if _ALL in listed:
        return []
    from pensieve.answer.contents import lines  # Most banks list every entry.

    def is_unlisted(view: View, note: Note) -> bool:
        return not note.path.startswith(INCLUDED) and _key(view, note) not in listed

    return [
        Hit.saying(line.view, line.note, lines.with_mark(line).marked_text)
        for line in lines.best_by([one.ranker for one in inquiries], _MOST, is_unlisted)
    ]


def _listed(views: Sequence[View]) -> list[str]:
    """Return the keys of the entries that the contents are sure to list. No code is checked."""
    from pensieve.answer.contents import listing
    from pensieve.answer.contents.lines import DOCS

    lines = listing.ordered(views)
    room = listing.room_in(views) - _BYTES_FOR_MARKS
    fitting = listing.how_many_fit(lines, room)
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
    return view.bank.shown_id(str(note.row))
