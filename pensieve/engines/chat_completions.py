"""The provider for any Chat Completions server. It drops the features that the server refuses."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from pensieve.engines import provider, remote, strict_schemas
from pensieve.engines.base import EngineError, Overlong, Tool
from pensieve.engines.chat_wire import Completion, Connection, Refusal
from pensieve.engines.ledger import MAX_REPLY_TOKENS, Ledger
from pensieve.engines.provider import (
    FinalReply,
    InterimReply,
    Job,
    Json,
    Round,
    ToolsUnusable,
    parameters,
)
from pensieve.record import Record

_MODELS_NAMED = 8
_MOST_CHARS_A_TOKEN = 6  # English averages about 4, and other languages fewer.
_SMALLEST_CONTEXT = 1_000  # A lower count is a placeholder, or leaves out cached tokens.


class Feature(Record):
    """An optional part of a request, which some servers refuse."""

    name: str
    words: tuple[str, ...]  # A refusal that contains one of these words is about this feature.


_TOOLS = Feature("tools", ("tool", "function"))
_SCHEMA = Feature("schema", ("response_format", "schema", "grammar", "structured"))
_JSON_MODE = Feature("JSON mode", ("response_format", "json_object", "json mode"))
_LIMIT = Feature(
    "limit", ("max_completion_tokens", "max_tokens", "in the completion", "output tokens")
)
_USAGE = Feature("usage", ("stream_options", "include_usage"))
_STREAM = Feature("stream", ("stream",))
_FEATURES = (_TOOLS, _SCHEMA, _JSON_MODE, _LIMIT, _USAGE, _STREAM)


class ChatCompletions:
    default_model = ""  # The server's own, if it has only one.

    def __init__(self, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self._ledger, self._warn = ledger, warn
        self._features = set(_FEATURES)  # A feature is removed once the server refuses it.

    def reply(self, job: Job, rounds: Sequence[Round]) -> FinalReply | InterimReply:
        messages = _messages(job, rounds)
        with closing(Connection(job.seconds)) as connection:
            self._ledger.model = self._ledger.model or _only_model(connection, job.seconds)
            completion = self._complete(connection, job, messages)
        server = connection.server.name
        if _was_truncated(messages, completion):
            if job.is_divisible:
                raise Overlong(remote.TOO_LONG)
            self._warn(
                f"{server} seems to have read only part of the request, so the LLM may have missed "
                "evidence. Give it a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH)."
            )
        if _SCHEMA not in self._features:
            self._warn(
                f"{server} takes no JSON schema, "
                "so the reply's shape is asked for in the prompt and checked afterwards."
            )
        if job.tools and completion.calls:
            return completion.as_interim()
        if job.needs_tools and not rounds:
            # A server may ignore tools, or enforce the schema so early that none can be called.
            raise ToolsUnusable(f"{server} called no tool")
        return FinalReply(provider.json_in(completion.text))

    def _complete(self, connection: Connection, job: Job, messages: list[object]) -> Completion:
        """Send a request and return the reply. If it is refused, retry with fewer features."""
        prompt = json.dumps(messages, ensure_ascii=False)
        while not job.tools or self._features >= {_TOOLS, _SCHEMA}:
            send = partial(connection.complete, self._request(job, messages))
            try:
                return connection.server.request(self._ledger, job, prompt, send)
            except Refusal as refusal:
                self._features -= self._to_blame(refusal, job)
        raise ToolsUnusable(f"{connection.server.name} refuses tools or a JSON schema")

    def _to_blame(self, refusal: Refusal, job: Job) -> set[Feature]:
        """Return the features to drop: the one that the refusal names, else all but streaming."""
        suspects = [feature for feature in _FEATURES if feature in self._features]
        if not job.tools and _TOOLS in suspects:
            suspects.remove(_TOOLS)
        for feature in suspects:
            if any(word in refusal.detail for word in feature.words):
                return {feature}
        if "context" in refusal.detail:
            raise Overlong(f"{remote.TOO_LONG} {refusal}")
        # Only a streamed reply can be metered as it arrives, so drop streaming only if named.
        if unnamed := set(suspects) - {_STREAM}:
            return unnamed
        raise refusal

    def _request(self, job: Job, messages: list[object]) -> Json:
        request: Json = {"model": self._ledger.model, "messages": messages}
        if job.tools:
            request["tools"] = [_declared(tool) for tool in job.tools]
        if _SCHEMA in self._features:
            request["response_format"] = _response_format(job)
        elif _JSON_MODE in self._features:
            request["response_format"] = {"type": "json_object"}
        if _LIMIT in self._features:
            request["max_completion_tokens"] = MAX_REPLY_TOKENS
        if _STREAM in self._features:
            request["stream"] = True
        if self._features >= {_STREAM, _USAGE}:
            request["stream_options"] = {"include_usage": True}
        return request


def _only_model(connection: Connection, seconds: int) -> str:
    """Return the server's model if it offers exactly one. Otherwise raise EngineError."""
    names = connection.server.within(seconds, connection.models)
    if len(names) == 1:
        return names[0]
    message = "The openai engine needs a model's name. Set PENSIEVE_MODEL or llm.model."
    if names:
        message += f" The server offers {remote.excerpt(', '.join(names[:_MODELS_NAMED]))}."
    raise EngineError(message)


def _was_truncated(messages: list[object], completion: Completion) -> bool:
    """Whether the server counted too few tokens to have read all the messages."""
    words = json.dumps(messages, ensure_ascii=False).split()
    chars = len(" ".join(words))  # A run of spaces can be a single token.
    return _SMALLEST_CONTEXT <= completion.prompt_tokens < chars / _MOST_CHARS_A_TOKEN


def _messages(job: Job, rounds: Sequence[Round]) -> list[object]:
    messages: list[object] = [
        {"role": "system", "content": job.asking_for_json()},
        {"role": "user", "content": job.prompt},
    ]
    for earlier in rounds:
        messages.append(earlier.message)
        for result in earlier.results:
            messages.append(
                {"role": "tool", "tool_call_id": result.call.id, "content": result.text}
            )
    return messages


def _declared(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": parameters(tool)}
    return {"type": "function", "function": function}


def _response_format(job: Job) -> Json:
    schema = strict_schemas.closed(job.schema)
    strict = schema is not None and strict_schemas.is_plain(schema)
    shape = {"name": job.name, "schema": schema or job.schema, "strict": strict}
    return {"type": "json_schema", "json_schema": shape}
