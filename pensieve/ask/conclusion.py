"""What System 2 concludes from the notes that it has read."""

from collections.abc import Sequence

from pensieve.ask.answer import Briefing, Line
from pensieve.ask.exploration import Exploration
from pensieve.bank.note import Note
from pensieve.record import Record
from pensieve.text.question import Question


class Conclusion(Record):
    outcome: str
    briefing: Briefing
    sources: list[Note]
    undated: Question | None = None  # The question without its period, if dates settled that.


def notes_of(run: Exploration, lines: Sequence[Line]) -> list[Note]:
    return [run.view.require(name) for name in dict.fromkeys(line.source for line in lines) if name]


def quoting(lines: Sequence[Line], notes: Sequence[Note]) -> list[Line]:
    return [line for line in lines if any(line.source == note.id for note in notes)]
