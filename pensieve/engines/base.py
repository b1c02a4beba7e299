"""The engine interface, and what passes through it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from pensieve.bank.note import Content, Note
from pensieve.claims.cited_text import Claim
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.text.question import Question


class EngineError(WorkError):
    """An engine failed. No other engine takes over."""


class TooManyRounds(EngineError):
    """The model kept calling tools and never answered."""

    def __init__(self, rounds: int) -> None:
        super().__init__(f"The LLM was still calling tools after {rounds} rounds, and was stopped.")


class Source(Record):
    """A note as it is put before an engine."""

    note: Note
    content: Content  # With only the passages that the token budget had room for.
    stale: bool = False  # A model that may be used as a lead but not cited.


class DatedText(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def date(self) -> str: ...


class Comparison(Record):
    """A new statement, and the earlier ones that are nearest to it."""

    new: DatedText
    earlier: Sequence[DatedText]


class Relation(Record):
    """Positions among a comparison's earlier statements."""

    repeats: list[int]
    replaces: list[int]


class Tool(Record):
    name: str
    description: str
    argument: str
    run: Callable[[str], object]  # Raises ToolRefused to send an error back.


class ToolRefused(Exception):
    """A tool call that is not carried out. The engine is told why, and goes on."""


class Task(Record):
    question: Question
    sources: Sequence[Source]
    max_tokens: int
    rules: Sequence[Source] = ()
    previous: Sequence[Claim] = ()  # Claims of the last answer whose citations still hold.
    tools: Sequence[Tool] = ()


class Engine(Protocol):
    """Every job that an engine can be given. Callers check whatever comes back.

    An engine that cannot read raises InputError for the jobs that take a reader. Where Pensieve
    has a way to do such a job by words alone, the caller asks `can_read` first.
    """

    name: str
    can_read: bool
    warnings: list[str]  # What it has warned of, for work that runs in the background.

    @property
    def llm_calls(self) -> int: ...

    @property
    def tokens(self) -> int: ...

    def probe(self) -> str:
        """Make one small request that holds nothing from the bank, and say how it went."""

    def extract(self, chunk: str) -> list[Claim]:
        """The facts in a piece of text, each citing it as `CHUNK`."""

    def relate(self, comparisons: Sequence[Comparison]) -> list[Relation | None]:
        """What each new statement repeats or replaces, or None where there is no verdict."""

    def answer(self, task: Task) -> list[Claim]:
        """The claims that answer a question from the evidence."""

    def structure(
        self, question: str, claims: Sequence[Claim], schema: Mapping[str, Any]
    ) -> object:
        """The claims restated to fit a JSON Schema."""

    def explore(self, context: Mapping[str, object], tools: Sequence[Tool], rounds: int) -> Any:
        """A briefing in the form of `schemas.BRIEFING`, found by calling the tools."""

    def draft_notes(self, messages: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        """The entries that a conversation is worth, in the form of `schemas.DRAFTS`."""


CHUNK = "chunk"
EXTRACTIVE = "extractive"
AGENT = "agent"  # The author of what the calling agent submits. It is not an engine to choose.
