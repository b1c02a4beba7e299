"""Append-only logs in `.state/`: questions, usage and events. Losing one loses no knowledge."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.errors import WorkError


class Journal:
    def __init__(self, bank: Bank, name: str, max_bytes: int = 400_000) -> None:
        self._bank = bank
        self._name = f"{name}.jsonl"
        self._max_bytes = max_bytes

    def add(self, **entry: object) -> None:
        """Append one entry, with the time in `at`. In a read-only bank, do nothing."""
        if self._bank.is_read_only:
            return
        # One append needs no lock. The newline comes first, so a partial write spoils no other.
        line = b"\n" + json.dumps({"at": time.time(), **entry}).encode()
        with suppress(OSError, WorkError):
            path = self._bank.state(self._name)
            with path.open("ab", buffering=0) as stream:
                stream.write(line)
                size = stream.tell()
            if size > self._max_bytes:
                files.write(path, path.read_bytes()[-self._max_bytes // 2 :], durable=False)

    def drop(self, unwanted: Callable[[dict[str, Any]], bool]) -> None:
        """Remove the entries for which `unwanted` is true, and any that are partly written."""
        path = self._bank.state(self._name)
        if path.exists():
            kept = (entry for entry in self.entries() if not unwanted(entry))
            lines = b"".join(b"\n" + json.dumps(entry).encode() for entry in kept)
            files.write(path, lines, durable=False)

    def entries(self) -> list[dict[str, Any]]:
        """Return every complete entry, oldest first."""
        found = []
        with suppress(OSError):
            for line in self._bank.state(self._name).read_bytes().splitlines():
                with suppress(ValueError, RecursionError):
                    entry = json.loads(line)
                    if isinstance(entry, dict) and isinstance(entry.get("at"), float):
                        found.append(entry)
        return found
