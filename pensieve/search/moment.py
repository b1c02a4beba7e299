"""What is worked out once for a snapshot of the index, and shared by all its views."""

import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, TypeVar, cast

from pensieve.bank.folder import Bank
from pensieve.bank.tombstones import Tombstones
from pensieve.search import schema

T = TypeVar("T")


class Moment:
    """The caches of one snapshot. Each is filled by the first view that needs it."""

    def __init__(self, bank: Bank) -> None:
        self.started = time.time_ns()  # Nothing that it holds was read before this.
        self._bank = bank
        self._types: set[str] | None = None
        self._tag_sets: list[str] | None = None
        self._results: dict[Hashable, object] = {}
        self.private_rows: frozenset[int] | None = None  # See audience.py.
        self.judgements: Any = None  # See facts/judgements.py.
        self.statements: dict[object, Any] = {}  # See facts/statements.py.

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Return the result of `work_out`, which is called only the first time for each key."""
        if key not in self._results:
            self._results[key] = work_out()
        return cast(T, self._results[key])

    @cached_property
    def tombstones(self) -> Tombstones:
        return Tombstones(self._bank)

    def tag_sets(self, db: sqlite3.Connection) -> Iterator[tuple[str, ...] | None]:
        """Yield each set of tags that a note has."""
        if self._tag_sets is None:
            self._tag_sets = [tags for (tags,) in db.execute("SELECT DISTINCT tags FROM totals")]
        return map(schema.unpack_tags, self._tag_sets)

    def types(self, db: sqlite3.Connection) -> set[str]:
        """Return each type that a note has."""
        if self._types is None:
            self._types = {kind for (kind,) in db.execute("SELECT DISTINCT type FROM totals")}
        return self._types

    def reload_tombstones(self) -> None:
        self.tombstones = Tombstones(self._bank)
