"""Passage vectors, cached in `.state/` by the hash of their text, so that an edit embeds only what it changed."""

import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any

import numpy

from pensieve.bank.files import digest
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.search.embedder import Embedder
from pensieve.search.view import View

_FILE = "vectors.sqlite"
_MOST_PASSAGES = 400  # Of one note.


def of_notes(view: View, embedder: Embedder, versions: Mapping[int, str]) -> dict[int, Any]:
    """For each note's row, a matrix with a vector a passage."""
    try:
        return _from_cache(view, embedder, versions, str(view.bank.state(_FILE)))
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            with suppress(OSError):
                view.bank.state(_FILE).unlink()
        return _from_cache(view, embedder, versions, ":memory:")


def _from_cache(
    view: View, embedder: Embedder, versions: Mapping[int, str], path: str
) -> dict[int, Any]:
    with closing(sqlite3.connect(path, timeout=60)) as db:
        db.execute("PRAGMA synchronous = OFF")
        # `notes` repeats the vectors a note at a time, which is what makes a query one read a note.
        for table in ("passages", "notes"):
            db.execute(
                f"CREATE TABLE IF NOT EXISTS {table}(key TEXT PRIMARY KEY, rows INT, vectors BLOB)"
            )

        def cached(table: str, key: str) -> Any:
            found = db.execute(
                f"SELECT rows, vectors FROM {table} WHERE key = ?", (key,)
            ).fetchone()
            return (
                None
                if found is None
                else numpy.frombuffer(found[1], dtype=numpy.float16).reshape(found[0], -1)
            )

        def store(table: str, key: str, matrix: Any) -> Any:
            matrix = matrix.astype(numpy.float16)
            db.execute(
                f"REPLACE INTO {table} VALUES (?, ?, ?)", (key, len(matrix), matrix.tobytes())
            )
            return matrix

        matrices = {
            row: cached("notes", f"{embedder.name} {version}") for row, version in versions.items()
        }
        missing = [row for row, matrix in matrices.items() if matrix is None]
        for done, row in enumerate(missing, 1):
            keyed = [
                (digest(f"{embedder.name} {text}"), text) for text in _texts(view, view.at_row(row))
            ]
            known = [(key, text, cached("passages", key)) for key, text in keyed]
            fresh = {key: embedder.embed([text]) for key, text, vector in known if vector is None}
            vectors = [
                store("passages", key, fresh[key]) if vector is None else vector
                for key, _, vector in known
            ]
            matrices[row] = store(
                "notes", f"{embedder.name} {versions[row]}", numpy.concatenate(vectors)
            )
            db.commit()
            view.bank.listener.progress("Embedding", done, len(missing))
        return matrices


def _texts(view: View, note: Note) -> list[str]:
    """Each passage, without a label such as "Fix:" that many share; for an entry, the title after them."""
    texts = [
        re.sub(r"^\w+: ", "", passage.text)
        for passage in view.content(note).passages[:_MOST_PASSAGES]
    ]
    return [*texts, note.title] if note.type in ENTRY_TYPES or not texts else texts
