"""Reading replies: the JSON in one that no schema was enforced on, and Claude's token counts."""

import json
import re
from contextlib import suppress

from pensieve.engines.base import EngineError
from pensieve.engines.ledger import Meter
from pensieve.engines.provider import Json

_TAG = "(?:think|thinking|thought|reasoning)"
_REASONING_START = re.compile(rf"(?i)\s*[<\[]{_TAG}[>\]]")
_REASONING_END = re.compile(rf"(?i)[<\[]/{_TAG}[>\]]")
_OBJECT_START = re.compile(r'\{\s*["}]')


def read(text: str) -> object:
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
