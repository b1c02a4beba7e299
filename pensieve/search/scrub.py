"""Clearing a forgotten note's words out of `.state/`.

SQLite keeps deleted text in its free pages, its log and its full-text segments, and can drop it
only once no one reads the old state. So `forget` leaves a request, which is carried out when its
view has closed or, after a kill, by the next command that writes.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from pensieve.bank.folder import Bank
from pensieve.bank.state import Memo
from pensieve.search import graph, index

_REQUESTS = "scrub"
# Each is made again when it is next needed. A text can be guessed back from its vector.
_DERIVED = (graph.FILE, Memo.FILE, "view.html", "vectors.sqlite*", ".*.tmp", "code/*")
_LIST_OF_PATHS = "paths"  # 0.2.0 left the names of a large bank's notes in this file.
_WAIT_SECONDS = 10


def request(bank: Bank) -> None:
    """Record that `.state/` must be cleared of forgotten text. The caller holds the write lock."""
    bank.state(f"{_REQUESTS}/{os.urandom(8).hex()}").touch()


def requests(bank: Bank) -> list[Path]:
    """List pending scrub requests. Hold the write lock, so that their notes are already deleted."""
    if not (bank.root / ".state" / _REQUESTS).is_dir():
        return []
    with suppress(OSError):
        return list(bank.state(_REQUESTS).iterdir())
    return []


def drop_derived(bank: Bank) -> None:
    """Delete derived caches. Hold the write lock, or another writer's temporary file could go."""
    for pattern in (*_DERIVED, _LIST_OF_PATHS):
        for path in bank.state().glob(pattern):
            path.unlink(missing_ok=True)


def carry_out(bank: Bank, asked: list[Path]) -> None:
    """Compact the index and clear the requests. Update the index and close all views first."""
    if not _compact(bank):
        bank.warn(
            "Another process is reading the index, so the forgotten text is still in .state/. "
            "The next command that writes clears it."
        )
        return
    for path in asked:
        path.unlink(missing_ok=True)


def _compact(bank: Bank) -> bool:
    path = bank.state(index.FILE)
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
        query = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5(%'"
        try:
            for (table,) in db.execute(query).fetchall():
                db.execute(f"INSERT INTO {table}({table}) VALUES ('optimize')")
            db.execute("VACUUM")
            is_busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.Error as error:
            if not index.is_damage(error):
                return False
            index.discard(bank)
            return True
    return not is_busy
