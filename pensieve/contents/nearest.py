"""The titles that come nearest to some words, for a reader to choose from."""

from collections.abc import Callable, Sequence
from zlib import crc32

from pensieve.bank.files import Unreadable
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.contents.lines import DOCS, Line, of_note
from pensieve.routes import store
from pensieve.search import memo
from pensieve.search.view import View
from pensieve.select.ranker import Match, Ranker, best_of_each_note

_CANDIDATES, _SCORED = 200, 25  # Notes that SQLite offers, and those of them that are ranked.
_BYTES_FOR_MARKS = 300


def lines(
    views: Sequence[View],
    text: str,
    limit: int,
    is_wanted: Callable[[View, Note], bool] = lambda view, note: True,
) -> list[Line]:
    """Return the lines of the entries and docs that best match a text, best first."""
    found = [(view, match) for view in views for match in _matches(view, text, is_wanted)]
    found.sort(key=lambda one: -one[1].score)
    return [of_note(view, match.note) for view, match in found[:limit]]


def unlisted(views: Sequence[View], text: str, limit: int) -> list[Line]:
    """Like `lines`, for the entries that did not fit in the contents. Usually there are none."""
    listed = _listed(views)
    if listed is None:
        return []

    def is_unlisted(view: View, note: Note) -> bool:
        return not note.path.startswith(INCLUDED) and _key(view, note) not in listed

    return lines(views, text, limit, is_unlisted)


def _matches(view: View, text: str, is_wanted: Callable[[View, Note], bool]) -> list[Match]:
    """Return the best passage of each note that has two of the text's words, or its only one."""
    ranker = Ranker(view, view.question(text), ENTRY_TYPES, by_meaning=False)
    places = view.matching(ranker.query.selective, ENTRY_TYPES, 0, notes=_CANDIDATES)
    notes = view.at_rows([row for row, _ in places])
    wanted = [place for place in places if is_wanted(view, notes[place[0]])]
    question = ranker.question
    least = min(2, len(question.key_terms))
    matches = best_of_each_note(ranker.judge(wanted[:_SCORED]))
    return [one for one in matches if question.words_held(ranker.held_in(one.note)) >= least]


def _listed(views: Sequence[View]) -> set[str] | None:
    """Return the keys of the entries that the contents are sure to list, or None if that is all.

    It is asked at every prompt, so it checks no code, and is cached until a file changes.
    """

    def work_out() -> list[str]:
        from pensieve.contents import listing

        ordered = listing.ordered(views)
        room = listing.room_in(views) - _BYTES_FOR_MARKS
        fitting = listing.how_many_fit(ordered, [""] * len(ordered), room)
        if all(line.route or line.section == DOCS for line in ordered[fitting:]):
            return []
        return [_key(line.view, line.note) for line in ordered[:fitting] if not line.route] or [""]

    inputs = [
        (view.generation(), str(view.scope), view.shows_retired, _table(view)) for view in views
    ]
    return (
        set(memo.remembered(views[0], f"listed {crc32(repr(inputs).encode())}", work_out)) or None
    )


def _table(view: View) -> str:
    try:
        return view.bank.read(store.FILE).text
    except Unreadable:
        return ""


def _key(view: View, note: Note) -> str:
    """Name a note without its words, which must not outlast a `forget` in another bank."""
    return f"{view.bank.name}:{note.row}"
