"""The index's tables, and how a note becomes rows."""

import json
import re
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import starmap
from typing import Any

from pensieve.bank import note as n
from pensieve.bank.files import digest
from pensieve.bank.note import CodeRef, Content, Link, Note, Passage, Pin
from pensieve.bank.scope import Scope
from pensieve.record import values_of

# Raise it whenever parsing or tokenizing changes: an index with another number is rebuilt.
SCHEMA = 26
# WITHHELD marks the second of two notes with one id, or an observation that a doubt withholds.
LIVE, RETIRED, WITHHELD = 0, 1, 2
# The row of `passages` is the note's row, shifted by this, plus the passage's position.
POSITION_BITS = 20
NOTE_COLUMNS = (
    "n.id, n.path, n.type, n.title, n.tags, n.date, n.hash, n.lead, n.standing, n.language, n.row, "
    "n.label"
)
UNKNOWN_TAGS = "\n"

TABLES = (
    "meta(key TEXT PRIMARY KEY, value)",
    "files(path TEXT PRIMARY KEY, stamp TEXT, digest TEXT) WITHOUT ROWID",
    "problems(path TEXT, kind TEXT, line INT, message TEXT)",
    # `name` is the frontmatter id, or for a fact its document id.
    # `key` identifies a fact's text and tags.
    """notes(row INTEGER PRIMARY KEY, standing INT, type TEXT, tags TEXT, date TEXT, length INT,
             parts INT, id TEXT, path TEXT, slug TEXT, name TEXT, key TEXT, hash TEXT,
             self_retired INT, language TEXT, label TEXT, title TEXT, lead TEXT, moment TEXT)""",
    "contents(note INTEGER PRIMARY KEY, packed BLOB)",
    # The keys of a note's frontmatter, but for those that nearly every note has.
    "keys(note INT, key TEXT, PRIMARY KEY (note, key)) WITHOUT ROWID",
    "terms(note INTEGER PRIMARY KEY, roles TEXT, packed BLOB)",  # See note_terms.py.
    # `slug` is that of the note meant, and `name` is the target as `names` would have it.
    "links(note INT, slug TEXT, target TEXT, kind TEXT, line INT, name TEXT, is_by_name INT)",
    "names(note INT, name TEXT, is_title INT)",  # An entry's aliases and title.
    "code_refs(note INT, file TEXT, path TEXT, symbol TEXT, line INT)",
    "pinned_files(note INT, file TEXT)",
    "draws(note INT, id TEXT, hash TEXT)",
    # What an observation quotes from each fact, squashed. Empty: it may be about any of its words.
    "quotes(note INT, id TEXT, quote TEXT)",
    # The passages of facts, by the keys of their statements. See formats/statement.py.
    """statements(note INT, position INT, one INT, other INT,
                  PRIMARY KEY (one, other, note, position)) WITHOUT ROWID""",
    # Sums over `notes`, which spare a reader from counting.
    """totals(tags TEXT, type TEXT, standing INT, language TEXT, notes INT, parts INT, length INT,
              PRIMARY KEY (tags, type, standing, language)) WITHOUT ROWID""",
)
OF_A_NOTE = (
    "contents",
    "keys",
    "terms",
    "links",
    "names",
    "code_refs",
    "pinned_files",
    "draws",
    "quotes",
    "statements",
)
INDEXES = (
    "notes(id)",
    "notes(path)",
    "notes(slug)",
    "notes(name)",
    "notes(key)",
    "notes(date, moment) WHERE key != ''",  # Of facts. A query must repeat the condition.
    "notes(standing) WHERE standing > 0",  # A query must repeat the condition to use it.
    "notes(type, tags)",
    "notes(tags)",
    "keys(key)",
    "links(note)",
    "links(slug)",
    "links(kind)",
    "links(name)",
    "names(note)",
    "names(name)",
    "code_refs(note)",
    "code_refs(file)",
    "pinned_files(note)",
    "draws(note)",
    "draws(id)",
    "quotes(note)",
    "quotes(id, quote)",
    "statements(note)",
    "problems(path)",
)
_COUNT = """INSERT INTO totals
            VALUES (new.tags, new.type, new.standing, new.language, 1, new.parts, new.length)
            ON CONFLICT (tags, type, standing, language) DO UPDATE
            SET notes = notes + 1, parts = parts + new.parts, length = length + new.length;"""
