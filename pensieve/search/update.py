"""Bringing the index in line with the disk. Loaded only when something has changed."""

import json
import os
import sqlite3
import sys
from collections.abc import Generator
from contextlib import closing
from functools import partial

from pensieve.bank import note as n
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.record import Record, values_of
from pensieve.search import rows, schema, settle
from pensieve.search.note_terms import NoteTerms
from pensieve.search.rows import Rows
from pensieve.search.scan import Scan
from pensieve.search.view import Judge, View

# Work is counted in bytes of text, of which a core reads about 3 million a second.
_FILE_BYTES = 3_000  # The fixed cost of each file, on top of its size.
_BYTES_A_PROCESS = 750_000  # With less to do, a process does not repay its start-up.
_MOST_PROCESSES = 6  # More would only wait for the process that writes the index.


class Differences(Record):
    suspect: list[str]  # The paths that must be read again.
    gone: list[str]
    digests: dict[str, str]  # The hash of each indexed text, by path.
    work: int  # The cost of reading the suspect files, in bytes.

    @property
    def come_or_go(self) -> list[str]:
        return [*(path for path in self.suspect if path not in self.digests), *self.gone]


def differences(db: sqlite3.Connection, scan: Scan) -> Differences:
    query = "SELECT path, stamp, digest FROM files"
    if scan.revisited is None:
        known = db.execute(query).fetchall()
    else:
        query += " WHERE path IN (SELECT value FROM json_each(?))"
        known = db.execute(query, (json.dumps(sorted(scan.revisited)),)).fetchall()
    stamps = {path: stamp for path, stamp, _ in known}
    suspect = [
        path for path, stamp in scan.stamps.items() if not stamp or stamps.get(path) != stamp
    ]
    return Differences(
        suspect=sorted(suspect),
        gone=[path for path in stamps if path not in scan.stamps],
        digests={path: digest for path, _, digest in known},
        work=sum(_work(scan, path) for path in suspect),
    )


def _work(scan: Scan, path: str) -> int:
    return scan.sizes[path] + _FILE_BYTES


def apply(db: sqlite3.Connection, bank: Bank, judge: Judge, scan: Scan, found: Differences) -> None:
    """Update the tables, inside the caller's transaction.

    Each stamp is older than the reading of its file, so no edit is missed.
    """
    paths = [*found.gone, *found.suspect]
    drawn = _drawing(db, paths)
    is_touched = bool(found.gone)
    for path in found.gone:
        _remove(db, path)
    with closing(_read(bank, scan, found)) as results:
        for done, (path, result) in enumerate(zip(found.suspect, results, strict=True), 1):
            if result is None:
                db.execute("UPDATE files SET stamp = ? WHERE path = ?", (scan.stamps[path], path))
            else:
                if path in found.digests:
                    _remove(db, path)
                _insert(db, path, scan.stamps[path], result)
                is_touched = True
            bank.listener.progress("Indexing", done, len(found.suspect))
    db.execute("DELETE FROM problems WHERE path NOT IN (SELECT path FROM files)")
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", map(values_of, scan.problems))
    if is_touched:
        is_redrawn = _drawing(db, paths) != drawn
        settle.standing(db, paths, partial(judge, View(bank, db)))
        settle.backlinks(db, None if is_redrawn or found.come_or_go else paths)
        for token in ("generation", "graph") if is_redrawn else ("generation",):
            db.execute("REPLACE INTO meta VALUES (?, lower(hex(randomblob(8))))", (token,))
    if scan.revisited is None or any(path.startswith(INCLUDED) for path in found.come_or_go):
        db.execute("REPLACE INTO meta VALUES ('unmatched', ?)", (_unmatched(db, bank, scan),))


def _drawing(db: sqlite3.Connection, paths: list[str]) -> list[object]:
    """Return the data that the graph file uses from these files. Most edits change none of it."""
    drawn = [path for path in paths if not path.startswith(("facts/", "observations/"))]
    query = f"""
        SELECT path, type, title, tags, name, self_retired,
               (SELECT digest FROM files f
                WHERE f.path = notes.path AND type IN ('{n.MODEL}', '{n.SLOW}')),
               (SELECT group_concat(kind || target) FROM links WHERE note = row),
               (SELECT group_concat(name) FROM names WHERE note = row),
               (SELECT group_concat(id) FROM draws WHERE note = row)
        FROM notes WHERE path IN (SELECT value FROM json_each(?)) ORDER BY path"""
    return db.execute(query, (json.dumps(drawn),)).fetchall()


def _unmatched(db: sqlite3.Connection, bank: Bank, scan: Scan) -> str:
    """Return the `include` patterns that match no doc, one per line."""
    if not bank.config.include:
        return ""
    paths = schema.paths_seen(db)
    docs = [path.removeprefix(INCLUDED) for path in paths if path.startswith(INCLUDED)]
    return "\n".join(scan.selection.unmatched(docs))


def _read(bank: Bank, scan: Scan, found: Differences) -> Generator[Rows | None, None, None]:
    jobs = [
        rows.FileJob(path, bank.place(path), found.digests.get(path), _work(scan, path))
        for path in found.suspect
    ]
    processes = min(found.work // _BYTES_A_PROCESS, len(jobs), cores(), _MOST_PROCESSES)
    if processes > 1:
        from pensieve.search import parallel

        return parallel.read(jobs, processes)
    return (rows.of_file(job) for job in jobs)


def cores() -> int:
    """Return the number of cores that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _remove(db: sqlite3.Connection, path: str) -> None:
    for (row,) in db.execute("SELECT row FROM notes WHERE path = ?", (path,)).fetchall():
        for (packed,) in db.execute("SELECT packed FROM terms WHERE note = ?", (row,)).fetchall():
            db.executemany(
                "INSERT INTO passages(passages, rowid, node, body) VALUES ('delete', ?, ?, ?)",
                schema.numbered(row, NoteTerms(schema.unpack(packed)).rows()),
            )
        for table in schema.OF_A_NOTE:
            db.execute(f"DELETE FROM {table} WHERE note = ?", (row,))
    for table in ("notes", "files", "problems"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _insert(db: sqlite3.Connection, path: str, stamp: str, new: Rows) -> None:
    db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamp, new.digest))
    # A file that the last scan could not reach has a problem, and no row in `files`.
    db.execute("DELETE FROM problems WHERE path = ?", (path,))
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", map(values_of, new.problems))
    if new.note is None:
        return
    row = db.execute(f"INSERT INTO notes VALUES (NULL{', ?' * len(new.note)})", new.note).lastrowid
    assert row is not None
    for table, own in new.by_table.items():
        if own:
            statement = f"INSERT INTO {table} VALUES (?{', ?' * len(own[0])})"
            db.executemany(statement, [(row, *values) for values in own])
    statement = "INSERT INTO passages(rowid, node, body) VALUES (?, ?, ?)"
    db.executemany(statement, schema.numbered(row, new.passages))
