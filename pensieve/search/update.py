"""Bringing the index in line with the disk. Loaded only when something has changed."""

import json
import posixpath
import sqlite3
from collections.abc import Iterator

from pensieve.bank import files
from pensieve.bank import note as n
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import Content, Note, Problem
from pensieve.bank.scan import Scan
from pensieve.record import values_of
from pensieve.search import note_terms, schema
from pensieve.search.note_terms import NoteTerms
from pensieve.search.schema import LIVE, POSITION_BITS, RETIRED, WITHHELD


def differences(db: sqlite3.Connection, scan: Scan) -> tuple[list[str], list[str]]:
    """The paths that must be read again, and those that are gone."""
    if scan.revisited is None:
        known = dict(db.execute("SELECT path, stamp FROM files"))
    else:
        query = "SELECT path, stamp FROM files WHERE path IN (SELECT value FROM json_each(?))"
        known = dict(db.execute(query, (json.dumps(sorted(scan.revisited)),)))
    suspect = sorted(
        path for path, stamp in scan.stamps.items() if not stamp or known.get(path) != stamp
    )
    return suspect, [path for path in known if path not in scan.stamps]


def apply(db: sqlite3.Connection, bank: Bank, scan: Scan) -> None:
    """Update the tables from a scan, inside the caller's transaction."""
    suspect, gone = differences(db, scan)
    paths = [*gone, *suspect]
    drawn = _drawing(db, paths)
    docs_may_differ = scan.revisited is None or _docs_come_or_go(db, suspect, gone)
    is_touched = bool(gone)
    for path in gone:
        _remove(db, path)
    for done, path in enumerate(suspect, 1):
        is_touched |= _refresh(db, bank, path, scan.stamps[path])
        bank.listener.progress("Indexing", done, len(suspect))
    db.execute("DELETE FROM problems WHERE path NOT IN (SELECT path FROM files)")
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", map(values_of, scan.problems))
    if is_touched:
        _settle_standing(db)
        _settle_backlinks(db)
        db.execute("REPLACE INTO meta VALUES ('generation', lower(hex(randomblob(8))))")
    if is_touched and _drawing(db, paths) != drawn:
        db.execute("REPLACE INTO meta VALUES ('graph', lower(hex(randomblob(8))))")
    if docs_may_differ:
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


def _docs_come_or_go(db: sqlite3.Connection, suspect: list[str], gone: list[str]) -> bool:
    def is_new(path: str) -> bool:
        return db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone() is None

    return any(path.startswith(INCLUDED) for path in (*gone, *filter(is_new, suspect)))


def _unmatched(db: sqlite3.Connection, bank: Bank, scan: Scan) -> str:
    """The `include` patterns that take no doc, a line each."""
    if not bank.config.include:
        return ""
    paths = [
        path for (path,) in db.execute("SELECT path FROM files UNION SELECT path FROM problems")
    ]
    docs = [path.removeprefix(INCLUDED) for path in paths if path.startswith(INCLUDED)]
    return "\n".join(scan.selection.unmatched(docs))


def fact_key(text: str, tags: tuple[str, ...] | None) -> str:
    return files.digest(f"{schema.pack_tags(tags)}\0{text.strip()}")


def _refresh(db: sqlite3.Connection, bank: Bank, path: str, stamp: str) -> bool:
    """Index one file, and say whether its text had changed.

    The stamp is older than the read, so no edit is missed.
    """
    try:
        text = files.read(bank.project / bank.project_path(path)).text
        digest = files.digest(text)
        if db.execute(
            "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", (stamp, path, digest)
        ).rowcount:
            return False
        from pensieve.bank.parse import parse

        parsed = parse(path, text)
        problems = parsed.problems
        _remove(db, path)
        _insert(db, parsed.note, parsed.content)
    except files.Unreadable as error:
        _remove(db, path)
        digest, problems = "", [Problem(path, "unreadable", error.line, error.reason)]
    db.execute("INSERT INTO files VALUES (?, ?, ?)", (path, stamp, digest))
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?)", map(values_of, problems))
    return True


def _remove(db: sqlite3.Connection, path: str) -> None:
    for (row,) in db.execute("SELECT row FROM notes WHERE path = ?", (path,)).fetchall():
        for (stored,) in db.execute("SELECT text FROM terms WHERE note = ?", (row,)).fetchall():
            db.executemany(
                "INSERT INTO passages(passages, rowid, node, body) VALUES ('delete', ?, ?, ?)",
                _full_text_rows(row, NoteTerms(stored)),
            )
        for table in ("contents", "with_paths", "terms", "links", "names", "code_refs", "draws"):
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
        "label": note.label,
        "title": note.title,
        "lead": note.lead,
    }
    statement = f"INSERT INTO notes({', '.join(values)}) VALUES (:{', :'.join(values)})"
    row = db.execute(statement, values).lastrowid
    assert row is not None
    db.execute("INSERT INTO contents VALUES (?, ?)", (row, schema.pack_content(content)))
    if "paths" in meta:
        db.execute("INSERT INTO with_paths VALUES (?)", (row,))
    for link in content.links:
        values_of_link = (
            row,
            n.slug_of(link.target),
            *values_of(link),
            schema.name_key(link.target),
        )
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, FALSE)", values_of_link)
    if note.type in n.ENTRY_TYPES:
        names = [(row, schema.name_key(alias), False) for alias in content.aliases]
        names.append((row, schema.name_key(note.title), True))
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
    refs = [(row, ref.path.rpartition("/")[2], *values_of(ref)) for ref in content.code_refs]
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