_ITS_TOTAL = "(tags, type, standing, language) = (old.tags, old.type, old.standing, old.language)"
_UNCOUNT = f"""UPDATE totals SET notes = notes - 1, parts = parts - old.parts,
               length = length - old.length WHERE {_ITS_TOTAL};
               DELETE FROM totals WHERE {_ITS_TOTAL} AND notes = 0;"""
# They keep `totals` in step with `notes`.
TRIGGERS = {"INSERT": _COUNT, "DELETE": _UNCOUNT, "UPDATE": _UNCOUNT + _COUNT}
# A row a passage, already tokenized. It keeps no copy of the terms, which `terms` has.
FULL_TEXT = """CREATE VIRTUAL TABLE {}
               USING fts5(node, body, content='', tokenize="ascii tokenchars '.#+-'")"""


def create(db: sqlite3.Connection) -> None:
    for table in TABLES:
        db.execute(f"CREATE TABLE {table}")
    for number, columns in enumerate(INDEXES):
        db.execute(f"CREATE INDEX by_{number} ON {columns}")
    for event, steps in TRIGGERS.items():
        db.execute(f"CREATE TRIGGER on_{event} AFTER {event} ON notes BEGIN {steps} END")
    db.execute(FULL_TEXT.format("passages"))


def numbered(row: int, passages: Iterable[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    """Return a note's passages as rows of a full-text table."""
    return [((row << POSITION_BITS) + position, node, body) for position, node, body in passages]


def pack_tags(tags: tuple[str, ...] | None) -> str:
    return UNKNOWN_TAGS if tags is None else "\n".join(tags)


def unpack_tags(packed: str) -> tuple[str, ...] | None:
    if packed == UNKNOWN_TAGS:
        return None
    return tuple(packed.split("\n")) if packed else ()


def to_note(row: Any) -> Note:
    id, path, kind, title, tags, date, hash, lead, standing, language, number, label = row
    return Note(
        id,
        path,
        kind,
        title,
        unpack_tags(tags),
        date,
        hash,
        lead,
        standing == RETIRED,
        language,
        number,
        label,
    )


def fact_key(text: str, tags: tuple[str, ...] | None) -> str:
    """Return a hash of a fact's text and tags, used to detect duplicates."""
    return digest(f"{pack_tags(tags)}\0{text.strip()}")


def statement_key(key: str) -> int:
    """Return a statement's key as the index has it. Two keys may get the same number."""
    return zlib.crc32(key.encode())


def stored_key(fact: Note, content: Content) -> str:
    """Return a stored fact's duplicate key. An extracted fact keeps that of its original text."""
    return str(content.meta.get("original") or fact_key(content.body, fact.tags))


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def unpack(packed: bytes) -> str:
    try:
        return zlib.decompress(packed).decode()
    except (ValueError, TypeError, zlib.error):
        raise sqlite3.DatabaseError("A stored note is damaged.") from None


def pack_content(content: Content) -> bytes:
    """Serialise a note's content as compressed JSON, so text repeated in passages costs little."""
    return pack(json.dumps(content, default=values_of, ensure_ascii=False, check_circular=False))


def to_content(packed: bytes) -> Content:
    meta, body, passages, links, refs, draws_on, moment, aliases, pins = json.loads(unpack(packed))
    return Content(
        meta,
        body,
        tuple(Passage(text, line, tuple(path), *rest) for text, line, path, *rest in passages),
        tuple(starmap(Link, links)),
        tuple(starmap(CodeRef, refs)),
        tuple(map(tuple, draws_on)),
        moment,
        tuple(aliases),
        tuple(starmap(Pin, pins)),
    )


def content_of(db: sqlite3.Connection, note: Note) -> Content:
    (packed,) = db.execute("SELECT packed FROM contents WHERE note = ?", (note.row,)).fetchone()
    return to_content(packed)


def paths_seen(db: sqlite3.Connection) -> list[str]:
    """Return the path of every file that was scanned, whether or not it could be read."""
    return [
        path for (path,) in db.execute("SELECT path FROM files UNION SELECT path FROM problems")
    ]


def tag_sets(db: sqlite3.Connection) -> list[str]:
    """Return each packed set of tags that a note has."""
    return [tags for (tags,) in db.execute("SELECT DISTINCT tags FROM totals")]


def admitted(scope: Scope, packed: Collection[str]) -> tuple[str, ...]:
    """Return those of the packed sets of tags that a scope admits."""
    if scope.op == "exact":  # Consolidation asks this for each set in turn.
        own = pack_tags(tuple(sorted(scope.tags)))
        return (own,) if own in packed else ()
    return tuple(tags for tags in packed if scope.admits(unpack_tags(tags)))


def paths_in(db: sqlite3.Connection, scope: Scope) -> list[str]:
    """Return the paths of the notes whose tags a scope admits."""
    query = "SELECT path FROM notes WHERE tags IN (SELECT value FROM json_each(?))"
    return [path for (path,) in db.execute(query, (json.dumps(admitted(scope, tag_sets(db))),))]


def resolve(db: sqlite3.Connection, target: str) -> list[Note]:
    """Return the notes that a link could mean. More than one makes it ambiguous."""
    query = f"SELECT {NOTE_COLUMNS} FROM notes n WHERE {{}} AND standing < {WITHHELD} ORDER BY id"
    for condition, values in _readings(target):
        if found := db.execute(query.format(condition), values).fetchall():
            return list(map(to_note, found))
    return []


def name_key(name: str) -> str:
    """Normalise an alias or title for look-up. `ADR 3`, `adr-0003` and `3` give the same key."""
    name = " ".join(name.lower().replace("’", "'").split())
    return re.sub(r"^(?:adr[-_ ]?)?(?=\d{1,5}$)0*(?=\d)", "adr-", name)


def _readings(target: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    written = target.lstrip(n.EXACTLY)
    name = n.id_of(written)
    if not name:
        return  # It would match each note that has no `id` of its own.
    if n.is_note_file(written) and not written.lower().endswith(".md"):
        yield "id = ?", (written,)  # The note `guide.rst.md`.
    yield "id = ?", (name,)
    folder, nested, rest = name.partition("/")
    if nested:
        yield "id IN (?, ?)", (f"{n.ENTRY_FOLDERS.get(folder, folder)}/{rest}", f"repo:{name}")
    if target.startswith(n.ON_A_SITE):
        # Of the notes whose paths end so, the one nearest the top.
        ends_so = "slug = ?1 AND substr(replace(id, 'repo:', '/'), -length(?2)) = ?2"
        shortest = f"SELECT min(length(id)) FROM notes WHERE {ends_so}"
        yield f"{ends_so} AND length(id) = ({shortest})", (n.slug_of(name), f"/{name}")
    elif target.startswith(n.EXACTLY):
        yield "slug = ? AND id = ? COLLATE NOCASE", (n.slug_of(name), name)
        return
    if nested:  # The end of a path, as Obsidian writes it, or the name of a Logseq page.
        ends_so = "substr(replace(id, 'repo:', '/'), -length(?2)) = ?2 COLLATE NOCASE"
        yield f"slug = ?1 AND {ends_so}", (n.slug_of(name), f"/{name}")
        yield "row IN (SELECT note FROM names WHERE name = ?)", (name_key(name),)
    if not name.startswith("repo:"):
        yield "slug = ?", (n.slug_of(name),)
    yield "name = ? AND +key = ''", (name.lower(),)
    yield "row IN (SELECT note FROM names WHERE name = ? AND NOT is_title)", (name_key(name),)
    yield "row IN (SELECT note FROM names WHERE name = ? AND is_title)", (name_key(name),)
