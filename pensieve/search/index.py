"""Opening the index. Whatever state it is in, the caller gets one that agrees with the disk."""

import os
import sqlite3
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from pensieve import __version__
from pensieve.bank.folder import Bank, Busy
from pensieve.bank.note import ENDINGS
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.search import schema
from pensieve.search.manifest import Manifest
from pensieve.search.view import Judge

FILE = "index.sqlite"
_WAIT_SECONDS = 300
_HURRIED_WAIT_SECONDS = 0.3
_HURRIED_BYTES = 600_000  # The most that a hurried caller will index.
_FEW_PATHS = 500  # Looking at so many takes about 2 ms.
_keeps_marks = False


class IndexNotReady(Busy):
    """The index needs more work than a hurried caller can wait for."""


def expect_many_calls() -> None:
    """Let this process keep what it learns of the files from one call to the next."""
    global _keeps_marks
    _keeps_marks = sys.platform == "linux"


def connect(
    bank: Bank,
    judge: Judge,
    scope: Scope,
    *,
    hurried: bool = False,
    only: Sequence[str] | None = None,
) -> sqlite3.Connection:
    """Open the index, bring it up to date, and start a read transaction for a stable snapshot.

    With `only`, just those files are looked at. Any other change is left for the next caller.
    """
    for _ in range(2):
        try:
            path = bank.state(FILE)
            db = _open(path, hurried)
            _reconciled(db, bank, judge, _identity(path), hurried, scope, only)
            return _with_warnings(db, bank)
        except OSError:
            break
        except sqlite3.Error as error:
            if not is_damage(error):
                break
            discard(bank)
    # Read-only, full or locked for good: answer from a private copy.
    return _with_warnings(private_copy(bank, judge, bank, hurried=hurried), bank)


def _with_warnings(db: sqlite3.Connection, bank: Bank) -> sqlite3.Connection:
    if bank.config.include:
        for (patterns,) in db.execute("SELECT value FROM meta WHERE key = 'unmatched'"):
            for pattern in patterns.splitlines():
                bank.warn(
                    f"config.toml: include has {pattern!r}, which matches no doc. A doc ends in "
                    f"{', '.join(ENDINGS)}, and is neither excluded nor ignored by git."
                )
    return db


def private_copy(
    bank: Bank, judge: Judge, like: Bank, *, hurried: bool = False
) -> sqlite3.Connection:
    """Return an up-to-date index of `bank` in memory.

    It starts from a copy of the index of `like`, so files that both have are not parsed again.
    """
    with suppress(OSError, sqlite3.Error):
        path = like.state_to_read(FILE)
        db = sqlite3.connect(":memory:", isolation_level=None)
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as stored:
            stored.execute("BEGIN")
            # This fails if it is locked, where a backup would wait for ever.
            stored.execute("SELECT 1 FROM meta")
            stored.backup(db)
        return _reconciled(db, bank, judge, _identity(path), hurried)
    return _reconciled(sqlite3.connect(":memory:", isolation_level=None), bank, judge, "", hurried)


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the error means a bad index file, and not a lock, permissions or a disk fault."""
    name = getattr(error, "sqlite_errorname", "")
    return not name.startswith(
        tuple(f"SQLITE_{s}" for s in ("BUSY", "LOCKED", "READONLY", "FULL", "IOERR", "CANTOPEN"))
    )


def discard(bank: Bank) -> None:
    """Delete the index, so that the next reader builds it anew."""
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            bank.state(FILE + suffix).unlink()


def _identity(path: Path) -> str:
    """Return a string for the schema, the version and the location that an index belongs to.

    An index with another identity, as from a copy or a clone, is not trusted.
    """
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
    db: sqlite3.Connection,
    bank: Bank,
    judge: Judge,
    identity: str,
    hurried: bool,
    scope: Scope = EVERYTHING,
    only: Sequence[str] | None = None,
) -> sqlite3.Connection:
    """Return `db`, up to date and in a read transaction. It is closed if that fails."""
    try:
        db.execute("BEGIN")
        meta = _meta(db)
        if meta and meta.get("identity") != identity:
            raise sqlite3.DatabaseError("The index is from another version or another place.")
        manifest = _manifest(meta, bank)
        changes = list(only or ())
        if manifest and only is None:
            changes = _changes(db, bank, manifest, scope)
        if manifest is None or changes:
            db.execute("COMMIT")
            _update(db, bank, judge, identity, hurried, scope, manifest, changes)
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM meta").fetchone()
    except BaseException:
        db.close()
        raise
    return db


def _changes(db: sqlite3.Connection, bank: Bank, manifest: Manifest, scope: Scope) -> list[str]:
    """Return the manifest's paths that have changed on disk."""
    if _keeps_marks and scope.filters and manifest.is_plain and manifest.size > _FEW_PATHS:
        from pensieve.search import kept_marks

        return kept_marks.changes(bank, manifest, db, scope)
    return manifest.changes(bank)


def _sources(bank: Bank) -> str:
    """Return the folders and patterns that a scan covers. A manifest is valid only for the same."""
    return repr((bank.root, bank.project, bank.config.include, bank.config.exclude))


def _manifest(meta: dict[str, object], bank: Bank) -> Manifest | None:
    """Return the stored manifest, or None if it is missing, damaged or for other folders."""
    paths, marks = meta.get("paths"), meta.get("marks")
    if not (isinstance(paths, bytes) and isinstance(marks, bytes)):
        return None
    is_whole = len(marks) == 8 * (paths.count(b"\0") + 1)
    if not is_whole or meta.get("sources") != _sources(bank):
        return None
    return Manifest(paths, marks, bool(meta.get("is_plain")))


def _update(
    db: sqlite3.Connection,
    bank: Bank,
    judge: Judge,
    identity: str,
    hurried: bool,
    scope: Scope,
    compared: Manifest | None,
    changes: list[str],
) -> None:
    """Lock, rescan and update the index. `changes` were found against `compared` before that."""
    from pensieve.search import update
    from pensieve.search.scan import Scan

    # Scan after taking the lock, or a slow process could overwrite the work of one that saw newer
    # files.
    db.execute("PRAGMA cache_size = -32000")
    db.execute("BEGIN IMMEDIATE")
    meta = _meta(db)
    if not meta:
        schema.create(db)
    manifest = _manifest(meta, bank)
    if manifest is None:
        scan = Scan.whole(bank)
    else:
        changes = changes if manifest == compared else _changes(db, bank, manifest, scope)
        scan = Scan.since(bank, manifest, changes)
    found = update.differences(db, scan)
    if hurried and found.work > _HURRIED_BYTES:
        raise IndexNotReady("The index is being built.")
    update.apply(db, bank, judge, scan, found)
    recorded = {"identity": identity, "sources": _sources(bank), **vars(scan.manifest)}
    changed = [(key, value) for key, value in recorded.items() if value != meta.get(key)]
    db.executemany("REPLACE INTO meta VALUES (?, ?)", changed)
    db.execute("COMMIT")
