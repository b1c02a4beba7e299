"""Semantic similarity between a question and each passage. Hooks and staleness never use it.

Vectors are cached in `.state/` by the hash of their text, so an edit embeds only what it changed.
"""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import Any

from pensieve.bank.files import digest
from pensieve.bank.folder import Bank
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.errors import InputError
from pensieve.search import embedder as embedders
from pensieve.search.embedder import Embedder
from pensieve.search.schema import SCHEMA
from pensieve.search.view import NoteVersion, Place, View
from pensieve.text.prose import prose

FILE = "vectors.sqlite"
_MOST_PASSAGES = 1000  # Per note.


class Nearness:
    """The cosine similarity, from -1 to 1, of each passage to one question."""

    def __init__(self, cosines: Mapping[int, Any], versions: Mapping[int, NoteVersion]) -> None:
        self._cosines, self._versions = cosines, versions

    def of(self, row: int, position: int) -> float:
        cosines = self._cosines.get(row, ())
        return round(float(cosines[position]), 4) if position < len(cosines) else 0.0

    def nearest(self, limit: int, types: Collection[str]) -> list[Place]:
        """Return the `limit` passages of these types that are nearest to the question."""
        rows = [row for row in self._cosines if self._versions[row].type in types]
        rows.sort(key=lambda row: -self._cosines[row].max())
        places = [(row, at) for row in rows[:limit] for at in range(len(self._cosines[row]))]
        return sorted(places, key=lambda place: -self.of(*place))[:limit]


def embedder_of(bank: Bank) -> Embedder:
    return embedders.load(embedders.locate(bank.config.semantic_model, bank.project))


def nearness(
    view: View, text: str, types: Collection[str], days: tuple[str, str] | None
) -> Nearness | None:
    """Return each passage's similarity to `text`, or None if this machine lacks the model.

    That can happen because a clone brings the setting but not the model.
    """
    try:
        embedder = embedder_of(view.bank)
    except InputError as error:
        view.bank.warn(f"Searching by words alone. {error}")
        return None

    def load() -> tuple[dict[int, NoteVersion], dict[int, Any]]:
        versions = view.versions(types, days)
        return versions, of_notes(view, embedder, versions) if versions else {}

    asked = embedder.embed(text)
    versions, matrices = view.moment.once(("vectors", view, frozenset(types), days), load)
    return Nearness({row: matrix @ asked for row, matrix in matrices.items()}, versions)


def of_notes(view: View, embedder: Embedder, versions: Mapping[int, NoteVersion]) -> dict[int, Any]:
    """Return a matrix for each note, keyed by its index row, with one vector per passage."""
    try:
        return _from_cache(view, embedder, versions, str(view.bank.state(FILE)))
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            with suppress(OSError):
                view.bank.state(FILE).unlink()
        return _from_cache(view, embedder, versions, ":memory:")


def _from_cache(
    view: View, embedder: Embedder, versions: Mapping[int, NoteVersion], path: str
) -> dict[int, Any]:
    import numpy

    with closing(sqlite3.connect(path, timeout=60)) as db:
        cache = _VectorCache(db, embedder)
        keys = {row: f"{embedder.name} {SCHEMA} {version.key}" for row, version in versions.items()}
        db.execute("BEGIN")  # Or each read would take the file's lock anew.
        matrices = {row: cache.get("notes", key) for row, key in keys.items()}
        db.commit()
        missing = view.at_rows([row for row, matrix in matrices.items() if matrix is None])
        for done, (row, note) in enumerate(missing.items(), 1):
            vectors = [cache.vector(text) for text in _texts(view, note)]
            matrices[row] = cache.put("notes", keys[row], numpy.concatenate(vectors))
            db.commit()
            view.bank.listener.progress("Embedding", done, len(missing))
    return {row: matrix.astype("float32") for row, matrix in matrices.items()}


class _VectorCache:
    """The vector cache. `notes` repeats `passages` by note, so a query does one read per note."""

    def __init__(self, db: sqlite3.Connection, embedder: Embedder) -> None:
        self._db, self._embedder = db, embedder
        db.execute("PRAGMA synchronous = OFF")
        for table in ("passages", "notes"):
            db.execute(
                f"CREATE TABLE IF NOT EXISTS {table}(key TEXT PRIMARY KEY, rows INT, vectors BLOB)"
            )

    def get(self, table: str, key: str) -> Any:
        import numpy

        query = f"SELECT rows, vectors FROM {table} WHERE key = ?"
        for rows, vectors in self._db.execute(query, (key,)).fetchall():
            return numpy.frombuffer(vectors, dtype="float16").reshape(rows, -1)
        return None

    def put(self, table: str, key: str, matrix: Any) -> Any:
        matrix = matrix.astype("float16")
        self._db.execute(
            f"REPLACE INTO {table} VALUES (?, ?, ?)", (key, len(matrix), matrix.tobytes())
        )
        return matrix

    def vector(self, text: str) -> Any:
        key = digest(f"{self._embedder.name} {text}")
        found = self.get("passages", key)
        return (
            self.put("passages", key, self._embedder.embed(text)[None]) if found is None else found
        )


def _texts(view: View, note: Note) -> list[str]:
    """Return the text to embed for each passage. An entry's starts with its title and headings."""
    found = []
    for passage in view.content(note).passages[:_MOST_PASSAGES]:
        text = "" if passage.is_chunk else prose(passage.text)
        if note.type in ENTRY_TYPES:
            text = f"{' > '.join((note.title, *passage.headings))}\n{text}"
        found.append(text)
    return found
