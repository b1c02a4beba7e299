"""Opening the index. Whatever state it is in, the caller gets one that agrees with the disk."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from pensieve import __version__
from pensieve.bank.folder import Bank, Busy
from pensieve.bank.scan import Manifest, Scan
from pensieve.search import schema

FILE = "index.sqlite"
_WAIT_SECONDS = 300
_HURRIED_WAIT_SECONDS = 0.3
_HURRIED_BYTES = 600_000  # What a hurried caller will index.
_FILE_BYTES = 3_000  # What each file costs beyond its size.


class Cold(Busy):
    """The index needs more work than a hurried caller can wait for."""


def connect(bank: Bank, *, hurried: bool = False) -> sqlite3.Connection:
    """A reconciled index, inside a read transaction so that it shows one moment."""
    for _ in range(2):
        try:
            path = bank.state(FILE)
            return _reconciled(_open(path, hurried), bank, _identity(path), hurried)
        except OSError:
            break
        except sqlite3.Error as error:
            if not is_damage(error):
                break
            discard(bank)
    # Read-only, full or locked for good: answer from a private copy.
    return private_copy(bank, bank, hurried=hurried)


def private_copy(bank: Bank, like: Bank, *, hurried: bool = False) -> sqlite3.Connection:
    """An index of `bank` in memory. It starts from that of `like`, so files that both have are not parsed again."""
    path = like.root / ".state" / FILE
    with suppress(OSError, sqlite3.Error):
        db = sqlite3.connect(":memory:", isolation_level=None)
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as stored:
            stored.execute("BEGIN")
            # This fails if it is locked, where a backup would wait for ever.
            stored.execute("SELECT 1 FROM meta")
            stored.backup(db)
        return _reconciled(db, bank, _identity(path), hurried)
    return _reconciled(sqlite3.connect(":memory:", isolation_level=None), bank, "", hurried)


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file is at fault, as opposed to the place where it lies."""
    name = getattr(error, "sqlite_errorname", "")
    return not name.startswith(
        tuple(f"SQLITE_{s}" for s in ("BUSY", "LOCKED", "READONLY", "FULL", "IOERR", "CANTOPEN"))
    )


def discard(bank: Bank) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            bank.state(FILE + suffix).unlink()


def _identity(path: Path) -> str:
    """Which program made the index and where. One that came with a copy or a clone is not to be believed."""
    return f"{schema.SCHEMA} {__version__} {path.parent.stat().st_ino} {os.fsencode(path)!r}"


def _open(path: Path, hurried: bool) -> sqlite3.Connection:
    wait = _HURRIED_WAIT_SECONDS if hurried else _WAIT_SECONDS
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    deadline = time.monotonic() + min(wait, 5)
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            return db
        except sqlite3.Error as error:
            # The switch to WAL does not wait for other processes by itself.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                db.close()
                raise
            time.sleep(0.01)


def _meta(db: sqlite3.Connection) -> dict[str, object]:
    exists = db.execute("SELECT 1 FROM sqlite_master").fetchone()
    return dict(db.execute("SELECT key, value FROM meta")) if exists else {}


def _reconciled(
    db: sqlite3.Connection, bank: Bank, identity: str, hurried: bool
) -> sqlite3.Connection:
    try:
        db.execute("BEGIN")
        meta = _meta(db)
        if meta and meta.get("identity") != identity:
            raise sqlite3.DatabaseError("The index is from another version or another place.")
        paths, times = meta.get("paths"), meta.get("times")
        listed = meta.get("include") == repr((bank.root, bank.config.include))
        if not (
            listed
            and isinstance(paths, bytes)
            and isinstance(times, bytes)
            and Manifest(paths, times).holds(bank)
        ):
            db.execute("COMMIT")
            _update(db, bank, identity, hurried)
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM meta").fetchone()
    except BaseException:
        db.close()
        raise
    return db


def _update(db: sqlite3.Connection, bank: Bank, identity: str, hurried: bool) -> None:
    from pensieve.search import update

    # The scan comes after the lock, or a slow process could undo the work of one that saw a later disk.
    db.execute("PRAGMA cache_size = -32000")
    db.execute("BEGIN IMMEDIATE")
    if not _meta(db):
        schema.create(db)
    scan = Scan(bank)
    if (
        hurried
        and sum(scan.sizes[path] + _FILE_BYTES for path in update.differences(db, scan)[0])
        > _HURRIED_BYTES
    ):
        raise Cold("The index is being built.")
    update.apply(db, bank, scan)
    paths, times = scan.manifest or (None, None)
    meta = {
        "identity": identity,
        "include": repr((bank.root, bank.config.include)),
        "paths": paths,
        "times": times,
    }
    db.executemany("REPLACE INTO meta VALUES (?, ?)", meta.items())
    db.execute("COMMIT")
