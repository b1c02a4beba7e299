"""The rest of a scope, in pages, for a reader whose first evidence left notes out."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.engines.base import Source
from pensieve.formats import roles
from pensieve.reflect.layers import NOTE_OVERHEAD, Request, all_of, size, within
from pensieve.search.view import View

_SMALLEST_PAGE = 1024  # In tokens.


def omitted(view: View, request: Request, shown: Sequence[Source]) -> list[Note]:
    """Return the notes in scope that `shown` does not hold in full, newest first.

    An observation only restates its facts, so it is left out if they are evidence too.
    """
    whole = {source.note.id for source in shown if _is_whole(view, source)}
    whole.update(
        fact for one in shown if one.note.id in whole for fact in _restated(view, one.note)
    )
    has_facts = any(kind in request.types for kind in FACT_TYPES)
    types = [kind for kind in request.types if kind != OBSERVATION or not has_facts]
    notes = (note for note in view.notes(types) if note.id not in whole)
    return sorted(notes, key=lambda note: note.date, reverse=True)


def pages(view: View, request: Request, notes: Collection[Note]) -> Iterator[list[Source]]:
    """Yield the notes in order, as many at a time as fit both of the request's budgets."""
    budget = max(request.recall_tokens + request.generated_tokens, _SMALLEST_PAGE)
    page: list[Source] = []
    room = budget
    for note in notes:
        for part in _in_parts(view, note, budget, chunks=request.chunks):
            cost = size([part]) + NOTE_OVERHEAD
            if page and cost > room:
                yield page
                page, room = [], budget
            page.append(part)
            room -= cost
    if page:
        yield page


def page(view: View, request: Request, notes: Collection[Note], number: int) -> list[Source]:
    """Return one of `pages`, counted from 1. Past the last, it is empty."""
    return next(islice(pages(view, request, notes), number - 1, None), [])


def _in_parts(view: View, note: Note, budget: int, *, chunks: bool) -> Iterator[Source]:
    """Yield a note whole, or if it is longer than a page, in parts."""
    waiting = all_of(view, note)
    while waiting and (found := within(view, waiting, budget, chunks=chunks)):
        yield found[0]
        passages, given = view.content(note).passages, found[0].content.passages
        waiting = [(note, at) for _, at in waiting[1:] if passages[at] not in given]


def _is_whole(view: View, source: Source) -> bool:
    passages = view.content(source.note).passages
    wanted = (
        passage for passage in passages if passage.role != roles.ASIDE and not passage.is_chunk
    )
    return all(passage in source.content.passages for passage in wanted)


def _restated(view: View, note: Note) -> list[str]:
    return list(view.sources(note)) if note.type == OBSERVATION else []
