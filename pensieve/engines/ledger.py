"""Counting what each request to an LLM costs, and the daily cap on automatic work."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.state import Journal
from pensieve.engines import tokens
from pensieve.engines.base import EngineError, Overlong
from pensieve.record import Record

MAX_REPLY_TOKENS = 20_000  # Reasoning counts toward it, so it is well above the longest answer.
CUT_OFF = "The LLM's reply was cut off at its token limit. Ask a narrower question."
_MAX_REPLY_CHARS = MAX_REPLY_TOKENS * 8  # For a server that ignores the limit.
_DAY_SECONDS = 86_400
_Key = tuple[str, str, str, str]  # The day, the engine, the model and the job.


class UsageRow(Record):
    day: str
    engine: str
    model: str
    job: str
    calls: int
    failures: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int


class Usage(Record):
    calls: int
    input_tokens: int
    output_tokens: int
    automatic_tokens_today: int
    daily_token_cap: int
    rows: list[UsageRow]


class Meter:
    """The tokens that one request has used so far: the server's counts, or else estimates."""

    def __init__(self, prompt: str) -> None:
        self.sent = tokens.estimate(prompt)
        self.cached = 0
        self.reported: int | None = None  # The server's count of the whole reply.
        self.is_closed = False
        self._generated = ""

    @property
    def received(self) -> int:
        return tokens.estimate(self._generated) if self.reported is None else self.reported

    def add(self, generated: str) -> None:
        """Count a piece of a streamed reply. Raises if the reply has timed out or is too long."""
        if self.is_closed:
            raise TimeoutError
        self._generated += generated
        if len(self._generated) > _MAX_REPLY_CHARS:
            raise Overlong(CUT_OFF)


class Ledger:
    def __init__(
        self, bank: Bank, engine: str = "", model: str = "", *, automatic: bool = False
    ) -> None:
        self.model = model
        self.calls = self.tokens = 0
        self._engine = engine
        self._automatic = automatic
        self._journal = Journal(bank, "usage", max_bytes=8_000_000)
        self._cap = bank.config.llm_daily_token_cap

    @contextmanager
    def metered(self, job: str, prompt: str) -> Iterator[Meter]:
        """Book one request, even if it fails. Raises first if it would exceed today's cap."""
        meter = Meter(prompt)
        if self._automatic and (used := self.automatic_today()) + meter.sent > self._cap:
            raise EngineError(
                f"Automatic work has used {used:,} of today's {self._cap:,} tokens, "
                f"and the next call needs about {meter.sent:,}. "
                "Raise llm.daily_token_cap. It does not limit a refresh that you run yourself."
            )
        ok = False
        try:
            yield meter
            ok = True
        finally:
            meter.is_closed = True
            self._book(job, meter, ok=ok)

    def automatic_today(self) -> int:
        """Return the tokens that automatic work has used today."""
        used = 0
        for entry in self._journal.entries():
            if entry["automatic"] and date.fromtimestamp(entry["at"]) == date.today():
                used += entry["input"] + entry["output"]
        return used

    def usage(self, days: int) -> Usage:
        """Return the calls of the last `days`, by day, engine, model and job."""
        groups: dict[_Key, list[dict[str, Any]]] = defaultdict(list)
        for entry in self._journal.entries():
            if entry["at"] > time.time() - days * _DAY_SECONDS:
                day = date.fromtimestamp(entry["at"]).isoformat()
                groups[day, entry["engine"], entry["model"], entry["job"]].append(entry)
        rows = [_row(key, groups[key]) for key in sorted(groups)]
        return Usage(
            calls=sum(row.calls for row in rows),
            input_tokens=sum(row.input_tokens for row in rows),
            output_tokens=sum(row.output_tokens for row in rows),
            automatic_tokens_today=self.automatic_today(),
            daily_token_cap=self._cap,
            rows=rows,
        )

    def _book(self, job: str, meter: Meter, *, ok: bool) -> None:
        received = meter.received
        self.calls += 1
        self.tokens += meter.sent + received
        self._journal.add(
            engine=self._engine,
            model=self.model,
            automatic=self._automatic,
            job=job,
            input=meter.sent,
            cached=meter.cached,
            output=received,
            ok=ok,
        )


def _row(key: _Key, entries: list[dict[str, Any]]) -> UsageRow:
    return UsageRow(
        *key,
        calls=len(entries),
        failures=sum(not entry["ok"] for entry in entries),
        input_tokens=sum(entry["input"] for entry in entries),
        cached_tokens=sum(entry["cached"] for entry in entries),
        output_tokens=sum(entry["output"] for entry in entries),
    )
