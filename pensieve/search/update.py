"""Bringing the index in line with the disk. Loaded only when something has changed."""

import json
import sqlite3
from collections.abc import Iterator

from pensieve.bank import files
from pensieve.bank import note as n
from pensieve.bank.folder import Bank
from pensieve.bank.note import Content, Note, Problem
from pensieve.bank.scan import Scan
from pensieve.search import note_terms, schema
from pensieve.search.note_terms import NoteTerms
from pensieve.search.schema import LIVE, POSITION_BITS, RETIRED, WITHHELD


def differences(db: sqlite3.Connection, scan: Scan) -> tuple[list[str], list[str]]:
    """The paths that must be read again, and those that are gone."""
    known = dict(db.execute("SELECT path, stamp FROM files"))
    suspect = sorted(
        path for path, stamp in scan.stamps.items() if not stamp or known.get(path) != stamp
    )
    return suspect, [path for path in known if path not in scan.stamps]


def apply(db: sqlite3.Connection, bank: Bank, scan: Scan) -> None:
    """Update the tables from a scan, inside the caller's transaction."""
    suspect, gone = differences(db, scan)
    touched = set(gone)
    for path in gone:
        _remove(db, path)
    for done, path in enumerate(suspect, 1):
        if _refresh(db, bank, path, scan.stamps[path]):
            touched.add(path)
        bank.listener.progress("Indexing", done, len(suspect))
    db.execute("DELETE FROM problems WHERE path NOT IN (SELECT path FROM files)")
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", scan.problems)
    if touched:
        _settle_standing(db)
        db.execute("REPLACE INTO meta VALUES ('generation', lower(hex(randomblob(8))))")
    if not all(path.startswith(("facts/", "observations/")) for path in touched):
        db.execute("REPLACE INTO meta VALUES ('graph', lower(hex(randomblob(8))))")


def fact_key(text: str, tags: tuple[str, ...] | None) -> str:
    return files.digest(f"{schema.pack_tags(tags)}\0{text.strip()}")


def _refresh(db: sqlite3.Connection, bank: Bank, path: str, stamp: str) -> bool:
    """Index one file, and say whether its text had changed. The stamp is older than the read, so no edit is missed."""
    try:
        text = files.read(bank.project / bank.project_path(path)).text
        digest = files.digest(text)
        if db.execute(
            "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", (stamp, path, digest)
        ).rowcount:
            return False
        from pensieve.bank.parse import parse

        note, content, problems = parse(path, text)
        _remove(db, path)
        _insert(db, note, content)
    except files.Unreadable as error:
        _remove(db, path)
        digest, problems = "", [Problem(path, "unreadable", error.line, error.reason)]
    db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamp, digest))
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", problems)
    return True


def _remove(db: sqlite3.Connection, path: str) -> None:
    for (row,) in db.execute("SELECT row FROM notes WHERE path = ?", (path,)).fetchall():
        for (stored,) in db.execute("SELECT text FROM terms WHERE note = ?", (row,)).fetchall():
            db.executemany(
                "INSERT INTO passages(passages, rowid, node, body) VALUES ('delete', ?, ?, ?)",
                _full_text_rows(row, NoteTerms(stored)),
            )
        for table in ("contents", "terms", "links", "code_refs", "draws"):
            db.execute(f"DELETE FROM {table} WHERE note = ?", (row,))
    for table in ("notes", "files", "problems"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _insert(db: sqlite3.Connection, note: Note, content: Content) -> None:
    terms = note_terms.of(note, content)
    meta, is_fact = content.meta, note.type in n.FACT_TYPES
    values = {
        "standing": LIVE,
        "type": note.type,
        "tags": schema.pack_tags(note.tags),
        "date": note.date,
        "length": terms.length,
        "parts": len(terms),
        "id": note.id,
        "path": note.path,
        "slug": n.slug_of(note.id),
        "name": str(meta.get("document_id", "")) if is_fact else str(meta.get("id", "")).lower(),
        "key": str(meta.get("original") or fact_key(content.body, note.tags)) if is_fact else "",
        "hash": note.hash,
        "self_retired": note.retired,
        "language": note.language,
        "title": note.title,
        "lead": note.lead,
    }
    statement = f"INSERT INTO notes({', '.join(values)}) VALUES (:{', :'.join(values)})"
    row = db.execute(statement, values).lastrowid
    assert row is not None
    db.execute("INSERT INTO contents VALUES (?, ?)", (row, json.dumps(content, ensure_ascii=False)))
    links = [(row, n.slug_of(link.target), *link) for link in content.links]
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?)", links)
    refs = [(row, ref.path.rpartition("/")[2], *ref) for ref in content.code_refs]
    db.executemany("INSERT INTO code_refs VALUES (?, ?, ?, ?, ?)", refs)
    db.executemany(
        "INSERT INTO draws VALUES (?, ?, ?)", [(row, *source) for source in content.draws_on]
    )
    if note.type in n.EVIDENCE_TYPES:
        db.execute("INSERT INTO terms VALUES (?, ?)", (row, terms.stored))
        statement = "INSERT INTO passages(rowid, node, body) VALUES (?, ?, ?)"
        db.executemany(statement, _full_text_rows(row, terms))


def _full_text_rows(row: int, terms: NoteTerms) -> Iterator[tuple[int, str, str]]:
    for position, node, body in terms.rows():
        yield (row << POSITION_BITS) + position, node, body


def _settle_standing(db: sqlite3.Connection) -> None:
    """Work out what depends on more than one file: twins, superseded notes and outdated observations."""
    db.execute("UPDATE notes SET standing = self_retired WHERE standing != self_retired")
    db.execute(f"""
        UPDATE notes SET standing = {WITHHELD} WHERE id IN (SELECT id FROM notes GROUP BY id HAVING count(*) > 1)
        AND path != (SELECT path FROM notes t WHERE t.id = notes.id ORDER BY path LIKE '{n.SHORT_TERM}%', path)""")
    for row, target in db.execute(
        "SELECT note, target FROM links WHERE kind = 'supersedes'"
    ).fetchall():
        found = schema.resolve(db, target)
        if len(found) == 1 and found[0].row != row:
            db.execute(f"UPDATE notes SET standing = {RETIRED} WHERE row = ?", (found[0].row,))
    db.execute(f"""
        UPDATE notes SET standing = {WITHHELD} WHERE type = '{n.OBSERVATION}' AND (
            path IN (SELECT path FROM problems WHERE kind = 'merge_conflict')
            OR EXISTS (SELECT 1 FROM draws d WHERE d.note = notes.row AND NOT EXISTS (
                SELECT 1 FROM notes f
                WHERE f.id = d.id AND f.hash = d.hash AND f.tags = notes.tags AND f.standing = {LIVE})))""")
