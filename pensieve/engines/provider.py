"""What an LLM provider must do: turn a job, and the rounds so far, into the LLM's next reply.

The functions at the end read a reply for it: its JSON, and its counts of tokens.
"""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from pensieve.bank import templates
from pensieve.engines.base import EngineError, Tool
from pensieve.engines.ledger import Ledger, Meter
from pensieve.engines.schemas import TEXT, Schema, record
from pensieve.record import Record

Json = dict[str, Any]
_TAG = "(?:think|thinking|thought|reasoning)"
_REASONING_START = re.compile(rf"(?i)\s*[<\[]{_TAG}[>\]]")
_REASONING_END = re.compile(rf"(?i)[<\[]/{_TAG}[>\]]")
_OBJECT_START = re.compile(r'\{\s*["}]')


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


def json_in(text: str) -> object:
    """Parse the JSON in a reply, ignoring any reasoning, code fence or remarks around it."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    answer = _after_reasoning(text)
    start = _OBJECT_START.search(answer)
    if start is None:
        raise EngineError("The LLM replied with no JSON. Try again, or use a stronger model.")
    try:
        return json.JSONDecoder(strict=False).raw_decode(answer, start.start())[0]
    except (ValueError, RecursionError) as error:
        raise EngineError(f"The LLM's reply is not complete JSON ({error}). Try again.") from None


def _after_reasoning(text: str) -> str:
    """Return the reply without its leading reasoning, which may hold drafts of the answer.

    The opening tag may be missing, because some chat templates put it in the prompt.
    """
    if text.lstrip().startswith(("{", "```")):
        return text  # A tag further on is part of the answer.
    if end := _REASONING_END.search(text):
        return text[end.end() :]
    return "" if _REASONING_START.match(text) else text


# Anthropic's stream, which both its API and the `claude` client send


def count_input(usage: Json, meter: Meter) -> None:
    """Set the meter's input tokens, adding the cache reads and writes that `input_tokens` omits."""
    meter.cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    meter.sent = (usage.get("input_tokens") or 0) + meter.cached + written


def count_delta(delta: Json, meter: Meter) -> None:
    """Count what one event adds to the reply."""
    meter.add("".join(delta.get(field, "") for field in ("text", "thinking", "partial_json")))
