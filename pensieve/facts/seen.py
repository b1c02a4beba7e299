"""The anchors of what is said of facts: that a statement still holds, and that another is past.

A verdict needs no anchor. It names statements by their hashes, so it applies to no other words.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from pensieve.bank.meanings import CHANGED, UNSURE
from pensieve.bank.note import FACT_TYPES, OBSERVATION
from pensieve.deps import Anchor, Doubt, first_doubt
from pensieve.facts import histories, judgements, statements
from pensieve.facts.histories import FactHistory
from pensieve.facts.statements import Statement
from pensieve.formats.claims.cited_text import Claim
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View

_FIRST_FACTS, _GROWTH = 4, 4  # Later facts are fetched a few at first, since one is often enough.


class Compared(Anchor):
    """That a reader has seen a statement beside every later one in the asked scope.

    A change may be told in any words, so nothing here looks at what a later statement says.
    """

    kind = "sitting"
    statement: Statement

    def doubts(self, view: View) -> Iterator[Doubt]:
        sittings = Sittings(view, only_of=self.statement.name)
        own = sittings.of(self.statement)
        for later in _later_than(view, self.statement) if own.may_end else ():
            if not later.is_by_a_machine and own.must_meet(sittings.of(later)):
                yield Doubt(self, UNSURE, later.source, owner=self.statement.source)


class Pasts(Anchor):
    """Which of some facts the claims of a draft or an observation show as past, and as current."""

    kind = "timeline"
    claims: Sequence[Claim]
    facts: Sequence[str]

    def doubts(self, view: View) -> Iterator[Doubt]:
        judged = judgements.of(view)
        if not (judged.ties or any(claim.until for claim in self.claims)):
            return
        quoted = {claim: statements.behind(view, claim, self.facts) for claim in self.claims}
        found = histories.of_statements(view, chain(*quoted.values()))
        current = {statement.name for history in found for statement in history.statements}
        for claim, behind in quoted.items():
            for name, fact in ((one.name, one.source) for one in behind):
                if claim.until and name in current:
                    yield Doubt(self, CHANGED, fact, f"nothing says that {fact} is past")
                elif not claim.until and name not in current and judged.later(name):
                    yield Doubt(self, CHANGED, fact, f"a reader has said that {fact} is past")


class Seen:
    """A statement, with what readers have made of it so far."""

    def __init__(self, statement: Statement, sittings: frozenset[Hashable]) -> None:
        self.statement = statement
        self.name, self.order, self.piece = statement.name, statement.order, statement.piece
        self.sittings = sittings  # Empty if nobody has read it. Two that share one were compared.
        self.is_past = False  # In the scope that is being looked at.
        self._is_a_state = not (statement.event or statement.is_by_a_machine)

    @property
    def may_end(self) -> bool:
        return self._is_a_state and not self.is_past

    def must_meet(self, other: "Seen") -> bool:
        """Whether one of the two may end the other, and no reader has seen them together."""
        earlier = self if self.order < other.order else other
        are_two = self.piece != other.piece and self.name != other.name
        return are_two and earlier.may_end and self.sittings.isdisjoint(other.sittings)


class Sittings:
    """The sittings in which readers saw each statement."""

    def __init__(self, view: View, only_of: str = "") -> None:
        """With `only_of`, it knows only the sittings of the statement with that name."""
        self._judged = judgements.of(view)
        self._by_mark = self._judged.sittings_by_mark(only_of)

    def of(self, statement: Statement) -> Seen:
        name = statement.name
        found: list[Hashable] = [*self._by_mark.get(judgements.mark_of(name), ())]
        if name in self._judged.read_among_its_tags:
            found.append(statement.tags)
        return Seen(statement, frozenset(found))


def in_histories(view: View, shown: Iterable[FactHistory]) -> Doubt | None:
    """Return the first reason why these histories are not yet an answer, or None if they are."""
    relied_on: list[Statement] = []
    for history in shown:
        relied_on += [history.latest, *(one for one in history.past if one.is_guessed_past)]
    return first_doubt(view, map(Compared, relied_on))


def in_hits(view: View, hits: Iterable[Hit]) -> Doubt | None:
    """Like `in_histories`, for the statements that some hits quote. Entries are passed over."""
    quoted: list[Statement] = []
    for hit in hits:
        note = view.get(hit.note.id)
        if note and note.type in FACT_TYPES:
            for passage in (one for one in view.content(note).passages if one.line == hit.line):
                quoted += statements.of_passage(view, note, passage)
        elif note and note.type == OBSERVATION:
            quoted += (history.latest for history in histories.of_observation(view, note))
    return in_histories(view, histories.of_statements(view, quoted))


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
