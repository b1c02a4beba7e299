"""The kinds of store in `.state/`: logs, shelves and memos. Losing one loses no knowledge."""

import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.errors import WorkError

_T = TypeVar("_T")


class Journal:
    """A log that is only appended to, such as that of questions or of usage."""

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
            for line in self._bank.state_to_read(self._name).read_bytes().splitlines():
                with suppress(ValueError, RecursionError):
                    entry = json.loads(line)
                    if isinstance(entry, dict) and isinstance(entry.get("at"), float):
                        found.append(entry)
        return found


class Shelf:
    """A folder with a JSON value under each name. If a limit is given, the oldest make room."""

    def __init__(self, bank: Bank, folder: str, most: int = 0) -> None:
        self._bank, self._folder, self._most = bank, folder, most

    def put(self, name: str, value: object) -> None:
        """Store a value. In a read-only bank, do nothing."""
        with suppress(OSError, WorkError):
            path = self._bank.state(self._file(name))
            files.write(path, json.dumps(value).encode(), durable=False)
            others = path.parent.glob("*.json") if self._most else ()
            for old in sorted(others, key=os.path.getmtime)[: -self._most]:
                old.unlink()

    def get(self, name: str) -> Any:
        """Return the value with this name, or None if it is lost."""
        with suppress(OSError, ValueError, RecursionError):
            return json.loads(self._bank.state_to_read(self._file(name)).read_bytes())
        return None

    def names(self, start: str = "") -> list[str]:
        stored = (self._bank.state_folder / self._folder).glob("*.json")
        return sorted(path.stem for path in stored if path.name.startswith(start))

    def remove(self, name: str) -> None:
        with suppress(OSError):
            self._bank.state_to_read(self._file(name)).unlink()

    def _file(self, name: str) -> str:
        """Return a value's path in `.state/`. The name may come from a user."""
        return f"{self._folder}/{re.sub('[^0-9a-z-]', '_', name)[:64]}.json"


class Memo:
    """Results that expire together, when their input has another `version`.

    The usual one is `View.memo`, whose input is the notes.
    """

    FILE = "memo.json"

    def __init__(self, bank: Bank, version: str, name: str = FILE) -> None:
        self._bank, self._version, self._name = bank, version, name
        self.results: dict[str, list[Any]] = {}
        with suppress(OSError):
            for line in bank.state_to_read(name).read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    self.results.update(json.loads(line)[version])

    def remembered(self, key: str, work_out: Callable[[], list[_T]]) -> list[_T]:
        """Return the cached result of `work_out`. `key` must cover all its other inputs."""
        if key not in self.results:
            self.add({key: work_out()})
        return self.results[key]

    def add(self, new: dict[str, list[Any]]) -> None:
        """Append results, as one line. The first of a new version clears the older ones."""
        mode = "a" if self.results else "w"
        with suppress(OSError), self._bank.state(self._name).open(mode) as stream:
            stream.write("\n" + json.dumps({self._version: new}))
        self.results.update(new)
