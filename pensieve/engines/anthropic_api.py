"""Claude through the official SDK."""

import json
from collections.abc import Callable, Sequence
from functools import partial

import anthropic
import httpx2

from pensieve.engines import provider, remote, strict_schemas
from pensieve.engines.base import EngineError, Overlong
from pensieve.engines.ledger import CUT_OFF, MAX_REPLY_TOKENS, Ledger, Meter
from pensieve.engines.provider import (
    FinalReply,
    InterimReply,
    Job,
    Json,
    Round,
    ToolCall,
    ToolResult,
    parameters,
)

_SERVER = remote.Server("The Anthropic API", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
_CACHE = {"type": "ephemeral"}
_FINISHED = ("end_turn", "stop_sequence")
_UNFINISHED = ("tool_use", "pause_turn")
_OVERLONG = {"max_tokens": CUT_OFF, "model_context_window_exceeded": remote.TOO_LONG}
_FAILURES = {
    "refusal": remote.REFUSED,
    "schema_enforcement_failed": (
        "The LLM could not produce a reply that fits the schema. Simplify it, or try again."
    ),
}


class AnthropicApi:
    default_model = "claude-sonnet-5-6"

    def __init__(self, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self._ledger = ledger

    def reply(self, job: Job, rounds: Sequence[Round]) -> FinalReply | InterimReply:
        request = _request(self._ledger.model, job, rounds)
        prompt = json.dumps(request, ensure_ascii=False)
        with _client(job.seconds) as client:
            reply = _SERVER.request(self._ledger, job, prompt, partial(_send, client, request))
        blocks = reply["content"]
        if reply["stop_reason"] in _FINISHED:
            texts = [block["text"] for block in blocks if block["type"] == "text"]
            return FinalReply(provider.json_in("".join(texts)))
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [ToolCall(use["name"], use["input"], use["id"]) for use in uses]
        return InterimReply(calls, {"role": "assistant", "content": blocks})


def _client(seconds: int) -> anthropic.Anthropic:
    try:
        # The SDK's own retries would obey any Retry-After, however long.
        return anthropic.Anthropic(max_retries=0, timeout=seconds)
    except (anthropic.AnthropicError, httpx2.InvalidURL) as error:
        raise EngineError(f"The anthropic engine cannot be set up: {error}.") from None


def _request(model: str, job: Job, rounds: Sequence[Round]) -> Json:
    # History is only appended to: the model's thinking and the prompt cache depend on that.
    messages: list[object] = [{"role": "user", "content": job.prompt}]
    for earlier in rounds:
        messages.append(earlier.message)
        if earlier.results:
            messages.append({"role": "user", "content": list(map(_block, earlier.results))})
    request: Json = {
        "model": model,
        "max_tokens": MAX_REPLY_TOKENS,
        "system": [{"type": "text", "text": job.asking_for_json(), "cache_control": _CACHE}],
        "messages": messages,
    }
    # A schema that the API cannot enforce, such as a map, is asked for in the prompt alone.
    if closed := strict_schemas.closed(job.schema):
        schema = anthropic.transform_schema(closed)
        request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    if job.tools:
        request["cache_control"] = _CACHE
        request["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": parameters(tool)}
            for tool in job.tools
        ]
    return request


def _block(result: ToolResult) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": result.call.id,
        "content": result.text,
        "is_error": result.is_error,
    }


def _send(client: anthropic.Anthropic, request: Json, meter: Meter) -> Json:
    """Send one request and return the reply, converting the SDK's errors to Pensieve's."""
    try:
        reply = _receive(client, request, meter)
        provider.count_input(reply["usage"], meter)
        if reply["stop_reason"] is None:
            raise _SERVER.broke_off()
        meter.reported = reply["usage"].get("output_tokens")
    except (anthropic.APITimeoutError, httpx2.TimeoutException):
        raise TimeoutError from None
    except anthropic.APIConnectionError:
        raise _SERVER.unreachable() from None
    except httpx2.HTTPError:
        raise _SERVER.broke_off() from None
    except anthropic.APIStatusError as error:
        if error.response.is_success:  # An error event, in a stream that began well.
            raise _SERVER.broke_off(error.message) from None
        retry_after = error.response.headers.get("retry-after", "")
        raise _SERVER.failure(error.status_code, error.message, retry_after) from None
    except anthropic.AnthropicError as error:
        raise EngineError(f"The call to the Anthropic API failed: {error}.") from None
    except TypeError as error:
        if "auth" in str(error).lower():  # How the SDK says that it found no credential.
            meter.sent = 0
            raise EngineError(
                "The anthropic engine has no credential. Set ANTHROPIC_API_KEY."
            ) from None
        raise _SERVER.garbled() from None
    except (ValueError, LookupError, AttributeError, RuntimeError):
        raise _SERVER.garbled() from None
    stop = reply["stop_reason"]
    if stop in _OVERLONG:
        raise Overlong(_OVERLONG[stop])
    if stop not in (*_FINISHED, *_UNFINISHED):
        raise EngineError(_FAILURES.get(stop) or remote.unknown_stop(stop))
    return reply


def _receive(client: anthropic.Anthropic, request: Json, meter: Meter) -> Json:
    """Return the API's reply. It is streamed, so its tokens are counted even if it never ends."""
    with client.messages.stream(**request) as stream:
        if "event-stream" not in stream.response.headers.get("content-type", ""):
            return anthropic.types.Message.model_validate_json(stream.response.read()).to_dict()
        started = False
        for event in stream:
            if event.type == "message_start":
                started = True
                provider.count_input(event.message.usage.to_dict(), meter)
            elif event.type == "content_block_delta":
                provider.count_delta(vars(event.delta), meter)
        if not started:
            raise _SERVER.broke_off()
        return stream.get_final_message().to_dict()
