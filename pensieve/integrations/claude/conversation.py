"""What the hooks remember of one conversation: what has been said, and what the wand has spent."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pensieve.ask.budget import CALL, READ, SEARCH, Budget, Refused
from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal

_KEPT_SECONDS = 7 * 86_400
_TOOLS = {
    "Read": READ,
    "NotebookRead": READ,
    "Grep": SEARCH,
    "Glob": SEARCH,
    "WebSearch": SEARCH,
    "WebFetch": READ,
}
# The shell is not a way round the budget.
_COMMANDS = {
    SEARCH: r"(?:git +)?grep|rg|ag|find|fd|pensieve +recall",
    READ: r"cat|head|tail|sed|less|pensieve +\w+ +show",
}


class Conversation:
    """A subagent has its own, since it sees nothing of its parent's."""

    def __init__(self, bank: Bank, event: Mapping[str, Any]) -> None:
        self._bank = bank
        name = re.sub(
            "[^A-Za-z0-9-]", "_", f"{event.get('session_id', '')}_{event.get('agent_id', '')}"
        )[-150:]
        self._journal = Journal(bank, f"conversations/{name}")

    def unsaid(self, keys: Sequence[str]) -> list[str]:
        """Those of `keys` that have not come up yet. From now on they have."""
        said = {key for entry in self._since("forget") for key in entry.get("said", ())}
        new = [key for key in keys if key not in said]
        if new:
            self._journal.add(said=new)
        return new

    def start_over(self) -> None:
        """The context was cleared or compacted. Long-dead conversations are swept away at the same time."""
        self._journal.add(forget=True)
        with suppress(OSError):
            for path in self._bank.state("conversations").iterdir():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def new_budget(self) -> None:
        self._journal.add(budget=True)

    def spend(self, tool: str, tool_input: Mapping[str, Any]) -> str | None:
        """Count a tool call, and return the reason if the budget refuses it."""
        # Calls made in parallel each append first and then replay the log up to their own entry, so all agree.
        token = os.urandom(6).hex()
        self._journal.add(spend=_kind(tool, str(tool_input.get("command", ""))), token=token)
        budget = Budget(self._bank.config)
        for entry in (entry for entry in self._since("budget") if "spend" in entry):
            try:
                budget.spend(entry["spend"])
            except Refused as refusal:
                if entry["token"] == token:
                    return str(refusal)
            if entry["token"] == token:
                break
        return None

    def _since(self, mark: str) -> list[dict[str, Any]]:
        entries = self._journal.entries()
        return entries[max((at for at, entry in enumerate(entries) if mark in entry), default=0) :]


def _kind(tool: str, command: str) -> str:
    shell = (
        kind
        for kind, names in _COMMANDS.items()
        if re.search(rf"(?:^|&&|;)\s*(?:{names})\s", command)
    )
    return _TOOLS.get(tool) or next(shell, CALL)
