"""One request to an LLM in any protocol: the daily cap, the time limit, retries, the ledger."""

import time
from collections.abc import Callable
from typing import TypeVar

from pensieve.engines import tokens
from pensieve.engines.base import EngineError
from pensieve.engines.deadline import within
from pensieve.engines.ledger import Ledger
from pensieve.record import Record
from pensieve.text.escape import one_line

_T = TypeVar("_T")

MAX_REPLY_TOKENS = 20_000  # Reasoning counts toward it, so it is well above the longest answer.
_MAX_REPLY_CHARS = MAX_REPLY_TOKENS * 8  # For a server that ignores the limit.
_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 15

CUT_OFF = "The LLM's reply was cut off at its token limit. Ask a narrower question."
REFUSED = "The LLM refused the request."
TOO_LONG = (
    "The request outgrew the LLM's context window. Give the LLM a larger one, or send less: "
    "filter the notes with --tag, or lower a model's recall budgets."
)


class RetryableError(EngineError):
    """A temporary failure, after which the request may be retried."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait  # The seconds that the server asked for.


class Meter:
    """The tokens that one request has used so far: the server's counts, or else estimates."""

    def __init__(self, prompt: str) -> None:
        self.sent = tokens.estimate(prompt)
        self.cached = 0
        self.reported: int | None = None  # The server's count of the whole reply.
        self._pieces: list[str] = []
        self._chars = 0
        self._closed = False

    def add(self, generated: str) -> None:
        """Count a piece of a streamed reply. Raises if the reply has timed out or is too long."""
        if self._closed:
            raise TimeoutError
        self._pieces.append(generated)
        self._chars += len(generated)
        if self._chars > _MAX_REPLY_CHARS:
            raise EngineError(CUT_OFF)

    def close(self, ledger: Ledger, job: str, *, ok: bool) -> None:
        self._closed = True
        received = self.reported
        if received is None:
            received = tokens.estimate("".join(self._pieces))
        ledger.record(job, self.sent, received, cached=self.cached, ok=ok)


class Server(Record):
    """A server's name and environment variables, from which its error messages are built."""

    name: str  # Written as the subject of a sentence.
    key_variable: str
    address_variable: str

    def unreachable(self) -> RetryableError:
        return RetryableError(
            f"{self.name} cannot be reached. Check the network and {self.address_variable}, "
            "or use --engine extractive."
        )

    def broke_off(self, detail: str = "the connection closed") -> RetryableError:
        return RetryableError(f"{self.name} broke off its reply: {excerpt(detail)}. Try again.")

    def garbled(self) -> EngineError:
        return EngineError(
            f"{self.name} sent something that is not an LLM's reply. Check {self.address_variable}."
        )

    def failure(self, status: int, detail: str, retry_after: str = "") -> EngineError:
        """Return the error to raise for an HTTP status."""
        wait = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else None
        detail = excerpt(detail)
        if status in (401, 403):
            return EngineError(
                f"{self.name} refused the credential ({status}). Check {self.key_variable}."
            )
        if status == 429:
            advice = f"Try again in {max(wait or 0, 1):,.0f} s."
            return RetryableError(
                f"{self.name} is rate-limiting this key (429): {detail}. {advice}", wait
            )
        if status >= 500:
            message = f"{self.name} is overloaded or down ({status}): {detail}. Try again later."
            return RetryableError(message, wait)
        if status == 404 or status < 400:
            return EngineError(
                f"{self.name} has no such model or address ({status}): {detail}. "
                f"Check PENSIEVE_MODEL or llm.model, and {self.address_variable}."
            )
        return EngineError(self.refusal(status, detail))

    def refusal(self, status: int, detail: str) -> str:
        return f"{self.name} refused the request ({status}): {excerpt(detail)}."


class Requester(Record):
    """Sends requests to one server, with retries, a time limit and the daily cap."""

    server: Server
    ledger: Ledger
    seconds: float

    def request(self, job: str, prompt: str, send: Callable[[Meter], _T]) -> _T:
        """Return the result of `send`, retrying temporary failures. Each try goes in the ledger."""
        for attempt in range(1, _ATTEMPTS):
            try:
                return self._attempt(job, prompt, send)
            except RetryableError as failure:
                wait = attempt / 2 if failure.wait is None else failure.wait
                if wait > _LONGEST_WAIT_SECONDS:
                    raise
                time.sleep(wait)
        return self._attempt(job, prompt, send)

    def _attempt(self, job: str, prompt: str, send: Callable[[Meter], _T]) -> _T:
        meter = Meter(prompt)
        self.ledger.admit(meter.sent)
        ok = False
        try:
            reply = within(self.seconds, lambda: send(meter))
            ok = True
        except TimeoutError:
            raise timed_out(self.server.name, self.seconds) from None
        finally:
            meter.close(self.ledger, job, ok=ok)
        return reply


def timed_out(subject: str, seconds: float) -> EngineError:
    return EngineError(
        f"{subject} did not answer within {seconds} s. Try again, or raise llm.timeout_seconds."
    )


def unknown_stop(reason: object) -> str:
    return f"The LLM stopped for an unknown reason: {excerpt(str(reason))}."


def excerpt(text: str) -> str:
    """Shorten a server's message to one line that can be quoted inside a sentence."""
    return one_line(text[:2000])[:300].rstrip(".") or "it gave no reason"
