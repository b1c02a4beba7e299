"""What is worked out once for a snapshot of the index, and shared by all its views."""

import sqlite3
import time
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import count
from typing import TypeVar, cast

from pensieve.bank.scope import Scope
from pensieve.search import schema
from pensieve.search.note_terms import NoteTerms

T = TypeVar("T")
# Of all passages. Copying one takes as long as a question spends on passing over six others, and a
# hook asks for much less.
_SMALL_SHARE = 1 / 50
# A call asks in a scope or two. One that goes through every scope would be slowed by each table.
_MOST_COPIES = 4
_table_numbers = count()


class ScopedTables:
    """Temporary tables that keep a scope's queries from reading the notes outside it."""

    def __init__(self, db: sqlite3.Connection, tag_sets: Sequence[str], may_copy: bool) -> None:
        self._db, self._number, self._may_copy = db, next(_table_numbers), may_copy
        self.tags = f"tags_{self._number}"  # The name of the table of those sets.
        db.execute(f"CREATE TEMP TABLE {self.tags}(tags TEXT PRIMARY KEY) WITHOUT ROWID")
        db.executemany(f"INSERT INTO {self.tags} VALUES (?)", zip(tag_sets))

    @cached_property
    def passages(self) -> str:
        """The name of the full-text table to search: the bank's, or one of a small scope's own."""
        if not self._may_copy:
            return "passages"
        sizes = f"SELECT total(parts * (tags IN {self.tags})), total(parts) FROM totals"
        own, whole = self._db.execute(sizes).fetchone()
        if own > whole * _SMALL_SHARE:
            return "passages"
        name = f"passages_{self._number}"
        self._db.execute(schema.FULL_TEXT.format(f"temp.{name}"))
        query = f"""SELECT note, packed FROM notes CROSS JOIN terms ON note = row
                    WHERE tags IN {self.tags} ORDER BY row"""
        for row, packed in self._db.execute(query).fetchall():
            self._db.executemany(
                f"INSERT INTO {name}(rowid, node, body) VALUES (?, ?, ?)",
                schema.numbered(row, NoteTerms(schema.unpack(packed)).rows()),
            )
        return name


class Moment:
    """The caches of one snapshot. Each is filled by the first view that needs it."""

    def __init__(self) -> None:
        self.started = time.time_ns()  # Nothing that it holds was read before this.
        self._results: dict[Hashable, object] = {}
        self._tables: dict[tuple[str, ...], ScopedTables] = {}  # By the sets of tags in scope.

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """Return the result of `work_out`, which is called only the first time for each key."""
        if key not in self._results:
            self._results[key] = work_out()
        return cast(T, self._results[key])

    def forget(self, key: Hashable) -> None:
        """Have `once` work a result out again, since a file that it rests on has been written."""
        self._results.pop(key, None)

    def tables(self, db: sqlite3.Connection, scope: Scope) -> ScopedTables | None:
        """Return the tables for a scope, or None if it hides no note."""
        if not scope.filters:
            return None
        present = self.once("tag sets", lambda: schema.tag_sets(db))
        admitted = self.once(("admitted", scope), lambda: schema.admitted(scope, present))
        if len(admitted) == len(present):
            return None
        if admitted not in self._tables:
            self._tables[admitted] = ScopedTables(db, admitted, len(self._tables) < _MOST_COPIES)
        return self._tables[admitted]

    def types(self, db: sqlite3.Connection) -> set[str]:
        """Return each type that a note has."""
        query = "SELECT DISTINCT type FROM totals"
        return self.once("types", lambda: {kind for (kind,) in db.execute(query)})
