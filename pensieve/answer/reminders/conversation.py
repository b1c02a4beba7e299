"""The hooks' log of one conversation: what it was shown, what was stale, and the wand's budget.

Hooks run side by side: for parallel tool calls, and twice over if two installations apply.
So each appends its entry first and then replays the log up to that entry, and all of them agree.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.state import Journal

_KEPT_SECONDS = 7 * 86_400
_ECHO_SECONDS = 20  # One installation may wait for the other's start to end.
_OPENING = "opening"

Entry = dict[str, Any]


class Conversation:
    """One conversation's hook state. A subagent has its own, as it cannot see its parent's."""

    def __init__(self, bank: Bank, session: str, subagent: str = "") -> None:
        self._bank = bank
        self._name = "conversations/" + re.sub("[^A-Za-z0-9-]", "_", f"{session}_{subagent}")[-150:]
        self._journal = Journal(bank, self._name)

    def said(self) -> set[str]:
        return _said(self._journal.entries())

    def claim(self, keys: Sequence[str]) -> set[str]:
        """Mark the reminder `keys` as shown, and return those that had not been shown before."""
        return set(keys) - _said(self._add(said=keys)) if keys else set()

    def claim_nudge(self) -> bool:
        """Return True only once a conversation, even if compacted. False if it cannot be saved."""
        try:
            self._bank.state(f"{self._name}.nudged").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def claim_opening(self) -> bool:
        """Return True once after each compaction that took the opening away."""
        if not any("compacted" in entry for entry in _since("forget", self._journal.entries())):
            return False
        return _OPENING not in self.said() and bool(self.claim([_OPENING]))

    def record_start(self, bank: Path, stale: Sequence[str]) -> None:
        """Log which of a bank's pins were stale before the conversation could change any."""
        self._journal.add(bank=str(bank), stale=list(stale))

    def stale_at_start(self) -> dict[str, list[str]]:
        """Return the first logged stale pins of each bank, by its folder."""
        records = (entry for entry in reversed(self._journal.entries()) if "bank" in entry)
        return {entry["bank"]: entry["stale"] for entry in records}

    def claim_settling(self, keys: Sequence[str]) -> set[str]:
        """Mark these stale pins as reported to the agent, and return those that were not yet."""
        if not keys:
            return set()
        earlier = self._add(settle=keys)
        is_kept = any(entry.get("settle") for entry in self._journal.entries())
        asked = {key for entry in earlier for key in entry.get("settle", ())}
        return set(keys) - asked if is_kept else set()

    def is_echo(self, start: str, installation: str) -> bool:
        """Whether another installation, such as the plugin, has just handled this start event."""
        recent = Counter(
            entry.get("by")
            for entry in self._add(start=start, by=installation)
            if entry.get("start") == start and entry["at"] > time.time() - _ECHO_SECONDS
        )
        return any(starts > recent[installation] for starts in recent.values())

    def delegate(self) -> str:
        """Return the subagent that the conversation was last handed over to, or ""."""
        latest = _since("delegate", self._journal.entries())
        return str(latest[0].get("delegate", "")) if latest else ""

    def hand_over(self, subagent: str) -> None:
        if subagent != self.delegate():
            self._journal.add(delegate=subagent)

    def compacted(self, name: str = "") -> None:
        """Forget all that was shown, the opening too. A compaction with a `name` counts once."""
        if not name or all(entry.get("compacted") != name for entry in self._journal.entries()):
            self._journal.add(forget=True, compacted=name)

    def start_over(self) -> None:
        """Forget the reminders shown, as the opening is given afresh. Delete week-old logs too."""
        self._journal.add(forget=True)
        with suppress(OSError):
            for path in self._bank.state("conversations").iterdir():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def new_budget(self) -> None:
        self._journal.add(budget=True)

    def spend(self, call: str, kind: str) -> str | None:
        """Charge a tool call to the budget. Return the reason if it is refused, else None."""
        from pensieve.answer.ask.budget import Budget, Refused  # Only the wand's calls need it.

        call = call or os.urandom(6).hex()
        earlier = _since("budget", self._add(spend=kind, call=call))
        spent = {entry["call"]: entry["spend"] for entry in earlier if "call" in entry}
        if call in spent:  # The other installation's hook has ruled on it.
            return None
        budget = Budget(self._bank.config)
        for earlier_kind in spent.values():
            with suppress(Refused):
                budget.spend(earlier_kind)
        try:
            budget.spend(kind)
        except Refused as refusal:
            return str(refusal)
        return None

    def _add(self, **entry: object) -> list[Entry]:
        """Append an entry, and return those before it."""
        token = os.urandom(6).hex()
        self._journal.add(token=token, **entry)
        entries = self._journal.entries()
        tokens = [other.get("token") for other in entries]
        return entries[: tokens.index(token)] if token in tokens else entries


def _since(mark: str, entries: list[Entry]) -> list[Entry]:
    return entries[max((at for at, entry in enumerate(entries) if mark in entry), default=0) :]


def _said(entries: list[Entry]) -> set[str]:
    return {key for entry in _since("forget", entries) for key in entry.get("said", ())}
