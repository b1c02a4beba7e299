"""A stand-in for the Messages API that refuses what the real one refuses."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

_KEYS = {
    "model",
    "max_tokens",
    "messages",
    "system",
    "tools",
    "tool_choice",
    "output_config",
    "cache_control",
    "stream",
}
_UNSUPPORTED = {"minimum", "maximum", "minLength", "maxLength", "multipleOf", "maxItems"}
_ids = count()


class Reply(NamedTuple):
    content: list
    stop: str = "end_turn"


class Failure(NamedTuple):
    status: int
    headers: tuple = ()


HANG, TRICKLE = "hang", "trickle"


def says(value, stop="end_turn"):
    return Reply(
        [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}], stop
    )


def uses(*calls):
    blocks = [
        {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": given}
        for name, given in calls
    ]
    return Reply(blocks, "tool_use")


def claim(text, id, quote, section=""):
    return {"section": section, "text": text, "citations": [{"id": id, "quote": quote}]}


def data_of(request):
    """The JSON that Pensieve put in its first message."""
    content = request["messages"][0]["content"]
    text = (
        content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
    )
    return json.loads(re.search(r"<data>\n(.*?)\n</data>", text)[1])


def tool_results(request):
    blocks = (
        block
        for message in request["messages"]
        if isinstance(message["content"], list)
        for block in message["content"]
    )
    return [block for block in blocks if block["type"] == "tool_result"]


def quoting(request):
    """Answer a reflection with the first line of each note shown."""
    lines = (
        (note["id"], note["text"].split("\n")[0])
        for note in data_of(request)["notes"]
        if not note.get("stale")
    )
    return says({"claims": [claim(f"In short: {line}", id, line[:40]) for id, line in lines]})


class FakeApi(ThreadingHTTPServer):
    """Each request takes the next item of `script`; the last repeats. An item may be a function of the request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.refused = [quoting], [], []
        self.strict = (
            True  # Off for Claude Code, whose requests use beta features and are not ours to check.
        )
        self.turns = {}  # What was sent with each thinking signature, and the history that it was made for.
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # A client that has given up closes its socket.

    def fault_in(self, request):
        messages = request["messages"]
        schema = request.get("output_config", {}).get("format", {}).get("schema", {})
        rules = {
            "unknown parameter": request.keys() - _KEYS,
            "forced tool_choice": request.get("tool_choice", {}).get("type") in ("any", "tool"),
            "prefill": messages[-1]["role"] != "user",
            "empty message": any(not message["content"] for message in messages),
            "too many cache breakpoints": json.dumps(request).count('"cache_control"') > 4,
            "unsupported schema": not _supported(schema),
            "max_tokens leaves no room to think": request["max_tokens"] < 2048,
        }
        paused = (
            messages[-1]["role"] == "assistant"
            and self._turn(messages[-1]).get("stop") == "pause_turn"
        )
        rules["prefill"] &= not paused
        for at, message in enumerate(messages):
            if message["role"] == "assistant":
                turn = self._turn(message)
                rules[f"turn {at} was edited"] = (turn.get("history"), turn.get("content")) != (
                    messages[:at],
                    message["content"],
                )
                asked = {block["id"] for block in message["content"] if block["type"] == "tool_use"}
                answered = {
                    block["tool_use_id"]
                    for block in tool_results({"messages": messages[at + 1 : at + 2]})
                }
                rules[f"tool_use of turn {at} has no result"] = asked != answered
        return next((name for name, broken in rules.items() if broken), None)

    def _turn(self, message):
        return self.turns.get(message["content"][0].get("signature"), {})


def _supported(node):
    if not isinstance(node, dict):
        return not isinstance(node, list) or all(map(_supported, node))
    open_object = node.get("type") == "object" and node.get("additionalProperties") is not False
    inner = [*node.get("properties", {}).values(), node.get("items"), node.get("anyOf")]
    return not open_object and not node.keys() & _UNSUPPORTED and all(map(_supported, inner))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        api = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self._fail(Failure(404))
        if "dummy" not in f"{self.headers['Authorization']}{self.headers['X-Api-Key']}":
            return self._fail(Failure(401))
        if api.strict and (fault := api.fault_in(request)):
            api.refused.append(fault)
            return self._fail(Failure(400), fault)
        api.requests.append(request)
        step = api.script.pop(0) if len(api.script) > 1 else api.script[0]
        step = step(request) if callable(step) else step
        if step in (HANG, TRICKLE):
            return self._stall(step)
        return self._fail(step) if isinstance(step, Failure) else self._reply(request, step)

    def _stall(self, how):
        if how == TRICKLE:
            self._send(200, "", [("Content-Length", "100000")])
        for _ in range(600):
            if self.server.closing.wait(0.2):
                return
            self.wfile.write(b" " * (how == TRICKLE))

    def _reply(self, request, reply):
        signature = f"signature-{next(_ids)}"
        content = [
            {"type": "thinking", "thinking": "Let me see.", "signature": signature}
        ] * self.server.strict + reply.content
        self.server.turns[signature] = {
            "history": request["messages"],
            "content": content,
            "stop": reply.stop,
        }
        usage = {"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": 30}
        message = {
            "id": f"msg_{next(_ids)}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "usage": usage,
        }
        if not request.get("stream"):
            return self._send(
                200, json.dumps({**message, "content": content, "stop_reason": reply.stop})
            )
        events = [
            {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
        ]
        for index, block in enumerate(content):
            if block["type"] == "text":
                start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                start, delta = (
                    {**block, "input": {}},
                    {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
                )
            events += [
                {"type": "content_block_start", "index": index, "content_block": start},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        events += [
            {"type": "message_delta", "delta": {"stop_reason": reply.stop}, "usage": usage},
            {"type": "message_stop"},
        ]
        stream = "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
        )
        return self._send(200, stream, kind="text/event-stream")

    def _fail(self, failure, message="no"):
        self._send(
            failure.status,
            json.dumps({"type": "error", "error": {"type": "error", "message": message}}),
            failure.headers,
        )

    def _send(self, status, body, headers=(), kind="application/json"):
        self.send_response(status)
        for name, value in (("Content-Type", kind), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())
