"""Choosing what a reader is shown, until it has seen each statement beside every later one.

Facts are compared within each scope that someone can ask in: each tag with the untagged facts, and
the caller's own scope. A reader gets all of a scope's statements if they fit. Otherwise it gets a
few at a time, first with the nearest and then with the rest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.facts import neighbours
from pensieve.facts.anchors import Compared
from pensieve.facts.sittings import Seen, Sittings
from pensieve.formats.statement import Statement
from pensieve.history import histories, judgements, statements
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.sequences import leading

MOST_BYTES = 20_000  # Of one batch, which is about 6,000 tokens.
_ITEM_BYTES = 45  # For a statement's number and date.
_USUAL_FACTS = 200  # About as many as fit in a batch.
_UNREAD_SHARE = 0.2  # Of a batch, when not everything fits.
_NEAREST = 6


class BatchLine(Record):
    """One numbered line of a batch."""

    statement: Statement
    is_new: bool  # It has yet to be compared with some of the others.
    is_past: bool  # A reader or a caller has ended it already.


class Batch(Record):
    items: list[BatchLine]  # Oldest first.

    @property
    def tags(self) -> list[str]:
        """The tags that all its statements have."""
        return sorted(set.intersection(*(set(item.statement.tags) for item in self.items)))

    @property
    def size(self) -> int:
        return sum(_size(item.statement) for item in self.items)


class Backlog:
    """What is left to judge in a view. A batch counts as judged once it has been handed out."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._sittings = Sittings(view)
        self._scopes = _scopes(view)
        self._seen: dict[int, list[Seen]] = {}  # By the fact's row.

    def waiting(self) -> list[Statement]:
        """Return the statements that wait for a reader, oldest first."""
        found = (one for facts in self._scopes for one in Compared(self._in_scope(facts)).waiting())
        return statements.in_order(one.statement for one in dict.fromkeys(found))

    def batches(self) -> Iterator[Batch]:
        """Yield batches until nothing waits."""
        for facts in self._scopes:
            yield from self._batches_of(facts)

    def across_tags(self) -> Iterator[Batch]:
        """Yield the batches that a question with no filter needs too, if the bank is small."""
        facts = list(dict.fromkeys(chain(*self._scopes)))
        if len(facts) <= _USUAL_FACTS:
            yield from self._batches_of(facts)

    def first_readings(self, fact_ids: Collection[str]) -> Iterator[Batch]:
        """Yield batches until each statement of these facts has been read once."""
        for facts in self._scopes:
            while any(fact.id in fact_ids for fact in facts):
                waiting = Compared(scope := self._in_scope(facts)).waiting()
                unread = [one for one in waiting if not one.sittings]
                if not (wanted := [one for one in unread if one.statement.source in fact_ids]):
                    break
                yield self._hand_out(self._chosen(scope, wanted))

    def _batches_of(self, facts: Sequence[Note]) -> Iterator[Batch]:
        while waiting := Compared(scope := self._in_scope(facts)).waiting():
            yield self._hand_out(self._chosen(scope, waiting))

    def _in_scope(self, facts: Sequence[Note]) -> list[Seen]:
        """Return the statements of a scope's facts, oldest first, with `is_past` set for it."""
        scope = sorted(chain(*map(self._of_fact, facts)), key=lambda one: one.order)
        judged = judgements.of(self._view)  # With the verdicts on the batches so far.
        said = [one.statement for one in scope]
        tied = (one._replace(ends=judged.earlier(one.name)[1]) for one in said)
        past = histories.said_to_be_past(said, by=tied)
        for one in scope:
            one.is_past = one.name in past
        return scope

    def _of_fact(self, fact: Note) -> list[Seen]:
        if fact.row not in self._seen:
            said = statements.readable(self._view, fact)
            self._seen[fact.row] = list(map(self._sittings.of, said))
        return self._seen[fact.row]

    def _chosen(self, scope: list[Seen], waiting: list[Seen]) -> list[Seen]:
        """Return the whole scope if it fits, or else some waiting statements and their company."""
        past = [one for one in scope if one.is_past and any(map(one.must_meet, waiting))]
        everything = {*waiting, *past, *(one for one in scope if not one.is_past)}
        if sum(_size(one.statement) for one in everything) <= MOST_BYTES:
            return list(everything)
        read = [one for one in reversed(scope) if one.sittings]
        unread = [one for one in waiting if not one.sittings]
        if not unread:
            return _most_unseen_pairs(waiting, read)
        first = _filled(unread, MOST_BYTES * _UNREAD_SHARE)
        company = chain(self._nearest(first, read), read)
        partners = (one for one in company if any(map(one.must_meet, first)))
        return _filled(dict.fromkeys([*first, *partners]), MOST_BYTES)

    def _nearest(self, first: list[Seen], among: list[Seen]) -> Iterator[Seen]:
        """Yield the nearest to each of `first` in words and meaning, then the second nearest…"""
        by_name = {one.name: one for one in among}
        ranked = (neighbours.nearest(self._view, one.statement)[:_NEAREST] for one in first)
        for near in filter(None, chain(*zip_longest(*ranked))):
            if near.name in by_name:
                yield by_name[near.name]

    def _hand_out(self, chosen: list[Seen]) -> Batch:
        chosen.sort(key=lambda one: one.order)
        items = []
        for at, one in enumerate(chosen):
            read_before = (other.sittings for other in chosen[:at] if other.sittings)
            is_new = not one.sittings or any(map(one.sittings.isdisjoint, read_before))
            items.append(BatchLine(one.statement, is_new, one.is_past))
        sitting = object()
        for one in chosen:
            one.sittings |= {sitting}
        return Batch(items)


def _scopes(view: View) -> list[list[Note]]:
    """Return the facts of each scope to judge. Wide ones come first, as they settle narrow ones."""
    facts = [fact for fact in view.notes(FACT_TYPES) if fact.tags is not None]
    untagged = [fact for fact in facts if not fact.tags]
    by_tag: dict[str, list[Note]] = defaultdict(list)
    for fact in facts:
        for tag in fact.tags or ():
            by_tag[tag].append(fact)
    scopes = [[*untagged, *by_tag[tag]] for tag in sorted(by_tag)]
    if view.scope.filters and all(len(scope) < len(facts) for scope in scopes):
        scopes.append(facts)
    scopes = scopes or [untagged]
    return sorted(scopes, key=lambda scope: (len(scope) > _USUAL_FACTS, -len(scope)))


def _most_unseen_pairs(waiting: list[Seen], scope: list[Seen]) -> list[Seen]:
    """Fill a batch, each time with the statement that has yet to meet the most of those in it.

    If none has, the next waiting statement goes in.
    """
    gains = dict.fromkeys(scope, 0)
    chosen: list[Seen] = []
    used = 0
    while gains:
        best: Seen | None = max(gains, key=gains.__getitem__)
        if best and not gains[best]:
            best = next((one for one in reversed(waiting) if one in gains), None)
        if best is None or (
            used + _size(best.statement) > MOST_BYTES and len(chosen) > 1
        ):  # Two always fit.
            break
        chosen.append(best)
        used += _size(best.statement)
        del gains[best]
        for one in gains:
            gains[one] += one.must_meet(best)
    return chosen


def _filled(items: Iterable[Seen], room: float) -> list[Seen]:
    return list(leading(items, room, lambda one: _size(one.statement)))


def _size(statement: Statement) -> int:
    return len(statement.text.encode()) + _ITEM_BYTES
