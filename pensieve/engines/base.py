"""The engine protocol, and the types that it takes and returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from pensieve.bank.note import Content, Note
from pensieve.claims.cited_text import Claim
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.text.question import Question


class EngineError(WorkError):
    """Raised when an engine fails. There is no fallback to another engine."""


class TooManyRounds(EngineError):
    """The model kept calling tools and never answered."""

    def __init__(self, rounds: int) -> None:
        super().__init__(f"The LLM was still calling tools after {rounds} rounds, and was stopped.")


class Source(Record):
    """A note given to an engine as evidence."""

    note: Note
    content: Content  # With only the passages that the token budget had room for.
    stale: bool = False  # A model that may be used as a lead but not cited.


class Relation(Record):
    """A verdict on a numbered fact: the numbers of the earlier ones that it repeats or replaces."""

    fact: int
    repeats: list[int]
    replaces: list[int]


class Tool(Record):
    name: str
    description: str
    argument: str
    run: Callable[[str], object]  # Raises ToolRefused to send an error back.


class ToolRefused(Exception):
    """Raised to refuse a tool call. The engine is told why, and continues."""


class Task(Record):
    question: Question
    sources: Sequence[Source]
    max_tokens: int
    rules: Sequence[Source] = ()
    previous: Sequence[Claim] = ()  # Claims of the last answer whose citations still hold.
    tools: Sequence[Tool] = ()
    omitted: int = 0  # How many notes in scope are not among the sources.
    only_changes: bool = False  # The sources are just what changed since `previous` was written.


class Engine(Protocol):
    """Every job that an engine can be given. Callers check all results.

    An engine whose `can_read` is false has no LLM, and raises InputError for jobs that need one.
    Where Pensieve can do such a job by matching words, the caller checks `can_read` first.
    """

    name: str
    can_read: bool
    warnings: list[str]  # The warnings so far, kept for work that runs in the background.

    @property
    def llm_calls(self) -> int: ...

    @property
    def tokens(self) -> int: ...

    def probe(self) -> str:
        """Test the engine with a small request that has no bank data, and return a status line."""

    def extract(self, chunk: str, day: str) -> list[Claim]:
        """Return the facts in a piece of text from that day, each citing it as `CHUNK`."""

    def relate(self, facts: Sequence[Mapping[str, object]]) -> list[Relation]:
        """Return a verdict for each of the numbered facts that repeats or replaces another."""

    def answer(self, task: Task) -> list[Claim]:
        """Return the claims that answer the task's question from its sources."""

    def structure(
        self, question: str, claims: Sequence[Claim], schema: Mapping[str, Any]
    ) -> object:
        """Restate the claims as data that fits a JSON Schema."""

    def explore(self, context: Mapping[str, object], tools: Sequence[Tool], rounds: int) -> Any:
        """Research a question with the tools, and return a `schemas.BRIEFING`."""

    def draft_notes(self, messages: Sequence[Mapping[str, str]]) -> list[dict[str, Any]]:
        """Draft the entries worth keeping from a conversation, in the form of `schemas.DRAFTS`."""


CHUNK = "chunk"
EXTRACTIVE = "extractive"
AGENT = "agent"  # The author of text that the calling agent submits. Not an engine to choose.
