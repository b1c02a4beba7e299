"""Bringing the index in line with the disk. Loaded only when something has changed."""

import json
import sqlite3
from collections.abc import Iterator

from pensieve.bank import files, roles
from pensieve.bank import note as n
from pensieve.bank.folder import Bank
from pensieve.bank.note import Content, Note, Problem
from pensieve.bank.scan import Scan
from pensieve.search import schema
from pensieve.search.schema import LIVE, PART_BITS, RETIRED, WITHHELD
from pensieve.text.terms import terms

_PART_TERMS = (
    600  # A long note is cut into parts, so that one good passage is not lost in its length.
)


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
        for table in ("contents", "links", "code_refs", "draws"):
            db.execute(f"DELETE FROM {table} WHERE note = ?", (row,))
        db.execute(
            "DELETE FROM parts WHERE rowid >= ? AND rowid < ?",
            (row << PART_BITS, row + 1 << PART_BITS),
        )
    for table in ("notes", "files", "problems"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _insert(db: sqlite3.Connection, note: Note, content: Content) -> None:
    lines = [[] if passage.kind == "chunk" else terms(passage.text) for passage in content.passages]
    meta, is_fact = content.meta, note.type in n.FACT_TYPES
    name = str(meta.get("document_id", "")) if is_fact else str(meta.get("id", "")).lower()
    key = str(meta.get("original") or fact_key(content.body, note.tags)) if is_fact else ""
    row = db.execute(
        "INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(
                LIVE,
                note.type,
                schema.pack_tags(note.tags),
                note.date,
                sum(map(len, lines)),
                note.id,
                note.path,
            ),
            *(n.slug_of(note.id), name, key, note.hash, note.retired, note.title, note.lead),
        ),
    ).lastrowid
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
        title, outline = (" ".join(terms(text)) for text in _node_text(note, content))
        parts = [
            ((row << PART_BITS) + at, title, "" if at else outline, part)
            for at, part in enumerate(_parts(lines))
        ]
        db.executemany("INSERT INTO parts(rowid, title, outline, body) VALUES (?, ?, ?, ?)", parts)


def _node_text(note: Note, content: Content) -> tuple[str, str]:
    tags = " ".join(note.tags or ())
    if note.type not in n.ENTRY_TYPES:
        return tags, ""  # Its id is a hash and its title only repeats its text.
    own_words = set(terms(note.title))
    slug = " ".join(
        word for word in n.slug_of(note.id).split("-") if not own_words & set(terms(word))
    )
    headings = dict.fromkeys(p.heading for p in content.passages if not roles.of_heading(p.heading))
    stated = any(passage.role in (roles.LEAD, roles.DECISION) for passage in content.passages)
    description = str(content.meta.get("description", ""))
    # Its type and what it warns of are words too, so "which decisions…" and "known pitfalls" find their notes.
    kinds = [note.type] * (note.type != "knowledge") + [roles.PITFALL] * any(
        p.role == roles.PITFALL for p in content.passages
    )
    return f"{note.title} {slug} {tags}", " ".join(
        [*headings, *kinds, description, note.lead if stated else ""]
    )


def _parts(lines: list[list[str]]) -> Iterator[str]:
    limit = max(_PART_TERMS, sum(map(len, lines)) >> PART_BITS - 1)
    start = size = 0
    for at, line in enumerate(lines[:-1], 1):
        size += len(line)
        if size >= limit:
            yield "\n".join(map(" ".join, lines[start:at]))
            start, size = at, 0
    yield "\n".join(map(" ".join, lines[start:]))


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
