"""Updating the parts of the index that depend on several files. `paths` are the changed files."""

import json
import posixpath
import sqlite3
from collections.abc import Callable, Sequence

from pensieve.bank import note as n
from pensieve.search import schema
from pensieve.search.schema import RETIRED, WITHHELD


def standing(
    db: sqlite3.Connection, paths: Sequence[str], is_withheld: Callable[[n.Note], bool]
) -> None:
    """Store what the files state: which ids are duplicates, and which notes are superseded.

    Then ask `is_withheld` about each observation that this bears on, and store its answers.
    """
    query = f"SELECT id FROM notes WHERE standing > 0 AND standing = {WITHHELD}"
    withheld = [name for (name,) in db.execute(query)]
    db.execute(
        "UPDATE notes SET standing = self_retired WHERE standing > 0 AND standing != self_retired"
    )
    suspects = [*withheld, *map(n.id_of, paths)]
    _withhold_twins(db, suspects)
    _retire_superseded(db)
    rows = [(note.row,) for note in _observations_touched(db, suspects) if is_withheld(note)]
    db.executemany(f"UPDATE notes SET standing = {WITHHELD} WHERE row = ?", rows)


def backlinks(db: sqlite3.Connection, paths: Sequence[str] | None) -> None:
    """Give each link to an alias or a title its note's slug, by which backlinks are looked up.

    Only links from `paths` are updated. None updates all, for when any name may have changed
    meaning.
    """
    query = """SELECT DISTINCT name, target FROM links
               WHERE (is_by_name OR EXISTS (SELECT 1 FROM names WHERE names.name = links.name))"""
    if paths is None:
        links = db.execute(query).fetchall()
    else:
        query += (
            " AND note IN (SELECT row FROM notes WHERE path IN (SELECT value FROM json_each(?)))"
        )
        links = db.execute(query, (json.dumps(paths),)).fetchall()
    for name, target in links:
        found = schema.resolve(db, target)
        slug = n.slug_of(found[0].id if len(found) == 1 else target)
        db.execute(
            "UPDATE links SET slug = ?, is_by_name = ? WHERE name = ? AND target = ?",
            (slug, slug != n.slug_of(target), name, target),
        )


def _withhold_twins(db: sqlite3.Connection, ids: Sequence[str]) -> None:
    statement = f"""
        UPDATE notes SET standing = {WITHHELD} WHERE id IN (SELECT value FROM json_each(?))
        AND path != (SELECT path FROM notes t WHERE t.id = notes.id
                     ORDER BY path NOT LIKE '%.md', path LIKE '%.mdc',
                              path LIKE '{n.SHORT_TERM}%', path)"""
    db.execute(statement, (json.dumps(ids),))


def _retire_superseded(db: sqlite3.Connection) -> None:
    query = "SELECT row, id, target FROM links JOIN notes ON row = note WHERE kind = 'supersedes'"
    for row, successor, target in db.execute(query).fetchall():
        found = schema.resolve(db, target)
        if schema.name_key(target).startswith("adr-") and len(found) > 1:
            # Each folder of records has its own numbers.
            folder = posixpath.dirname(successor)
            found = [note for note in found if posixpath.dirname(note.id) == folder]
        if len(found) == 1 and found[0].row != row:
            db.execute(f"UPDATE notes SET standing = {RETIRED} WHERE row = ?", (found[0].row,))


def _observations_touched(db: sqlite3.Connection, ids: Sequence[str]) -> list[n.Note]:
    """Return the observations that have one of these ids, or draw on one or on a hidden note."""
    query = f"""
        WITH suspects(id) AS (SELECT value FROM json_each(?) UNION SELECT id FROM notes WHERE standing > 0)
        SELECT {schema.NOTE_COLUMNS} FROM notes n WHERE +type = '{n.OBSERVATION}'
        AND row IN (SELECT row FROM notes WHERE id IN suspects
                    UNION SELECT note FROM draws WHERE id IN suspects)"""
    return list(map(schema.to_note, db.execute(query, (json.dumps(ids),))))
