"""The engine interface, and what passes through it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from pensieve.bank.note import Content, Note
from pensieve.claims.cited_text import Claim
from pensieve.errors import WorkError
from pensieve.record import Record
from pensieve.text.question import Question


class EngineError(WorkError):
    """An engine failed. No other engine takes over."""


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
    """Nothing that an engine returns is trusted: callers pass it through `citations.check`.

    An LLM's further jobs are those of `llm.LlmEngine`. Without one, `select/` does them.
    """

    name: str

    @property
    def llm_calls(self) -> int: ...

    @property
    def tokens(self) -> int: ...

    def extract(self, chunk: str) -> list[Claim]:
        """The facts in a piece of text, each citing it as `CHUNK`."""


CHUNK = "chunk"
EXTRACTIVE = "extractive"
AGENT = "agent"  # The author of what the calling agent submits. It is not an engine to choose.
