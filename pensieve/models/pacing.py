"""When automatic work may next be tried: the minimum interval, and backing off after failures."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.state import Journal
from pensieve.models.model import Model
from pensieve.record import Record

CONSOLIDATE = "consolidate"
_FIRST_BACK_OFF, _LONGEST_BACK_OFF = 60, 6 * 3600


class Delay(Record):
    seconds: float
    reason: str


def record(bank: Bank, job: str, *, engine_failed: bool) -> None:
    """Log an attempt at a job. `job` is a model's note id, or CONSOLIDATE."""
    Journal(bank, "attempts").add(job=job, engine_failed=engine_failed)


def for_job(bank: Bank, job: str) -> Delay | None:
    return delay(_attempts(bank, job), time.time())


def for_model(bank: Bank, model: Model) -> Delay | None:
    """Return how long a model's next automatic refresh must wait, or None."""
    refreshed = 0.0  # The committed time counts too, so a fresh clone keeps to the interval.
    with suppress(ValueError):
        refreshed = datetime.fromisoformat(model.refreshed_at or "").timestamp()
    interval = model.require_definition().min_refresh_interval_seconds
    return delay(_attempts(bank, model.note.id), time.time(), interval, refreshed)


def delay(
    attempts: Sequence[Mapping[str, Any]], now: float, interval: int = 0, refreshed: float = 0.0
) -> Delay | None:
    """Return the longer of the minimum interval and the back-off, or None if both have passed."""
    last = attempts[-1]["at"] if attempts else 0.0
    since = min(max(last, refreshed), now)
    waits = [Delay(since + interval - now, "its minimum interval has not passed")]
    if failures := list(takewhile(lambda one: one.get("engine_failed"), reversed(attempts))):
        back_off = min(_FIRST_BACK_OFF * 2 ** (len(failures) - 1), _LONGEST_BACK_OFF)
        waits.append(Delay(last + back_off - now, "backing off after a failure"))
    longest = max(waits, key=lambda wait: wait.seconds)
    return longest if longest.seconds > 0 else None


def _attempts(bank: Bank, job: str) -> list[dict[str, Any]]:
    return [entry for entry in Journal(bank, "attempts").entries() if entry.get("job") == job]
