"""A stand-in for the Messages API that refuses what the real one refuses."""

import json

from tests.loopback import (
    HANG,
    TRICKLE,
    Failure,
    Loopback,
    Reply,
    claim,
    data_of,
    has_dangling_reference,
    ids,
    is_open_object,
    nodes_of,
    quoting,
    says,
    schema_of,
    tool_results,
    uses,
)

# With the server come the words that its scripts are written in.
__all__ = [
    "HANG",
    "TRICKLE",
    "Failure",
    "FakeApi",
    "Reply",
    "claim",
    "data_of",
    "quoting",
    "says",
    "tool_results",
    "uses",
]

_KEYS = set(
    "model max_tokens messages system tools tool_choice output_config cache_control stream".split()
)
_UNSUPPORTED = {"minimum", "maximum", "minLength", "maxLength", "multipleOf", "maxItems"}


class FakeApi(Loopback):
    engine = "anthropic"
    path = "/v1/messages"

    def __init__(self):
        super().__init__()
        self.strict = True  # Off for Claude Code, whose requests are not ours to check.
        self.turns = {}  # What was sent with each thinking signature, and the history before it.

    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "dummy"}

    def fault_in(self, request):
        if not self.strict:
            return None
        messages, schema = request["messages"], schema_of(request) or {}
        last = messages[-1]
        rules = {
            "unknown parameter": request.keys() - _KEYS,
            "forced tool_choice": request.get("tool_choice", {}).get("type") in ("any", "tool"),
            "prefill": last["role"] != "user" and self._turn(last).get("stop") != "pause_turn",
            "empty message": any(not message["content"] for message in messages),
            "too many cache breakpoints": json.dumps(request).count('"cache_control"') > 4,
            "open object": any(map(is_open_object, nodes_of(schema))),
            "unsupported schema": any(node.keys() & _UNSUPPORTED for node in nodes_of(schema)),
            "dangling reference": has_dangling_reference(schema),
            "max_tokens leaves no room to think": request["max_tokens"] < 2048,
        }
        for at, message in enumerate(messages):
            if message["role"] == "assistant":
                turn, blocks = self._turn(message), message["content"]
                rules[f"turn {at} was edited"] = turn.get("content") != blocks
                rules[f"the history of turn {at} was edited"] = turn.get("history") != messages[:at]
                asked = {block["id"] for block in blocks if block["type"] == "tool_use"}
                results = tool_results({"messages": messages[at + 1 : at + 2]})
                answered = {block["tool_use_id"] for block in results}
                rules[f"tool_use of turn {at} has no result"] = asked != answered
        return next((name for name, broken in rules.items() if broken), None)

    def whole(self, request, reply):
        signature = f"signature-{next(ids)}"
        content = list(reply.content)
        if self.strict:
            content.insert(0, {"type": "thinking", "thinking": "Hmm.", "signature": signature})
        history = request["messages"]
        self.turns[signature] = {"history": history, "content": content, "stop": reply.stop}
        return {
            "id": f"msg_{next(ids)}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "usage": _usage(reply),
            "content": content,
            "stop_reason": reply.stop,
        }

    def stream(self, request, reply):
        delta = {"stop_reason": reply.stop}
        end = {"type": "message_delta", "delta": delta, "usage": _usage(reply)}
        return _framed([*self._events(request, reply), end, {"type": "message_stop"}])

    def opening(self, request, unfinished):
        events = self._events(request, says(unfinished.text))[:-1]
        if unfinished.then == "error":
            error = {"type": "overloaded_error", "message": "Out of capacity"}
            events.append({"type": "error", "error": error})
        return _framed(events)

    def _events(self, request, reply):
        message = self.whole(request, reply)
        start = {"content": [], "stop_reason": None, "usage": _usage(reply) | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": message | start}]
        for index, block in enumerate(message["content"]):
            empty, deltas = _in_pieces(block)
            events.append({"type": "content_block_start", "index": index, "content_block": empty})
            events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            events.append({"type": "content_block_stop", "index": index})
        return events

    def _turn(self, message):
        return self.turns.get(message["content"][0].get("signature"), {})


def _usage(reply):
    return {"input_tokens": reply.context, "output_tokens": 20, "cache_read_input_tokens": 30}


def _in_pieces(block):
    """A block as it starts, and the deltas that fill it."""
    if block["type"] == "text":
        return block | {"text": ""}, [{"type": "text_delta", "text": block["text"]}]
    if block["type"] == "thinking":
        return block | {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block["signature"]},
        ]
    arguments = json.dumps(block["input"])
    return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": arguments}]


def _framed(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
