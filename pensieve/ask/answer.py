"""What `ask` returns."""

from collections.abc import Sequence

from pensieve.models.verdict import StaleModel
from pensieve.record import Record
from pensieve.text import citations

CONFIRM = "Confirm"  # The label of the line that gives the command for confirming a passage.


class Line(Record):
    text: str
    source: str | None  # None for a line that no note states, such as a gap or a commit.
    label: str | None = None
    path: str | None = None  # From the project's root. In a layer it is absolute.
    line: int | None = None
    heading: str | None = None  # The note's title, and the headings down to the passage.
    drift: Sequence[str] = ()  # How the code that the passage rests on has changed, if it has.
    layer: str | None = None  # The bank that it is from, unless that is the project's.


class Briefing(Record):
    known: list[Line]
    pitfalls: list[Line]
    path: list[Line]
    explore: list[Line]


def shown_in(lines: Briefing) -> list[Line]:
    """Return a briefing's lines, without those under To Explore."""
    return [*lines.known, *lines.pitfalls, *lines.path]


def with_short_citations(lines: Briefing) -> Briefing:
    """Return the briefing with each cited path given only once. To Explore stays as it is."""
    texts = iter(citations.shorten([line.text for line in shown_in(lines)]))
    known, pitfalls, path = (
        [line._replace(text=next(texts)) for line in part]
        for part in (lines.known, lines.pitfalls, lines.path)
    )
    return Briefing(known, pitfalls, path, lines.explore)


class Spent(Record):
    reads: int
    searches: int
    calls: int
    llm_calls: int


class Answer(Record):
    system: int
    via: str  # route, model, slow, graph or search
    outcome: str  # answered, partial or unknown
    briefing: Briefing
    sources: list[str]
    spent: Spent
    stopped: str = "answered"  # answered, budget or no_new_information
    learned: str | None = None  # route or slow
    engine: str = "extractive"
    dropped: int = 0  # Claims of an LLM whose citations did not hold.
    stale_models: Sequence[StaleModel] = ()  # They would have answered, were they fresh.
    drifted: Sequence[str] = ()  # Sources that cite code which has changed or gone.
    trace: Sequence[str] = ()
    language: str = "english"  # Of the question, and so of the briefing's own words.
