"""The ledger of LLM calls, and the daily cap on automatic work."""

import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.engines.base import EngineError

_DAY_SECONDS = 86_400


class CapReached(EngineError):
    """Automatic work has used its tokens for today."""


@dataclass(frozen=True)
class UsageRow:
    day: str
    engine: str
    model: str
    job: str
    calls: int
    failures: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Usage:
    calls: int
    input_tokens: int
    output_tokens: int
    automatic_tokens_today: int
    daily_token_cap: int
    rows: list[UsageRow]


class Ledger:
    def __init__(self, bank: Bank, engine: str = "", *, automatic: bool = False) -> None:
        self.calls = self.tokens = 0
        self._journal = Journal(bank, "usage", max_bytes=8_000_000)
        self._cap = bank.config.llm_daily_token_cap
        self._labels = {"engine": engine, "model": bank.config.llm_model, "automatic": automatic}

    def record(
        self, job: str, sent: int, received: int = 0, *, cached: int = 0, ok: bool = True
    ) -> None:
        self.calls += 1
        self.tokens += sent + received
        self._journal.add(
            **self._labels, job=job, input=sent, cached=cached, output=received, ok=ok
        )

    def admit(self, estimate: int) -> None:
        """Refuse an automatic call that would pass today's cap."""
        if self._labels["automatic"] and (used := self.automatic_today()) + estimate > self._cap:
            raise CapReached(
                f"Automatic work has used {used:,} of today's {self._cap:,} tokens, and the next call needs about "
                f"{estimate:,}. Run the command yourself, or raise llm.daily_token_cap."
            )

    def automatic_today(self) -> int:
        today = (
            entry
            for entry in self._journal.entries()
            if date.fromtimestamp(entry["at"]) == date.today()
        )
        return sum(entry["input"] + entry["output"] for entry in today if entry["automatic"])

    def usage(self, days: int) -> Usage:
        groups: dict[tuple[str, str, str, str], list[dict[str, Any]]] = defaultdict(list)
        for entry in self._journal.entries():
            if entry["at"] > time.time() - days * _DAY_SECONDS:
                day = date.fromtimestamp(entry["at"]).isoformat()
                groups[day, entry["engine"], entry["model"], entry["job"]].append(entry)
        rows = []
        for key, group in sorted(groups.items()):
            sent, cached, received = (
                sum(entry[name] for entry in group) for name in ("input", "cached", "output")
            )
            rows.append(
                UsageRow(
                    *key,
                    len(group),
                    sum(not entry["ok"] for entry in group),
                    sent,
                    cached,
                    received,
                )
            )
        calls, sent, received = (
            sum(getattr(row, n) for row in rows) for n in ("calls", "input_tokens", "output_tokens")
        )
        return Usage(calls, sent, received, self.automatic_today(), self._cap, rows)
