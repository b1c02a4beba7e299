"""What the stand-in LLM servers share: a script of replies, and the ways that a server fails."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

ids = count()


class Reply(NamedTuple):
    """One turn, as blocks of text and tool calls. Each protocol sends it in its own form."""

    content: list
    stop: str = "end_turn"
    context: int = 100  # The tokens that the request is said to have held.


class Failure(NamedTuple):
    status: int
    headers: tuple = ()
    message: str = "no"


class Raw(NamedTuple):
    body: str
    kind: str = "text/html"


class Unfinished(NamedTuple):
    """A stream that sends `text` and then `hangs`, is `dropped`, or reports an `error`."""

    text: str
    then: str


HANG, TRICKLE = "hang", "trickle"


def says(value, stop="end_turn"):
    text = value if isinstance(value, str) else json.dumps(value)
    return Reply([{"type": "text", "text": text}], stop)


def uses(*calls):
    blocks = [
        {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": name, "input": given}
        for name, given in calls
    ]
    return Reply(blocks, "tool_use")


def overflowing(reply):
    """The same reply, with a count of tokens that makes an agent compact the conversation."""
    return reply._replace(context=990_000)


def claim(text, id, quote, section=""):
    return {"section": section, "text": text, "citations": [{"id": id, "quote": quote}]}


def text_of(content):
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content)


def prompt_of(request):
    return next(text_of(m["content"]) for m in request["messages"] if m["role"] == "user")


def system_of(request):
    return text_of(request.get("system") or request["messages"][0]["content"])


def data_of(request):
    """The JSON that Pensieve put in its first message."""
    return json.loads(re.search(r"<data>\n(.*?)\n</data>", prompt_of(request))[1])


def tools_of(request):
    """The name of each tool on offer, with that of its argument."""
    found = {}
    for tool in request.get("tools", ()):
        tool = tool.get("function", tool)
        (found[tool["name"]],) = tool.get("input_schema", tool.get("parameters"))["properties"]
    return found


def schema_of(request):
    """The schema that the server is asked to enforce, if any."""
    asked = request.get("output_config", {}).get("format")
    asked = asked or request.get("response_format", {}).get("json_schema")
    return asked and asked["schema"]


def tool_results(request):
    results = []
    for message in request["messages"]:
        if message["role"] == "tool":
            results.append(message)
        elif isinstance(message["content"], list):
            results += [block for block in message["content"] if block["type"] == "tool_result"]
    return results


def quoting(request):
    """Answer each question of a reflection with the first line of each note shown."""
    claims = []
    for note in data_of(request)["notes"]:
        line = note["text"].split("\n")[0]
        claims.append(claim(f"In short: {line}", note["id"], line[:40]))
    return answering(request, lambda _: claims)


def answering(request, claims_for):
    """Answer a reflection with the claims that a function gives for each of its questions."""
    data = data_of(request)
    if "questions" not in data:
        return says({"claims": claims_for(data)})
    answers = [{"question": one["number"], "claims": claims_for(one)} for one in data["questions"]]
    return says({"answers": answers})


def nodes_of(schema):
    """A schema and every schema inside it."""
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += schema.get("anyOf", ())
    inner += [schema["items"]] if isinstance(schema.get("items"), dict) else []
    for node in inner:
        yield from nodes_of(node)


def has_dangling_reference(schema):
    defined = {f"#/$defs/{name}" for name in schema.get("$defs", ())}
    return any(node["$ref"] not in defined for node in nodes_of(schema) if "$ref" in node)


def is_open_object(node):
    return node.get("type") == "object" and node.get("additionalProperties") is not False


class Loopback(ThreadingHTTPServer):
    """Each request takes the next item of `script`, and the last repeats.

    An item may be a function of the request. A subclass speaks one protocol.
    """

    daemon_threads = True
    engine: str
    path: str

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.refused = [quoting], [], []
        self.streams = True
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

    def serves(self, path):
        return path == self.path

    def accepts(self, headers):
        return "dummy" in f"{headers['Authorization']}{headers['X-Api-Key']}"

    def is_streamed(self, request):
        return request.get("stream") and self.streams

    def lack_in(self, request):
        """The failure for a sound request that this server is too simple for."""

    def listing(self, path):
        """The answer to a GET."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if listing := self.server.listing(self.path):
            return self._send(200, json.dumps(listing))
        return self._fail(Failure(404))

    def do_POST(self):
        api = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not api.serves(self.path.partition("?")[0]):
            return self._fail(Failure(404))
        if not api.accepts(self.headers):
            return self._fail(Failure(401))
        if fault := api.fault_in(request):
            api.refused.append(fault)
            return self._fail(Failure(400, message=fault))
        if failure := api.lack_in(request):
            return self._fail(failure)
        api.requests.append(request)
        step = api.script.pop(0) if len(api.script) > 1 else api.script[0]
        return self._play(request, step(request) if callable(step) else step)

    def _play(self, request, step):
        api = self.server
        if isinstance(step, Failure):
            self._fail(step)
        elif isinstance(step, Raw):
            self._send(200, step.body, kind=step.kind)
        elif isinstance(step, Unfinished):
            self._send(200, api.opening(request, step), kind="text/event-stream")
            if step.then == "hangs":
                api.closing.wait(120)
        elif step == HANG:
            api.closing.wait(120)
        elif step == TRICKLE:
            self._send(200, "", [("Content-Length", "100000")])
            while not api.closing.wait(0.2):
                self.wfile.write(b" ")
        elif api.is_streamed(request):
            self._send(200, api.stream(request, step), kind="text/event-stream")
        else:
            self._send(200, json.dumps(api.whole(request, step)))

    def _fail(self, failure):
        body = {"type": "error", "error": {"type": "error", "message": failure.message}}
        self._send(failure.status, json.dumps(body), failure.headers)

    def _send(self, status, body, headers=(), kind="application/json"):
        self.send_response(status)
        for name, value in (("Content-Type", kind), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())
