"""The engines' names and errors, and the tools that an LLM can be given."""

from collections.abc import Callable

from pensieve.errors import WorkError
from pensieve.record import Record

EXTRACTIVE = "extractive"  # The built-in engine, which has no LLM and only quotes.
AGENT = "agent"  # The author of text that the calling agent submits. Not an engine to choose.


class EngineError(WorkError):
    """Raised when an engine fails. There is no fallback to another engine."""


class Overlong(EngineError):
    """Raised when a request or its reply passes a limit of size or time. A smaller job may not."""


class TooManyRounds(EngineError):
    """Raised when the LLM keeps calling tools and never answers."""

    def __init__(self, rounds: int) -> None:
        super().__init__(f"The LLM was still calling tools after {rounds} rounds, and was stopped.")


class Tool(Record):
    name: str
    description: str
    argument: str  # The name of its one argument, which is a string.
    run: Callable[[str], object]


class ToolRefused(Exception):
    """Raised by a tool to refuse a call. The LLM is told why, and continues."""
