"""The Chat Completions protocol: one streamed request, and its reply put back together.

The official SDK is not used. It would add 19 MB and over a second of imports for this one call.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from pensieve.engines import remote, user_choice
from pensieve.engines.base import EngineError, Overlong
from pensieve.engines.ledger import CUT_OFF, Meter
from pensieve.engines.provider import InterimReply, Json, ToolCall

_ADDRESS, _KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_DEFAULT_ADDRESS = "https://api.openai.com/v1"
_FINISHED = ("stop", "tool_calls", "eos", "eos_token")
_REASONING_FIELDS = ("reasoning_content", "reasoning")


class Refusal(EngineError):
    """Raised when the server refuses a request that it might accept with fewer features."""

    def __init__(self, message: str, detail: str) -> None:
        super().__init__(message)
        self.detail = detail.lower()


class Completion:
    """The LLM's reply, built up as the stream is read."""

    def __init__(self) -> None:
        self.text = ""
        self.calls: dict[object, Json] = {}
        self.open_calls: dict[object, object] = {}  # For each index, its latest key in `calls`.
        self.prompt_tokens = 0  # As the server counted them, if it did.
        self.reasoning: dict[str, str] = {}  # Keyed by the name of the field that it came in.
        self.stop: str | None = None
        self.refused = False

    def as_interim(self) -> InterimReply:
        """Return the reply's calls and its message. Some servers require its reasoning back too."""
        calls = []
        for call in self.calls.values():
            function = call["function"]
            try:
                arguments = json.loads(function["arguments"])
            except (ValueError, RecursionError):
                arguments = None
                function["arguments"] = "{}"  # Servers refuse a history that they cannot parse.
            calls.append(ToolCall(function["name"], arguments, call["id"]))
        message = {"role": "assistant", "content": self.text, "tool_calls": [*self.calls.values()]}
        return InterimReply(calls, message | self.reasoning)


def address() -> httpx2.URL:
    """Return the server's URL. It is read only from the environment, as a clone brings a config."""
    given = os.environ.get(_ADDRESS, "").strip()
    if not given and not os.environ.get(_KEY):
        raise EngineError(
            f"The openai engine has no server. Set {_ADDRESS}, such as "
            f"http://localhost:11434/v1, or {_KEY}."
        )
    if not given and (saved := user_choice.load()) and saved.needs_base_url:
        raise EngineError(
            f"You chose the openai engine with {_ADDRESS} set, and it is not set now, so nothing "
            "was sent. Set it again or, to use OpenAI itself, run `pensieve uninstall engine` first."
        )
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(given or _DEFAULT_ADDRESS)
        if url.scheme in ("http", "https") and url.host:
            return url
    raise EngineError(f"{_ADDRESS} must be an address that starts with http:// or https://.")


