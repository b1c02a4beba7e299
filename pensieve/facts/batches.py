"""Choosing what a reader is shown: the statements that nobody has judged, among those around them.

A change often shares no word with what it ends. So a reader gets all the statements under one set
of tags if they fit, and otherwise the nearest by words, by meaning and in time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.bank.scope import exactly
from pensieve.facts import histories, judgements, neighbours, statements
from pensieve.facts.statements import Statement
from pensieve.record import Record
from pensieve.search.view import View

MOST_BYTES = 20_000  # Of one batch, which is about 6,000 tokens.
_ITEM_BYTES = 45  # For a statement's number and date.
_NEW_SHARE, _NEAREST_SHARE = 0.2, 0.7  # How far each fills a batch, when not everything fits.
_NEAREST = 6


class Item(Record):
    """One numbered line of a batch."""

    statement: Statement
    is_new: bool  # Nobody has judged it.
    repeated: tuple[str, ...] = ()  # The names of its earlier repeats, which share its verdict.


class Batch(Record):
    tags: tuple[str, ...]
    items: list[Item]  # Oldest first.

    @property
    def size(self) -> int:
        return _size(item.statement for item in self.items)


def unjudged(view: View, facts: Iterable[Note]) -> dict[tuple[str, ...], list[Statement]]:
    """Return the facts' statements that wait for a reader, by tag set and oldest first."""
    read = judgements.of(view).readers
    found: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
    for fact in facts:
        if fact.tags is not None:
            found[fact.tags] += (
                one for one in statements.notable(view, fact) if one.name not in read
            )
    sizes = Counter(fact.tags for fact in view.notes(FACT_TYPES)) if found else Counter()
    waiting = {}
    for tags, new in sorted(found.items()):
        passages = {(statement.source, statement.line) for statement in new}
        if new and (sizes[tags] > 1 or len(passages) > 1):  # One alone has nothing to compare with.
            waiting[tags] = statements.in_order(new)
    return waiting


def first_of(view: View, tags: tuple[str, ...], new: Sequence[Statement]) -> Batch:
    """Return a batch with the first of the `new` statements, or with all of them if they fit."""
    own = view.under(exactly(tags))
    everything = _filled([], chain(new, _around(own, new[0])), MOST_BYTES * 2)
    if set(everything).issuperset(new) and _size(everything) <= MOST_BYTES:
        return _batch(own, tags, new, everything)
    first = _filled(new[:1], new, MOST_BYTES * _NEW_SHARE)
    nearest = zip_longest(*(neighbours.nearest(own, statement)[:_NEAREST] for statement in first))
    shown = _filled(first, filter(None, chain(*nearest)), MOST_BYTES * _NEAREST_SHARE)
    return _batch(own, tags, first, _filled(shown, _around(own, first[0]), MOST_BYTES))


def _around(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the view's notable statements: those before `statement`, latest first, then the rest."""
    facts = sorted(view.notes(FACT_TYPES), key=lambda fact: (fact.date, fact.row), reverse=True)
    for fact in (fact for fact in facts if fact.date <= statement.date):
        yield from (
            one for one in reversed(statements.notable(view, fact)) if one.order < statement.order
        )
    for fact in (fact for fact in reversed(facts) if fact.date >= statement.date):
        yield from (one for one in statements.notable(view, fact) if one.order >= statement.order)


def _filled(start: Sequence[Statement], more: Iterable[Statement], room: float) -> list[Statement]:
    """Return `start`, and then `more` up to the first that does not fit."""
    found, used = dict.fromkeys(start), _size(start)
    for statement in (one for one in more if one not in found):
        used += _size([statement])
        if used > room:
            break
        found[statement] = None
    return list(found)


def _batch(
    view: View, tags: tuple[str, ...], new: Sequence[Statement], shown: Sequence[Statement]
) -> Batch:
    """Build a batch in which each statement that is not new stands for its whole history."""
    items = {statement: Item(statement, True) for statement in new}
    for history in histories.of_statements(view, [one for one in shown if one not in items]):
        repeats = (one.name for one in history.statements if one != history.latest)
        is_new = history.latest in new
        items[history.latest] = Item(history.latest, is_new, tuple(repeats))
    return Batch(tags, [items[statement] for statement in statements.in_order(items)])


def _size(shown: Iterable[Statement]) -> int:
    return sum(len(statement.text.encode()) + _ITEM_BYTES for statement in shown)
