"""The anchors that a reader has compared some facts, and that a model knows which are past.

A verdict needs no anchor. It names statements by their hashes, so it applies to no other words.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, groupby

from pensieve.bank.meanings import CHANGED, REPLACED, UNSURE
from pensieve.bank.note import OBSERVATION, Note, Passage
from pensieve.deps import Anchor, Doubt, first_doubt, seen
from pensieve.deps.ended import Current
from pensieve.facts.sittings import Seen, Sittings
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.statement import Statement
from pensieve.history import histories, judgements, statements
from pensieve.history.histories import FactHistory
from pensieve.search.view import View

_FIRST_FACTS, _GROWTH = 4, 4  # Later facts are fetched a few at first, since one is often enough.
_RECORDED = seen.mark("statements", "those that are current are marked")


class Compared(Anchor):
    """That a reader has seen each of some statements beside every later one among them.

    A change may be told in any words, so nothing here looks at what a statement says.
    """

    kind = "sitting"
    scope: Sequence[Seen]  # Oldest first.

    def doubts(self, view: View) -> Iterator[Doubt]:
        if self.waiting():
            first, last = self.scope[0].statement, self.scope[-1].statement
            yield Doubt(self, UNSURE, last.source, owner=first.source)

    def waiting(self) -> list[Seen]:
        """Return the statements that nobody has read, or that `must_meet` an earlier, read one.

        It goes by sets of sittings, since a large scope has too many pairs.
        """
        pieces = [list(piece) for _, piece in groupby(self.scope, lambda one: one.piece)]
        if len(pieces) < 2:  # There is nothing to compare.
            return []
        found: list[Seen] = []
        earlier: set[frozenset[Hashable]] = set()  # The sittings of each read one that may end.
        for piece in pieces:
            for one in piece:
                if not one.sittings or any(map(one.sittings.isdisjoint, earlier)):
                    found.append(one)
            earlier.update(one.sittings for one in piece if one.sittings and one.may_end)
        return found


class Pasts(Anchor):
    """Which statements of some facts a model takes as past, and as current.

    A reader's text may speak of the past in any words, so `marks` record which of its statements
    were current when it was written. A draft's claims also show that themselves.

    In a doubt about an ended statement, `was` is the claim's text and `now` the fact that ended it.
    """

    kind = "timeline"
    model: Note
    claims: Sequence[Claim]
    facts: Sequence[str]
    marks: frozenset[str] = frozenset()
    is_a_draft: bool = False

    def doubts(self, view: View) -> Iterator[Doubt]:
        from pensieve.search.audience import quotable_by  # An answer from facts need not load git.

        view = quotable_by(view, self.model)
        for claim, one, ended in self._today(view):
            fact = one.source
            if ended and not claim.until and self._takes_as_current(view, one):
                message = f"a later fact has ended what it takes from {fact}"
                yield Doubt(self, REPLACED, fact, message, was=claim.text, now=ended)
            elif claim.until and self.is_a_draft and not ended:
                yield Doubt(self, CHANGED, fact, f"nothing says that {fact} is past")

    def marks_now(self, view: View, *, is_as_briefed: bool) -> Iterator[str]:
        """Yield a mark for each current statement, or for all if facts have changed since the brief."""
        yield _RECORDED
        for _, one, ended in self._today(view):
            if not (ended and is_as_briefed):
                yield _as_current(one)

    def _takes_as_current(self, view: View, statement: Statement) -> bool:
        if _RECORDED in self.marks:
            return _as_current(statement) in self.marks
        # It is from before 0.3, when words ended other facts than now. So only a verdict counts.
        return self.is_a_draft and bool(judgements.of(view).later(statement.name))

    def _today(self, view: View) -> Iterator[tuple[Claim, Statement, str]]:
        """Yield each claim with each statement behind it, and the fact that has ended that, or ""."""
        quoted = {claim: statements.behind(view, claim, self.facts) for claim in self.claims}
        found = histories.of_statements(view, chain(*quoted.values()))
        ended = {old.name: one.statements[0].source for one in found for old in one.past}
        for claim, behind in quoted.items():
            yield from ((claim, one, ended.get(one.name, "")) for one in behind)


def _as_current(statement: Statement) -> str:
    return seen.mark(statement.name, "current")


def of_passage(view: View, note: Note, passage: Passage) -> Iterator[Anchor]:
    """Yield what a passage of a fact or an observation rests on, if it is to pass as current."""
    if note.type == OBSERVATION:
        found = histories.of_observation(view, note)
    else:
        own = statements.of_passage(view, note, passage)
        yield Current(own)
        found = histories.of_statements(view, own)
    yield from _comparisons(view, found)


def unjudged(view: View, shown: Iterable[FactHistory]) -> list[Doubt]:
    """Return the first reason why these histories are not yet an answer, if there is one."""
    doubt = first_doubt(view, _comparisons(view, shown))
    return [doubt] if doubt else []


def _comparisons(view: View, shown: Iterable[FactHistory]) -> Iterator[Compared]:
    """Yield an anchor for each statement that the histories rely on, with each later one."""
    for history in shown:
        for statement in (history.latest, *(one for one in history.past if one.is_guessed_past)):
            sittings = Sittings(view, only_of=statement.name)
            own = sittings.of(statement)
            for later in _later_than(view, statement) if own.may_end else ():
                if not later.is_by_a_machine and later.name != own.name:
                    yield Compared([own, sittings.of(later)])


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
