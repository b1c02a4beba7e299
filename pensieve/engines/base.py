"""The engine protocol, and the types that it takes and returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from pensieve.claims.cited_text import Claim
from pensieve.errors import WorkError
from pensieve.record import Record

CHUNK = "chunk"
EXTRACTIVE = "extractive"
AGENT = "agent"  # The author of text that the calling agent submits. Not an engine to choose.
ROUNDS = 8


class EngineError(WorkError):
    """Raised when an engine fails. There is no fallback to another engine."""


class TooManyRounds(EngineError):
    """Raised when the LLM keeps calling tools and never answers."""

    def __init__(self, rounds: int) -> None:
        super().__init__(f"The LLM was still calling tools after {rounds} rounds, and was stopped.")


class Relation(Record):
    """A verdict on a numbered fact: the numbers of the earlier ones that it repeats or replaces."""

    fact: int
    repeats: list[int]
    replaces: list[int]


class Tool(Record):
    name: str
    description: str
    argument: str  # The name of its one argument, which is a string.
    run: Callable[[str], object]


class ToolRefused(Exception):
    """Raised by a tool to refuse a call. The LLM is told why, and continues."""


class Engine(Protocol):
    """An LLM, or the built-in engine that only quotes. Callers check all results.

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

    def run(
        self,
        name: str,
        data: Any,
        schema: Mapping[str, Any],
        tools: Sequence[Tool] = (),
        *,
        rounds: int = ROUNDS,
        look_up: Callable[[], object] | None = None,
    ) -> Any:
        """Do the job that `prompts/<name>.md` describes, and return an answer that fits `schema`.

        If `data` holds no evidence, `look_up` gives the `notes` for an LLM that cannot call tools.
        """

    def probe(self) -> str:
        """Test the engine with a small request that has no bank data, and return a status line."""

    def extract(self, chunk: str, day: str) -> list[Claim]:
        """Return the facts in a piece of text from that day, each citing it as `CHUNK`."""

    def relate(self, facts: Sequence[Mapping[str, object]]) -> list[Relation]:
        """Return a verdict for each of the numbered facts that repeats or replaces another."""
