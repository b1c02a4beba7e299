"""Claude through the official SDK."""

import json
import time
from typing import Any

import anthropic
from anthropic.types import Message

from pensieve.bank.deadline import within
from pensieve.engines import schemas, tokens
from pensieve.engines.base import EngineError
from pensieve.engines.llm import Endless, Job, LlmEngine
from pensieve.errors import InputError

_MAX_TOKENS = 20_000  # Thinking counts toward it, so it is well above the longest answer.
_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 15
_CACHE = {"type": "ephemeral"}
_STOPS = {
    "max_tokens": "Claude's reply was cut off at its token limit. Ask a narrower question.",
    "refusal": "Claude refused the request.",
    "model_context_window_exceeded": "The request outgrew Claude's context window. Lower the recall budgets.",
    "schema_enforcement_failed": "Claude could not produce a reply that fits the schema. Simplify it, or try again.",
}


class AnthropicEngine(LlmEngine):
    name = "anthropic"

    def converse(self, job: Job) -> object:
        # History is only ever appended to, which the model's thinking and the prompt cache both depend on.
        messages: list[dict[str, object]] = [{"role": "user", "content": job.prompt}]
        request = self._request(job) | {"messages": messages}
        # The SDK's own retries would obey any Retry-After, however long.
        with anthropic.Anthropic(max_retries=0, timeout=self.config.llm_timeout_seconds) as client:
            for _ in range(job.rounds):
                reply = self._send(client, job, request)
                if reply.stop_reason not in ("tool_use", "pause_turn"):
                    return _final(reply)
                messages.append(
                    {"role": "assistant", "content": [block.to_dict() for block in reply.content]}
                )
                if results := _run_tools(job, reply):
                    messages.append({"role": "user", "content": results})
        raise Endless(job.rounds)

    def _request(self, job: Job) -> dict[str, Any]:
        try:
            schema = anthropic.transform_schema(dict(job.schema))
        except (ValueError, TypeError) as error:
            raise InputError(f"The API cannot take this schema: {error}") from None
        tools = [
            {
                "name": t.name,
                "description": t.description,
                "input_schema": schemas.record(**{t.argument: schemas.TEXT}),
            }
            for t in job.tools
        ]
        return {
            "model": self.config.llm_model,
            "max_tokens": _MAX_TOKENS,
            "system": [{"type": "text", "text": job.system, "cache_control": _CACHE}],
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
            **({"tools": tools, "cache_control": _CACHE} if tools else {}),
        }

    def _send(self, client: anthropic.Anthropic, job: Job, request: dict[str, Any]) -> Message:
        estimate = tokens.estimate(job.system + json.dumps(request["messages"], ensure_ascii=False))
        seconds = self.config.llm_timeout_seconds
        attempt = 0
        while True:
            attempt += 1
            self.ledger.admit(estimate)
            try:
                reply = within(seconds, lambda: client.messages.create(**request))
                if not (
                    isinstance(reply, Message) and isinstance(reply.content, list) and reply.usage
                ):
                    raise ValueError("it is not a message")
            except TypeError as error:  # How the SDK says that it found no credential.
                if "auth" not in str(error).lower():
                    raise
                raise EngineError(
                    "The anthropic engine has no credential. Set ANTHROPIC_API_KEY."
                ) from None
            except (anthropic.AnthropicError, TimeoutError, ValueError) as error:
                self.ledger.record(job.name, estimate, ok=False)
                wait = _retry_wait(error, attempt)
                if wait is None or wait > _LONGEST_WAIT_SECONDS or attempt == _ATTEMPTS:
                    raise EngineError(_explain(error, wait, seconds)) from None
                time.sleep(wait)
                continue
            usage = reply.usage
            cached = usage.cache_read_input_tokens or 0
            sent = (usage.input_tokens or 0) + cached + (usage.cache_creation_input_tokens or 0)
            self.ledger.record(
                job.name,
                sent,
                usage.output_tokens or 0,
                cached=cached,
                ok=reply.stop_reason not in _STOPS,
            )
            return reply


def _run_tools(job: Job, reply: Message) -> list[dict[str, object]]:
    results: list[dict[str, object]] = []
    for block in reply.content:
        if block.type == "tool_use":
            argument = (
                next(iter(block.input.values()), None) if isinstance(block.input, dict) else None
            )
            text, failed = job.call(block.name, argument, len(results))
            results.append(
                {
                    "type": "tool_result",
                    "tool_use_id": block.id,
                    "content": text,
                    "is_error": failed,
                }
            )
    return results


def _final(reply: Message) -> object:
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        raise EngineError(
            _STOPS.get(
                str(reply.stop_reason),
                f"Claude stopped for an unknown reason: {reply.stop_reason}.",
            )
        )
    try:
        return json.loads("".join(block.text for block in reply.content if block.type == "text"))
    except ValueError as error:
        raise EngineError(f"Claude's reply is not complete JSON ({error}). Try again.") from None


def _retry_wait(error: Exception, attempt: int) -> float | None:
    """Seconds to wait before trying again, or None when that would not help."""
    if isinstance(error, anthropic.APIStatusError) and (
        error.status_code == 429 or error.status_code >= 500
    ):
        asked = error.response.headers.get("retry-after", "")
        return float(asked) if asked.replace(".", "", 1).isdigit() else attempt / 2
    broken = isinstance(error, anthropic.APIConnectionError) and not isinstance(
        error, anthropic.APITimeoutError
    )
    return attempt / 2 if broken else None


def _explain(error: Exception, wait: float | None, seconds: int) -> str:
    if isinstance(error, TimeoutError | anthropic.APITimeoutError):
        return f"The Anthropic API did not answer within {seconds} s. Try again, or raise llm.timeout_seconds."
    if isinstance(error, anthropic.APIConnectionError):
        return "Cannot reach the Anthropic API. Check the network and ANTHROPIC_BASE_URL, or use --engine extractive."
    if not isinstance(error, anthropic.APIStatusError):
        return f"The call to the Anthropic API failed: {error}."
    status = error.status_code
    if status in (401, 403):
        return f"The Anthropic API refused the credential ({status}). Check ANTHROPIC_API_KEY."
    if status == 429:
        return f"The Anthropic API is rate-limiting this key (429). Try again in {max(wait or 0, 1):,.0f} s."
    if status >= 500:
        return f"The Anthropic API is overloaded or down ({status}). Try again later."
    return f"The Anthropic API refused the request ({status}): {error.message[:300]}"