class Connection:
    def __init__(self, seconds: float) -> None:
        self._url = address()
        self._key = os.environ.get(_KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise EngineError(f"{_KEY} holds a character that no key has. Set it again.")
        # The host alone is named: the rest of an address can hold a password.
        self.server = remote.Server(f"The server at {self._url.netloc.decode()}", _KEY, _ADDRESS)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx2.Client(headers=headers, timeout=seconds)

    def close(self) -> None:
        """Close the connection, which also tells the server to stop generating."""
        self._client.close()

    def models(self) -> list[str]:
        """Return the names of the server's models, or [] if it does not list them."""
        with self._translating():
            response = self._client.get(self._endpoint("models"))
        if response.status_code in (401, 403):
            raise self._failure(response)
        with suppress(ValueError, LookupError, TypeError):
            return [str(model["id"]) for model in response.json()["data"]]
        return []

    def complete(self, request: Json, meter: Meter) -> Completion:
        """Send one request, and return its whole reply. Raises if that did not end normally."""
        reply = Completion()
        url = self._endpoint("chat/completions")
        headers = {"Content-Type": "application/json"}
        with (
            self._translating(),
            self._client.stream("POST", url, content=json.dumps(request), headers=headers) as sent,
        ):
            if not sent.is_success:
                failure = self._failure(sent)
                if isinstance(failure, Refusal):
                    meter.sent = 0  # A request refused for its form costs no tokens.
                raise failure
            for chunk in self._chunks(sent, reply):
                if chunk.get("error"):
                    raise self.server.broke_off(self._reason(chunk))
                _absorb(chunk, reply, meter)
        if reply.refused or reply.stop == "content_filter":
            raise EngineError(remote.REFUSED)
        if reply.stop is None:
            raise self.server.broke_off()
        if reply.stop == "length":
            raise Overlong(CUT_OFF)
        if reply.stop not in _FINISHED:
            raise EngineError(remote.unknown_stop(reply.stop))
        return reply

    def _chunks(self, response: httpx2.Response, reply: Completion) -> Iterator[Json]:
        """Yield the events of a stream, or the whole reply of a server that does not stream."""
        if "event-stream" in response.headers.get("content-type", ""):
            for data in _events(response.iter_bytes()):
                if data == b"[DONE]":
                    break
                yield json.loads(data)
            else:
                return
        else:
            whole = json.loads(response.read())
            if not (whole.get("choices") or whole.get("error")):
                raise self.server.garbled()
            yield whole
        reply.stop = reply.stop or "stop"  # Some servers give no reason for a normal end.

    def _endpoint(self, name: str) -> httpx2.URL:
        return self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{name}")

    def _failure(self, response: httpx2.Response) -> EngineError:
        response.read()
        try:
            detail = self._reason(response.json())
        except ValueError:
            detail = self._reason(response.text)
        status = response.status_code
        if _is_about_the_form(status, detail):
            return Refusal(self.server.refusal(status, detail), detail)
        return self.server.failure(status, detail, response.headers.get("retry-after", ""))

    def _reason(self, body: Any) -> str:
        """Return the message of an error body, with the API key masked in case it is echoed."""
        for name in ("error", "message"):
            if isinstance(body, dict) and body.get(name):
                body = body[name]
        return str(body).replace(self._key, "…") if len(self._key) > 8 else str(body)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            raise self.server.unreachable() from None
        except httpx2.TimeoutException:
            raise TimeoutError from None
        except httpx2.HTTPError:
            raise self.server.broke_off() from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self.server.garbled() from None


def _is_about_the_form(status: int, detail: str) -> bool:
    """Whether an HTTP error is about a request parameter. Some servers say so with 404 or 5xx."""
    names_one = any(word in detail.lower() for word in ("tool", "response_format", "schema"))
    return status in (400, 422) or (names_one and status in (404, 500, 501))


def _events(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the data of each server-sent event. It splits bytes, as text has more line ends."""
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from filter(None, map(_data, lines))
    if _data(rest) == b"[DONE]":
        yield _data(rest)


def _data(line: bytes) -> bytes:
    return line.removeprefix(b"data:").strip() if line.startswith(b"data:") else b""


def _absorb(chunk: Json, reply: Completion, meter: Meter) -> None:
    for choice in (chunk.get("choices") or [])[:1]:
        delta = choice.get("delta") or choice.get("message") or {}
        text = _text_of(delta.get("content"))
        meter.add(text)
        reply.text += text
        for name in _REASONING_FIELDS:
            if thought := delta.get(name):
                meter.add(thought)
                reply.reasoning[name] = reply.reasoning.get(name, "") + thought
        for position, part in enumerate(delta.get("tool_calls") or ()):
            meter.add(_absorb_call(part, position, reply))
        reply.refused = reply.refused or bool(delta.get("refusal"))
        if choice.get("finish_reason"):
            reply.stop = str(choice["finish_reason"])
    usage = chunk.get("usage") or {}
    if usage.get("prompt_tokens"):
        meter.sent = reply.prompt_tokens = int(usage["prompt_tokens"])
        meter.cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    if usage.get("completion_tokens"):
        meter.reported = int(usage["completion_tokens"])


def _text_of(content: Any) -> str:
    """Return the text of a message's content: a string, or a list of parts, minus reasoning."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return str(content or "")


def _slot(part: Json, position: int, reply: Completion) -> object:
    """Return the key of the call that a piece belongs to.

    Some servers give parallel calls the same index, so a new id with a name starts a new call.
    """
    index = part.get("index", position)
    slot = (index, part.get("id"))
    has_name = bool((part.get("function") or {}).get("name"))
    if part.get("id") and (has_name or slot in reply.calls):
        reply.open_calls[index] = slot
    return reply.open_calls.setdefault(index, slot)


def _absorb_call(part: Json, position: int, reply: Completion) -> str:
    """Add a piece to a tool call, and return the text that it added."""
    blank = {"id": f"call_{len(reply.calls)}", "type": "function"}
    slot = _slot(part, position, reply)
    call = reply.calls.setdefault(slot, blank | {"function": {"name": "", "arguments": ""}})
    for name, value in part.items():
        if value and name not in ("index", "function"):
            call[name] = value  # The id, and any signature that has to be sent back.
    function = part.get("function") or {}
    arguments = function.get("arguments") or ""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments)
    call["function"]["name"] = function.get("name") or call["function"]["name"]
    call["function"]["arguments"] += arguments
    return arguments
