"""A stand-in for a Chat Completions server. It refuses what the protocol does not allow."""

import json
import re

from tests.loopback import (
    Loopback,
    has_dangling_reference,
    ids,
    is_open_object,
    nodes_of,
    says,
    text_of,
)

_KEYS = set(
    "model messages tools response_format max_completion_tokens stream stream_options".split()
)
_STOPS = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "refusal": "content_filter",
}
_REASONING = 'A draft: {"claims": []}'
_PIECE_CHARS = 7


class FakeChat(Loopback):
    engine = "openai"
    path = "/v1/chat/completions"

    def __init__(self):
        super().__init__()
        self.models = ["vendor/small:8b"]
        self.needs_key = True
        self.lacks = {}  # The failure that a request gets if its JSON holds this text.

    def environment(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "PENSIEVE_MODEL": self.models[0],
            "PENSIEVE_ENGINE": self.engine,
        }

    def accepts(self, headers):
        return headers["Authorization"] == ("Bearer dummy" if self.needs_key else None)

    def listing(self, path):
        models = [
            {"id": m, "object": "model", "created": 0, "owned_by": "test"} for m in self.models
        ]
        return path == "/v1/models" and {"object": "list", "data": models}

    def lack_in(self, request):
        sent = json.dumps({key: value for key, value in request.items() if key != "messages"})
        return next((failure for text, failure in self.lacks.items() if text in sent), None)

    def fault_in(self, request):
        messages, asked = request["messages"], request.get("response_format", {})
        rules = {
            "unknown parameter": request.keys() - _KEYS,
            "unknown model": request["model"] not in self.models,
            "stream_options without stream": "stream_options" in request
            and not request.get("stream"),
            "empty list of tools": request.get("tools") == [],
            "the last turn is the assistant's": messages[-1]["role"] == "assistant",
            "JSON mode without the word": asked.get("type") == "json_object"
            and "json" not in json.dumps(messages).lower(),
            **_schema_rules(asked.get("json_schema")),
            **_history_rules(messages),
        }
        return next((name for name, broken in rules.items() if broken), None)

    def whole(self, request, reply):
        choice = {"index": 0, "message": _message(reply), "finish_reason": _stop(reply)}
        return _envelope(request, "chat.completion") | {"choices": [choice], "usage": _usage(reply)}

    def stream(self, request, reply):
        chunks = _chunks(request, reply)
        end = {"index": 0, "delta": {}, "finish_reason": _stop(reply)}
        chunks.append(chunks[0] | {"choices": [end]})
        if request.get("stream_options", {}).get("include_usage"):
            chunks.append(chunks[0] | {"choices": [], "usage": _usage(reply)})
        return f": keep-alive\n\n{_framed(chunks)}data: [DONE]\n\n"

    def opening(self, request, unfinished):
        chunks = _chunks(request, says(unfinished.text))
        if unfinished.then == "error":
            chunks.append({"error": {"message": "Out of capacity", "type": "server_error"}})
        return _framed(chunks)


def _schema_rules(shape):
    if shape is None:
        return {}
    rules = {"bad schema name": not re.fullmatch(r"[\w-]{1,64}", shape["name"])}
    if shape.get("strict"):
        nodes = list(nodes_of(shape["schema"]))
        rules["open object"] = any(map(is_open_object, nodes))
        rules["dangling reference"] = has_dangling_reference(shape["schema"])
        rules["optional field"] = any(
            set(node.get("required", ())) != set(node.get("properties", ())) for node in nodes
        )
    return rules


def _history_rules(messages):
    rules = {}
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            calls = message["tool_calls"]
            answers = messages[at + 1 : at + 1 + len(calls)]
            answered = [answer.get("tool_call_id") for answer in answers]
            rules[f"a call of turn {at} has no result"] = answered != [c["id"] for c in calls]
            rules[f"turn {at} lost its reasoning"] = message.get("reasoning_content") != _REASONING
            rules[f"turn {at} has broken arguments"] = not all(map(_has_json_arguments, calls))
    return rules


def _has_json_arguments(call):
    try:
        json.loads(call["function"]["arguments"])
    except ValueError:
        return False
    return True


def _usage(reply):
    return {
        "prompt_tokens": reply.context + 30,
        "completion_tokens": 20,
        "total_tokens": reply.context + 50,
        "prompt_tokens_details": {"cached_tokens": 30},
    }


def _stop(reply):
    return _STOPS.get(reply.stop, reply.stop)


def _envelope(request, kind):
    return {"id": f"chatcmpl-{next(ids)}", "object": kind, "created": 0, "model": request["model"]}


def _message(reply):
    content = text_of(reply.content) or None
    message = {"role": "assistant", "content": content, "reasoning_content": _REASONING}
    for block in reply.content:
        if block["type"] == "tool_use":
            given = block["input"]
            arguments = given if isinstance(given, str) else json.dumps(given)
            function = {"name": block["name"], "arguments": arguments}
            call = {"id": block["id"], "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(call)
    return message


def _chunks(request, reply):
    message = _message(reply)
    deltas = [{"role": "assistant"}]
    for name in ("reasoning_content", "content"):
        deltas += [{name: piece} for piece in _pieces(message[name] or "")]
    for index, call in enumerate(message.get("tool_calls", ())):
        function = call["function"]
        parts = [call | {"function": function | {"arguments": ""}}]
        parts += [{"function": {"arguments": piece}} for piece in _pieces(function["arguments"])]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    envelope = _envelope(request, "chat.completion.chunk")
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    return [envelope | {"choices": [choice]} for choice in choices]


def _pieces(text):
    return [text[at : at + _PIECE_CHARS] for at in range(0, len(text), _PIECE_CHARS)]


def _framed(chunks):
    return "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)
