"""What an LLM provider must do: turn a job, and the rounds so far, into the LLM's next reply."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from pensieve.bank import templates
from pensieve.engines.base import Tool
from pensieve.engines.ledger import Ledger
from pensieve.engines.schemas import TEXT, Schema, record
from pensieve.record import Record

Json = dict[str, Any]


class Job(Record):
    name: str
    system: str
    prompt: str
    schema: Schema
    seconds: int  # The time limit for each request.
    tools: Sequence[Tool] = ()
    needs_tools: bool = False  # The prompt has no evidence, so only the tools can give any.
    is_divisible: bool = False  # The caller can ask for it in parts, if it is `Overlong`.

    def asking_for_json(self) -> str:
        """Return the system prompt with the schema in it, since a server may not enforce one."""
        schema = json.dumps(self.schema, ensure_ascii=False, separators=(",", ":"))
        return self.system + "\n" + templates.render("prompts/json.md", schema=schema)


class ToolCall(Record):
    tool: str
    argument: object  # As the LLM gave it, unchecked.
    id: str = ""


class ToolResult(Record):
    call: ToolCall
    text: str
    is_error: bool


class FinalReply(Record):
    answer: object


class InterimReply(Record):
    """A reply after which the LLM goes on, once it has the results of its calls."""

    calls: Sequence[ToolCall]
    message: object = None  # The reply in the provider's own form, to be sent back.


class Round(Record):
    message: object
    results: Sequence[ToolResult]


class ToolsUnusable(Exception):
    """Raised by a provider to have the job done again without tools. The message says why."""


class Provider(Protocol):
    default_model: str

    def __init__(self, ledger: Ledger, warn: Callable[[str], None]) -> None: ...

    def reply(self, job: Job, rounds: Sequence[Round]) -> FinalReply | InterimReply:
        """Send one turn to `ledger.model`. Each request goes through `ledger.metered`."""


def parameters(tool: Tool) -> Schema:
    """Return the schema of a tool's input."""
    return record(**{tool.argument: TEXT})
