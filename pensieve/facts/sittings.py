"""Which statements readers have seen together, going by `judged.txt`."""

from collections.abc import Hashable

from pensieve.formats.statement import Statement
from pensieve.history import judgements
from pensieve.search.view import View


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
