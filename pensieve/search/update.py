"""Bringing the index in line with the disk. Loaded only when something has changed."""

import json
import posixpath
import sqlite3
from collections.abc import Generator, Iterable
from contextlib import closing

from pensieve.bank import note as n
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.scan import Scan
from pensieve.record import Record, values_of
from pensieve.search import rows, schema
from pensieve.search.note_terms import NoteTerms
from pensieve.search.rows import Rows
from pensieve.search.schema import LIVE, POSITION_BITS, RETIRED, WITHHELD

# Work is counted in bytes of text, of which a core reads about 3 million a second.
_FILE_BYTES = 3_000  # What each file costs beyond its size.
_BYTES_A_PROCESS = 750_000  # With less to do, a process does not repay its start-up.
_MOST_PROCESSES = 6  # More would only wait for the one that writes.


class Differences(Record):
    suspect: list[str]  # The paths that must be read again.
    gone: list[str]
    digests: dict[str, str]  # Of the texts that the index has, by path.
    work: int  # Of reading them.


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
        work=sum(scan.sizes[path] + _FILE_BYTES for path in suspect),
    )


def apply(db: sqlite3.Connection, bank: Bank, scan: Scan, found: Differences) -> None:
    """Update the tables, inside the caller's transaction.

    Each stamp is older than the reading of its file, so no edit is missed.
    """
    paths = [*found.gone, *found.suspect]
    drawn = _drawing(db, paths)
    is_touched = bool(found.gone)
    for path in found.gone:
        _remove(db, path)
    with closing(_read(bank, found)) as results:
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
        _settle_standing(db)
        _settle_backlinks(db)
        db.execute("REPLACE INTO meta VALUES ('generation', lower(hex(randomblob(8))))")
    if is_touched and _drawing(db, paths) != drawn:
        db.execute("REPLACE INTO meta VALUES ('graph', lower(hex(randomblob(8))))")
    if scan.revisited is None or _docs_come_or_go(found):
        db.execute("REPLACE INTO meta VALUES ('unmatched', ?)", (_unmatched(db, bank, scan),))


def _drawing(db: sqlite3.Connection, paths: list[str]) -> list[object]:
    """All that the graph file takes from these files. Most edits change none of it."""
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


def _docs_come_or_go(found: Differences) -> bool:
    new = (path for path in found.suspect if path not in found.digests)
    return any(path.startswith(INCLUDED) for path in (*found.gone, *new))


def _unmatched(db: sqlite3.Connection, bank: Bank, scan: Scan) -> str:
    """The `include` patterns that take no doc, a line each."""
    if not bank.config.include:
        return ""
    paths = schema.paths_seen(db)
    docs = [path.removeprefix(INCLUDED) for path in paths if path.startswith(INCLUDED)]
    return "\n".join(scan.selection.unmatched(docs))


def _read(bank: Bank, found: Differences) -> Generator[Rows | None, None, None]:
    jobs = [rows.Job(path, bank.place(path), found.digests.get(path)) for path in found.suspect]
    if (wanted := min(found.work // _BYTES_A_PROCESS, _MOST_PROCESSES, len(jobs))) > 1:
        from pensieve.search import parallel

        if (processes := min(wanted, parallel.cores())) > 1:
            return parallel.read(jobs, processes)
    return (rows.of_file(job) for job in jobs)


def _remove(db: sqlite3.Connection, path: str) -> None:
    for (row,) in db.execute("SELECT row FROM notes WHERE path = ?", (path,)).fetchall():
        for (packed,) in db.execute("SELECT packed FROM terms WHERE note = ?", (row,)).fetchall():
            db.executemany(
                "INSERT INTO passages(passages, rowid, node, body) VALUES ('delete', ?, ?, ?)",
                _numbered(row, NoteTerms(schema.unpack(packed)).rows()),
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
        for values in own:
            db.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(values)})", (row, *values))
    statement = "INSERT INTO passages(rowid, node, body) VALUES (?, ?, ?)"
    db.executemany(statement, _numbered(row, new.passages))


def _numbered(row: int, passages: Iterable[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    return [((row << POSITION_BITS) + position, node, body) for position, node, body in passages]


def _settle_backlinks(db: sqlite3.Connection) -> None:
    """Backlinks are looked up by slug, so a link to an alias or a title gets its note's slug."""
    query = """SELECT DISTINCT name, target FROM links
               WHERE is_by_name OR EXISTS (SELECT 1 FROM names WHERE names.name = links.name)"""
    for name, target in db.execute(query).fetchall():
        found = schema.resolve(db, target)
        slug = n.slug_of(found[0].id if len(found) == 1 else target)
        db.execute(
            "UPDATE links SET slug = ?, is_by_name = ? WHERE name = ? AND target = ?",
            (slug, slug != n.slug_of(target), name, target),
        )


def _settle_standing(db: sqlite3.Connection) -> None:
    """Work out what depends on several files: twins, superseded notes, outdated observations."""
    db.execute("UPDATE notes SET standing = self_retired WHERE standing != self_retired")
    db.execute(f"""
        UPDATE notes SET standing = {WITHHELD}
        WHERE id IN (SELECT id FROM notes GROUP BY id HAVING count(*) > 1)
        AND path != (SELECT path FROM notes t WHERE t.id = notes.id
                     ORDER BY path NOT LIKE '%.md', path LIKE '{n.SHORT_TERM}%', path)""")
    query = "SELECT row, id, target FROM links JOIN notes ON row = note WHERE kind = 'supersedes'"
    for row, successor, target in db.execute(query).fetchall():
        found = schema.resolve(db, target)
        if schema.name_key(target).startswith("adr-") and len(found) > 1:
            # Each folder of records has its own numbers.
            folder = posixpath.dirname(successor)
            found = [note for note in found if posixpath.dirname(note.id) == folder]
        if len(found) == 1 and found[0].row != row:
            db.execute(f"UPDATE notes SET standing = {RETIRED} WHERE row = ?", (found[0].row,))
    db.execute(f"""
        UPDATE notes SET standing = {WITHHELD} WHERE type = '{n.OBSERVATION}' AND (
            path IN (SELECT path FROM problems WHERE kind = 'merge_conflict')
            OR EXISTS (SELECT 1 FROM draws d WHERE d.note = notes.row AND NOT EXISTS (
                SELECT 1 FROM notes f
                WHERE f.id = d.id AND f.hash = d.hash
                AND f.tags = notes.tags AND f.standing = {LIVE})))""")
