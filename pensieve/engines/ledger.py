"""The ledger of LLM calls, and the daily cap on automatic work."""

import time
from collections import defaultdict
from datetime import date
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.engines.base import EngineError
from pensieve.record import Record

_DAY_SECONDS = 86_400
_Key = tuple[str, str, str, str]  # The day, the engine, the model and the job.


class CapReached(EngineError):
    """Automatic work has used its tokens for today."""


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

    def record(
        self, job: str, sent: int, received: int = 0, *, cached: int = 0, ok: bool = True
    ) -> None:
        self.calls += 1
        self.tokens += sent + received
        self._journal.add(
            engine=self._engine,
            model=self.model,
            automatic=self._automatic,
            job=job,
            input=sent,
            cached=cached,
            output=received,
            ok=ok,
        )

    def admit(self, estimate: int) -> None:
        """Raise CapReached if an automatic call of `estimate` tokens would exceed today's cap."""
        if self._automatic and (used := self.automatic_today()) + estimate > self._cap:
            raise CapReached(
                f"Automatic work has used {used:,} of today's {self._cap:,} tokens, "
                f"and the next call needs about {estimate:,}. "
                "Run the command yourself, or raise llm.daily_token_cap."
            )

    def automatic_today(self) -> int:
        used = 0
        for entry in self._journal.entries():
            if entry["automatic"] and date.fromtimestamp(entry["at"]) == date.today():
                used += entry["input"] + entry["output"]
        return used

    def usage(self, days: int) -> Usage:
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


def _row(key: _Key, entries: list[dict[str, Any]]) -> UsageRow:
    return UsageRow(
        *key,
        calls=len(entries),
        failures=sum(not entry["ok"] for entry in entries),
        input_tokens=sum(entry["input"] for entry in entries),
        cached_tokens=sum(entry["cached"] for entry in entries),
        output_tokens=sum(entry["output"] for entry in entries),
    )
