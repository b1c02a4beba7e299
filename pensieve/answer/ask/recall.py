"""`recall`: what `by_words` finds, grouped by note."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cache, partial
from itertools import islice

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.deps.notes import Unreplaced, with_doubts
from pensieve.search.ranking import weights
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker, best_of_each_note
from pensieve.search.view import View
from pensieve.sequences import reachable
from pensieve.text import asked_time

_PASSAGES = 2


def recall(
    view: View, query: str, limit: int, types: Collection[str], days: tuple[str, str] | None
) -> list[list[Hit]]:
    """Return the best few hits of each of the best notes."""
    ranker = Ranker(view, view.question(query), types, days=days)
    hits = ranker.by_words(notes=limit + min(limit, 10))
    best = list(islice(_worth_showing(best_of_each_note(hits)), limit))
    if not days and asked_time.named_in(query, date.today()):
        best = _period_first(ranker, best, limit)
    found = []
    for first in _present_first(ranker, best[:limit], days)[:limit]:
        own = [hit for hit in hits if hit.note == first.note] or [first]
        least = own[0].score * weights.QUOTE_SCORE_RATIO
        close = [own[0], *(hit for hit in own[1:_PASSAGES] if hit.score >= least)]
        found.append(list(map(with_doubts, close)))
    return found


def replaced_by(view: View, note: Note) -> list[Note]:
    """Return the facts that ended this one."""
    if note.type not in FACT_TYPES:
        return []
    from pensieve.deps.ended import Current
    from pensieve.history import statements

    doubts = list(Unreplaced(note).doubts(view))
    if len(view.content(note).passages) == 1:  # Only a short fact is ended by one change.
        doubts += Current(statements.of_note(view, note)).doubts(view)
    found = map(view.require, dict.fromkeys(doubt.target for doubt in doubts))
    return [other for other in found if other.type in FACT_TYPES and other != note]


def _worth_showing(hits: Sequence[Hit]) -> Iterator[Hit]:
    """Yield the hits, but for observations that no longer hold, or only repeat a fact among them."""
    notes = {hit.note for hit in hits}

    def is_worth_showing(hit: Hit) -> bool:
        from pensieve.facts import observations

        return observations.is_worth_showing(hit.view, hit.note, lambda fact: fact in notes)

    return (hit for hit in hits if hit.note.type != OBSERVATION or is_worth_showing(hit))


def _period_first(ranker: Ranker, hits: list[Hit], limit: int) -> list[Hit]:
    """Return the notes of the query's period and then the hits, unless an entry is on its topic."""
    from pensieve.answer.ask.by_time import by_period
    from pensieve.facts import dated

    asked = dated.for_question(ranker.view, ranker.asked, limit)
    if asked is None or asked.gives_way_to(hits):
        return hits
    notes = dict.fromkeys(
        hit.note for hit in by_period(ranker.view, asked, limit, ranker.types).hits
    )
    first = [hit for note in notes for hit in ranker.best_in(note)]
    return [*first, *(hit for hit in hits if hit.note not in notes)]


def _present_first(ranker: Ranker, hits: Sequence[Hit], days: tuple[str, str] | None) -> list[Hit]:
    """Return the hits, with each replaced fact behind those that replaced it, matching or not."""
    found = {hit.note: hit for hit in hits}
    ordered: dict[Note, Hit] = {}
    enders = cache(partial(replaced_by, ranker.view))
    for hit in hits:
        _, *later = reachable([hit.note], enders)
        for note in (note for note in reversed(later) if note not in ordered):
            if note.type in ranker.types and (not days or days[0] <= note.date <= days[1]):
                ordered[note] = found.get(note) or ranker.judge([(note.row, 0)])[0]
        ordered.setdefault(hit.note, hit)
    return list(ordered.values())
