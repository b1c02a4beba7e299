"""The rule for trusting a fact: a reader has seen it beside every later fact in the asked scope.

A change may be told in any words, so nothing here looks at what a later fact says.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from pensieve.bank.note import FACT_TYPES, OBSERVATION
from pensieve.facts import histories, judgements, statements
from pensieve.facts.histories import FactHistory
from pensieve.facts.statements import Statement
from pensieve.record import Record
from pensieve.search.view import View

_FIRST_FACTS, _GROWTH = 4, 4  # Later facts are fetched a few at first, since one is often enough.


class Unseen(Record):
    """A statement, and a later one that no reader has seen beside it."""

    earlier: Statement
    later: Statement


class Sittings:
    """The sittings in which readers saw each statement. Two that share one were compared."""

    def __init__(self, view: View, only_of: str = "") -> None:
        """With `only_of`, it knows only the sittings of the statement with that name."""
        self._judged = judgements.of(view)
        self._by_mark: dict[str, list[int]] = defaultdict(list)
        for number, sitting in enumerate(self._judged.sittings(only_of)):
            for mark in sitting.marks:
                self._by_mark[mark].append(number)

    def of(self, statement: Statement) -> frozenset[Hashable]:
        name = statement.name
        found: list[Hashable] = [*self._by_mark.get(judgements.mark_of(name), ())]
        if name in self._judged.read_among_its_tags:
            found.append(statement.tags)
        return frozenset(found)


def in_histories(view: View, shown: Iterable[FactHistory]) -> Unseen | None:
    """Return the first reason why these histories are not yet an answer, or None if they are."""
    for history in shown:
        guessed = (one for one in history.past if one.is_guessed_past)
        for statement in (history.latest, *guessed):
            if unseen := _first_unseen(view, statement):
                return unseen
    return None


def in_passages(view: View, places: Iterable[tuple[str | None, int | None]]) -> Unseen | None:
    """Like `in_histories`, for passages given by a note's id and a line. Entries are passed over."""
    quoted: list[Statement] = []
    for note_id, line in places:
        note = view.get(note_id or "")
        if note and note.type in FACT_TYPES:
            for passage in (one for one in view.content(note).passages if one.line == line):
                quoted += statements.of_passage(view, note, passage)
        elif note and note.type == OBSERVATION:
            quoted += (history.latest for history in histories.of_observation(view, note))
    return in_histories(view, histories.of_statements(view, quoted))


def _first_unseen(view: View, statement: Statement) -> Unseen | None:
    if statement.event or statement.is_by_a_machine:  # Nothing can end it.
        return None
    sittings = Sittings(view, only_of=statement.name)
    its_sittings = sittings.of(statement)
    for later in _later_than(view, statement):
        if later.is_by_a_machine or later.piece == statement.piece or later.name == statement.name:
            continue
        if its_sittings.isdisjoint(sittings.of(later)):
            return Unseen(statement, later)
    return None


def _later_than(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the view's statements that come after this one. It reads only as far as it is asked."""
    done: set[str] = set()
    limit = _FIRST_FACTS
    while True:
        newest = view.newest_facts(limit)
        later = [fact for fact in newest if statements.when(view, fact) >= statement.order[:2]]
        for fact in (fact for fact in later if fact.id not in done):
            done.add(fact.id)
            for passage in reversed(view.content(fact).passages):
                own = statements.of_passage(view, fact, passage)
                yield from (one for one in own if one.order > statement.order)
        if len(later) < limit:
            return
        limit *= _GROWTH
