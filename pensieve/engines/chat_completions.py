"""The engine for any Chat Completions server. It drops the features that the server refuses."""

import json
from contextlib import closing

from pensieve.bank.folder import Bank
from pensieve.engines import remote, replies, schemas, strict_schemas
from pensieve.engines.base import EngineError, Tool, TooManyRounds
from pensieve.engines.chat_wire import Connection, Json, Refusal, Reply
from pensieve.engines.deadline import within
from pensieve.engines.llm import Job, LlmEngine
from pensieve.record import Record

_MODELS_NAMED = 8
_MOST_CHARS_A_TOKEN = 6  # English averages about 4, and other languages fewer.
_SMALLEST_CONTEXT = 1_000  # A lower count is a placeholder, or leaves out cached tokens.
_NO_TOOLS = "so the LLM gets one request with the evidence in it, and can look nothing up."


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


class _ToolsUnusable(Exception):
    """Raised when the job has to be retried without tools."""


class ChatCompletionsEngine(LlmEngine):
    name = "openai"

    def __init__(self, bank: Bank, *, automatic: bool = False) -> None:
        super().__init__(bank, automatic=automatic)
        self._features = set(_FEATURES)  # A feature is removed once the server refuses it.

    def converse(self, job: Job) -> object:
        with closing(Connection(self.timeout_seconds)) as connection:
            if not self.model:
                self.ledger.model = self._only_model(connection)
            result = self._converse(connection, job)
        if _SCHEMA not in self._features:
            self.warn(
                f"{connection.server.name} takes no JSON schema, "
                "so the reply's shape is asked for in the prompt and checked afterwards."
            )
        return result

    def _converse(self, connection: Connection, job: Job) -> object:
        if not job.tools:
            return replies.read(self._send(connection, job, _opening(job)).text)
        try:
            return self._tool_loop(connection, job)
        except _ToolsUnusable as reason:
            alone = job.without_tools()
            reply = self._send(connection, alone, _opening(alone))
            self.warn(f"{connection.server.name} {reason}, {_NO_TOOLS}")
            return replies.read(reply.text)

    def _tool_loop(self, connection: Connection, job: Job) -> object:
        messages = _opening(job)
        for round_number in range(job.rounds):
            reply = self._send(connection, job, messages)
            if reply.calls:
                messages += [reply.as_message(), *_run_tools(job, reply)]
            elif round_number == 0 and job.look_up:
                # A server may ignore tools, or enforce the schema so early that none can be called.
                raise _ToolsUnusable("called no tool")
            else:
                return replies.read(reply.text)
        raise TooManyRounds(job.rounds)

    def _send(self, connection: Connection, job: Job, messages: list[Json]) -> Reply:
        """Send a request and return the reply. If it is refused, retry with fewer features."""
        line = remote.Requester(connection.server, self.ledger, self.timeout_seconds)
        prompt = json.dumps(messages, ensure_ascii=False)

        def send(meter: remote.Meter) -> Reply:
            return connection.complete(self._request(job, messages), meter)

        while True:
            if job.tools and not self._features >= {_TOOLS, _SCHEMA}:
                raise _ToolsUnusable("refuses tools or a JSON schema")
            try:
                reply = line.request(job.name, prompt, send)
            except Refusal as refusal:
                self._features -= self._to_blame(refusal, job)
                continue
            if _was_truncated(prompt, reply):
                self.warn(
                    f"{connection.server.name} seems to have read only part of the request, so "
                    "the LLM may have missed evidence. Give it a larger context "
                    "(for Ollama, set OLLAMA_CONTEXT_LENGTH)."
                )
            return reply

    def _to_blame(self, refusal: Refusal, job: Job) -> set[Feature]:
        """Return the features to drop: the one that the refusal names, else all but streaming."""
        suspects = [feature for feature in _FEATURES if feature in self._features]
        if not job.tools and _TOOLS in suspects:
            suspects.remove(_TOOLS)
        for feature in suspects:
            if any(word in refusal.detail for word in feature.words):
                return {feature}
        if "context" in refusal.detail:
            raise EngineError(f"{remote.TOO_LONG} {refusal}")
        # Only a streamed reply can be metered as it arrives, so drop streaming only if named.
        if unnamed := set(suspects) - {_STREAM}:
            return unnamed
        raise refusal

    def _request(self, job: Job, messages: list[Json]) -> Json:
        request: Json = {"model": self.model, "messages": messages}
        if job.tools:
            request["tools"] = [_declared(tool) for tool in job.tools]
        if _SCHEMA in self._features:
            request["response_format"] = _response_format(job)
        elif _JSON_MODE in self._features:
            request["response_format"] = {"type": "json_object"}
        if _LIMIT in self._features:
            request["max_completion_tokens"] = remote.MAX_REPLY_TOKENS
        if _STREAM in self._features:
            request["stream"] = True
        if self._features >= {_STREAM, _USAGE}:
            request["stream_options"] = {"include_usage": True}
        return request

    def _only_model(self, connection: Connection) -> str:
        """Return the server's model if it offers exactly one. Otherwise raise EngineError."""
        try:
            names = within(self.timeout_seconds, connection.models)
        except TimeoutError:
            raise remote.timed_out(connection.server.name, self.timeout_seconds) from None
        if len(names) == 1:
            return names[0]
        message = "The openai engine needs a model's name. Set PENSIEVE_MODEL or llm.model."
        if names:
            message += f" The server offers {remote.excerpt(', '.join(names[:_MODELS_NAMED]))}."
        raise EngineError(message)


def _was_truncated(prompt: str, reply: Reply) -> bool:
    """Whether the server counted too few tokens to have read the whole prompt."""
    chars = len(" ".join(prompt.split()))  # A run of spaces can be a single token.
    return _SMALLEST_CONTEXT <= reply.prompt_tokens < chars / _MOST_CHARS_A_TOKEN


def _opening(job: Job) -> list[Json]:
    return [
        {"role": "system", "content": job.asking_for_json()},
        {"role": "user", "content": job.prompt},
    ]


def _declared(tool: Tool) -> Json:
    parameters = schemas.record(**{tool.argument: schemas.TEXT})
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _response_format(job: Job) -> Json:
    schema = strict_schemas.closed(job.schema)
    strict = schema is not None and strict_schemas.is_plain(schema)
    shape = {"name": job.name, "schema": schema or job.schema, "strict": strict}
    return {"type": "json_schema", "json_schema": shape}


def _run_tools(job: Job, reply: Reply) -> list[Json]:
    results = []
    for position, call in enumerate(reply.calls.values()):
        function = call["function"]
        try:
            arguments = json.loads(function["arguments"])
        except (ValueError, RecursionError):
            arguments = None
            function["arguments"] = "{}"  # Servers refuse a history that they cannot parse.
        text, _ = job.call(function["name"], arguments, position)
        results.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    return results
