"""The titles that come nearest to some words, for a reader to choose from."""

from collections.abc import Callable, Sequence
from heapq import merge

from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.contents.lines import Line, of_note
from pensieve.search.view import View
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker, best_of_each_note

_CANDIDATES, _SCORED = 200, 25  # Notes that SQLite offers, and those of them that are ranked.


def lines(
    views: Sequence[View],
    text: str,
    limit: int,
    is_wanted: Callable[[View, Note], bool] = lambda view, note: True,
) -> list[Line]:
    """Return the lines of the entries and docs that best match a text, best first."""
    of_each = ([(view, match) for match in _matches(view, text, is_wanted)] for view in views)
    found = list(merge(*of_each, key=lambda one: -one[1].score))
    return [of_note(view, match.note) for view, match in found[:limit]]


def _matches(view: View, text: str, is_wanted: Callable[[View, Note], bool]) -> list[Hit]:
    """Return the best passage of each note that has two of the text's words, or its only one."""
    ranker = Ranker(view, view.question(text), ENTRY_TYPES, by_meaning=False)
    places = view.matching(ranker.query.selective, ENTRY_TYPES, 0, notes=_CANDIDATES)
    notes = view.at_rows([row for row, _ in places])
    wanted = [place for place in places if is_wanted(view, notes[place[0]])]
    question = ranker.question
    least = min(2, len(question.key_terms))
    matches = best_of_each_note(ranker.judge(wanted[:_SCORED]))
    return [one for one in matches if question.words_held(ranker.held_in(one.note)) >= least]
