"""The anchor of statements that pass as current. `history/` works out which are past."""

from collections.abc import Iterator, Sequence

from pensieve.bank.meanings import REPLACED
from pensieve.bank.note import Note
from pensieve.formats.statement import Statement
from pensieve.history import histories, statements
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.view import View


class Current(Anchor):
    """That no later statement has ended any of these."""

    kind = "statements"
    said: Sequence[Statement]

    def doubts(self, view: View) -> Iterator[Doubt]:
        for statement in self.said:
            history = histories.of_one(view, statement)
            if history.is_past(statement):
                yield Doubt(self, REPLACED, history.statements[0].source)


def as_a_whole(view: View, fact: Note) -> list[Doubt]:
    """Return a doubt for each statement of a fact if all are past, and otherwise none."""
    found: list[Doubt] = []
    for passage in view.content(fact).passages:  # A long one is split only as far as need be.
        said = statements.of_passage(view, fact, passage)
        past = list(Current(said).doubts(view))
        if len(past) < len(said):
            return []
        found += past
    return found
