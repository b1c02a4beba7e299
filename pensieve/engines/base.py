"""The engine interface, and what passes through it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pensieve.bank.claims import Claim
from pensieve.bank.note import Content, Note
from pensieve.errors import WorkError
from pensieve.text.question import Question


class EngineError(WorkError):
    """An engine failed. No other engine takes over."""


class Source(NamedTuple):
    """A note as it is put before an engine."""

    note: Note
    content: Content  # With only the passages that the token budget had room for.
    background: bool = False  # In scope, though it does not match the question.
    weight: float = 1.0  # Its score as a share of the best.
    stale: bool = False  # A model that may be used as a lead but not cited.


class Statement(NamedTuple):
    """Something that a fact says, and when."""

    text: str
    source: str
    date: str
    order: str = ""  # Tells apart statements of the same day.
    event: bool = False  # It happened; it is not a state that could change.


class Tool(NamedTuple):
    name: str
    description: str
    argument: str
    run: Callable[[str], object]  # Raises ToolRefused to send an error back.


class ToolRefused(Exception):
    """A tool call that is not carried out. The engine is told why, and goes on."""


@dataclass(frozen=True)
class Task:
    question: Question
    sources: Sequence[Source]
    max_tokens: int
    rules: Sequence[Source] = ()
    previous: Sequence[Claim] = ()  # Claims of the last answer whose citations still hold.
    tools: Sequence[Tool] = ()
    # The scope is itself the subject, so what does not match is worth a mention too.
    whole_scope: bool = False


class Engine(Protocol):
    """Nothing that an engine returns is trusted: callers pass it through `citations.check`."""

    name: str

    @property
    def llm_calls(self) -> int: ...

    @property
    def tokens(self) -> int: ...

    def answer(self, task: Task) -> list[Claim]:
        """Claims that answer the question, in reading order."""

    def observe(self, topics: Sequence[Sequence[Statement]]) -> list[list[Claim]]:
        """For each topic, what its statements amount to."""

    def extract(self, chunk: str) -> list[Claim]:
        """The facts in a piece of text, each citing it as `CHUNK`."""

    def structure(
        self, question: str, claims: Sequence[Claim], schema: Mapping[str, Any]
    ) -> object:
        """The claims, restated to fit a JSON Schema."""


CHUNK = "chunk"
EXTRACTIVE = "extractive"
AGENT = "agent"  # The author of what the calling agent submits. It is not an engine to choose.
