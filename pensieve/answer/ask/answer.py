"""What goes into `ask` and what comes out of it, for one bank."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pensieve.answer.routes import wrong
from pensieve.answer.routes.wrong import Mark
from pensieve.bank.note import Note
from pensieve.record import Record
from pensieve.search.anchor import Doubt
from pensieve.search.ranking.confidence import ANSWERED
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.models.states import StaleModel

CLUE = "Clue"  # The label of what a person wrote in a slow note.
CONFIRM = "Confirm"  # The label of the remark that gives the command for confirming a passage.
NO_ANSWER = "No answer"  # The label of the remark that says so.


class Inquiry:
    """A question to one bank, with what readers have said of its earlier answers."""

    def __init__(self, view: View, question: Question, marks: Iterable[Mark] | None = None) -> None:
        """`marks` are of wrong answers. By default they are the bank's own."""
        self.view, self.question = view, question
        self.skip = wrong.places(view, question, marks)  # The passages that do not answer it.
        self.confirmed: Briefing | None = None  # An answer that was confirmed outside MEMORY.md.

    @cached_property
    def ranker(self) -> Ranker:
        """Its ranker by words alone, which System 1 and the hooks share."""
        return Ranker(self.view, self.question, by_meaning=False, skip=self.skip)


class Remark(Record):
    """A line of a briefing that leads to no note, such as a gap or a command to run."""

    text: str
    label: str | None = None


class Spent(Record):
    reads: int = 0
    searches: int = 0
    calls: int = 0
    llm_calls: int = 0


class Briefing(Record):
    """A bank's answer: the hits that it shows, in four parts, and how it came by them.

    `briefing.make` makes each one.
    """

    view: View
    outcome: str  # answered, partial or unknown
    fit: str  # The outcome before its hits' own doubts, and so by the notes alone.
    known: Sequence[Hit] = ()
    pitfalls: Sequence[Hit] = ()
    path: Sequence[Hit] = ()
    explore: Sequence[Hit | Remark] = ()
    doubts: Sequence[Doubt] = ()  # About the answer as a whole, as when a newer note differs.
    changes: Sequence[Hit] = ()  # Their citations of changed code. They open the pitfalls.
    sources: Sequence[str] = ()  # The ids of the notes that were read for it.
    # Whether the first hit is known to be on the subject. If not, the hits get no remarks.
    is_on_the_point: bool = True
    drifted: Sequence[str] = ()  # Quoted notes that cite code which has changed or gone.
    stale_models: "Sequence[StaleModel]" = ()  # They would have answered, were they fresh.
    via: str = "search"  # route, model, slow, graph or search
    engine: str = "extractive"
    spent: Spent = Spent()
    stopped: str = "answered"  # answered, budget or no_new_information
    dropped: int = 0  # Claims of an LLM whose citations did not hold.
    trace: Sequence[str] = ()
    learned: str | None = None  # route or slow

    @property
    def is_sure(self) -> bool:
        return self.outcome == ANSWERED

    @property
    def system(self) -> int:
        return 1 if self.via in ("route", "model") else 2

    @property
    def hits(self) -> list[Hit]:
        """What it shows, without what it only points to."""
        return [*self.known, *self.pitfalls, *self.path]

    @property
    def first(self) -> Hit | None:
        """The hit that it offers as the answer. A person's clue is none."""
        return next((hit for hit in self.hits if hit.caption != CLUE), None)

    @property
    def pointers(self) -> list[Hit]:
        """Its lines to explore that name a note."""
        return [line for line in self.explore if isinstance(line, Hit)]

    def adding(self, *lines: Hit | Remark) -> "Briefing":
        """Return the briefing with more lines to explore."""
        return self._replace(explore=[*self.explore, *lines])


def notes_of(hits: Sequence[Hit]) -> list[Note]:
    """Return the notes that the hits are from, each once."""
    return list(dict.fromkeys(hit.note for hit in hits))
