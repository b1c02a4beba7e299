"""One request to an LLM's server, in any protocol: its time limit, its retries and its errors."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from pensieve.engines.base import EngineError, Overlong
from pensieve.engines.ledger import Ledger, Meter
from pensieve.engines.provider import Job
from pensieve.record import Record
from pensieve.text.escape import one_line

_T = TypeVar("_T")

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 15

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


class Server(Record):
    """A server to send requests to. Its error messages name its environment variables."""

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

    def request(self, ledger: Ledger, job: Job, prompt: str, send: Callable[[Meter], _T]) -> _T:
        """Return the result of `send`, retrying temporary failures. Each try goes in the ledger."""

        def attempt() -> _T:
            with ledger.metered(job.name, prompt) as meter:
                return self.within(job.seconds, lambda: send(meter))

        for number in range(1, _ATTEMPTS):
            try:
                return attempt()
            except RetryableError as failure:
                wait = number / 2 if failure.wait is None else failure.wait
                if wait > _LONGEST_WAIT_SECONDS:
                    raise
                time.sleep(wait)
        return attempt()

    def within(self, seconds: int, call: Callable[[], _T]) -> _T:
        """Return the call's result, or raise and leave it running in a daemon thread.

        A socket's own timeout is no limit, since it restarts with each byte.
        """
        outcome: Future[_T] = Future()

        def run() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return outcome.result(seconds)
        except TimeoutError:
            raise timed_out(self.name, seconds) from None


def timed_out(subject: str, seconds: float) -> EngineError:
    return Overlong(
        f"{subject} did not answer within {seconds} s. Try again, or raise llm.timeout_seconds."
    )


def unknown_stop(reason: object) -> str:
    return f"The LLM stopped for an unknown reason: {excerpt(str(reason))}."


def excerpt(text: str) -> str:
    """Shorten a server's message to one line that can be quoted inside a sentence."""
    return one_line(text[:2000])[:300].rstrip(".") or "it gave no reason"
