"""The bank as one reader may see it: a snapshot of the index, behind the scope filter."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from pensieve.bank import note as n
from pensieve.bank.folder import Bank
from pensieve.bank.note import CodeRef, Content, Note, Passage, Problem
from pensieve.bank.scope import EVERYTHING, Scope
from pensieve.bank.state import Memo
from pensieve.bank.tombstones import Tombstones
from pensieve.errors import InputError, did_you_mean
from pensieve.record import Record
from pensieve.search import schema
from pensieve.search.moment import Moment
from pensieve.search.note_terms import NoteTerms
from pensieve.search.schema import LIVE, NOTE_COLUMNS, POSITION_BITS, RETIRED, WITHHELD
from pensieve.text.escape import encodable
from pensieve.text.question import Question
from pensieve.text.sentences import squash

_QUOTING = (n.MODEL, n.SLOW)  # The types that copy the words of other notes.
Place = tuple[int, int]  # Of a passage: its note's row, and its position there.
Judge = Callable[["View", Note], bool]  # Says whether an observation is to be withheld.


class Frequency(Record):
    """The numbers of passages and of notes that contain a term."""

    passages: int
    notes: int


class Size(Record):
    notes: int
    passages: int
    note_length: float  # The mean, in terms.
    passage_length: float


class NoteVersion(Record):
    type: str
    key: str  # It changes when the note's text or title does.


class Neighbour(Record):
    note: Note
    kind: str
    outgoing: bool


class View:
    """The notes of one snapshot that a reader may see. Every read of the index goes through it."""

    def __init__(
        self,
        bank: Bank,
        db: sqlite3.Connection,
        scope: Scope = EVERYTHING,
        retired: bool = False,
        hidden: frozenset[int] = frozenset(),
        moment: Moment | None = None,
        days: tuple[str, str] | None = None,
    ) -> None:
        self.days = days  # If given, only the facts and entries dated within them are shown.
        self.moment = moment or Moment()
        self.hidden = hidden  # The rows of notes that are left out whatever the scope.
        self.going: Collection[Note] = ()  # The notes that count as forgotten already.
        self.bank = bank
        self.scope = scope
        self._db = db
        self.shows_retired = retired
        self._contents: dict[int, Content] = {}
        self._drafts: dict[int, str] = {}  # By the note's row. See `with_draft`.
        self._terms: dict[int, NoteTerms] = {}
        self._frequencies: dict[tuple[str, ...], Frequency] = {}
        self._last_standing = RETIRED if retired else LIVE
        self._visible = f"n.standing <= {self._last_standing}"
        self._totals = "totals"
        self._tables = self.moment.tables(db, scope)
        self._is_narrowed = bool(self._tables or hidden or days)
        if hidden or days:
            self._totals = "(SELECT *, 1 AS notes FROM notes)"
        if days:  # A derived note may tell of any time, whatever its date.
            self._visible += f" AND n.date BETWEEN {days[0]!r} AND {days[1]!r}"
            self._visible += f" AND {_of_types((*n.FACT_TYPES, *n.ENTRY_TYPES))}"
        if hidden:
            self._visible += f" AND n.row NOT IN ({', '.join(map(str, hidden))})"
        if self._tables:
            self._visible += f" AND n.tags IN {self._tables.tags}"

    def under(self, scope: Scope, *, retired: bool = False) -> "View":
        """Return this snapshot with another scope, as when a model is judged in its own."""
        if (scope, retired) == (self.scope, self.shows_retired):
            return self
        return View(self.bank, self._db, scope, retired, self.hidden, self.moment)

    def without(self, rows: Collection[int]) -> "View":
        """Return this view with the notes at these index rows left out."""
        if self.hidden.issuperset(rows):
            return self
        hidden = self.hidden.union(rows)
        return View(
            self.bank, self._db, self.scope, self.shows_retired, hidden, self.moment, self.days
        )

    def dated(self, days: tuple[str, str] | None) -> "View":
        """Return this view with only the facts and entries that are dated within these days."""
        if days is None:
            return self
        return View(
            self.bank, self._db, self.scope, self.shows_retired, self.hidden, self.moment, days
        )

    def forgetting(self, notes: Collection[Note]) -> "View":
        """Return a view of every note, in which these count as forgotten already."""
        view = View(self.bank, self._db, EVERYTHING, True, self.hidden, self.moment)
        view.going = notes
        return view

    def with_draft(self, note: Note, text: str, content: Content) -> "View":
        """Return a view for judging a note as if it had this text. Nothing worked out is shared."""
        view = View(self.bank, self._db, self.scope, self.shows_retired, self.hidden)
        view._drafts[note.row], view._contents[note.row] = text, content
        return view

    def command(self, *words: str, scoped: bool = True) -> str:
        """Return a `pensieve` command line for this bank and, if `scoped`, this view's scope."""
        return self.bank.command(*words, scope=self.scope if scoped else None)

    @property
    def tombstones(self) -> Tombstones:
        return self.moment.once(Tombstones, lambda: Tombstones(self.bank))

    @property
    def memo(self) -> Memo:
        return self.moment.once(Memo, lambda: Memo(self.bank, self.generation()))

    # Notes

    def notes(self, types: Collection[str] = n.TYPES) -> list[Note]:
        return self._select(_of_types(types))

    def entry_titles(self) -> Iterator[tuple[int, str, str]]:
        """Yield each entry's index row, path and title. It is far quicker than `notes`."""
        wanted = f"{_of_types(n.ENTRY_TYPES)} AND {self._visible}"
        return self._db.execute(f"SELECT row, path, title FROM notes n WHERE {wanted}")

    def newest_facts(self, limit: int) -> list[Note]:
        """Return the few facts with the latest dates and times."""
        latest = f"""SELECT row FROM notes n WHERE key != '' AND {self._visible}
                     ORDER BY date DESC, moment DESC LIMIT ?"""
        return self._select(f"n.row IN ({latest})", limit)

    def get(self, note_id: str) -> Note | None:
        return next(iter(self._select("n.id = ?", note_id)), None)

    def each(self, ids: Iterable[str]) -> list[Note]:
        """Return those of the notes with these ids that this reader may see, in that order."""
        return list(filter(None, map(self.get, ids)))

    def find(self, name: str) -> Note | None:
        """Return the note that a link or short name means, or None if missing or ambiguous."""
        found = self.meanings(name)
        return self.get(found[0].id) if len(found) == 1 else None

    def meanings(self, name: str) -> list[Note]:
        """Return all notes that `name` may mean, in any scope. Check with `get` to show one."""
        return schema.resolve(self._db, encodable(name))

    def require(self, name: str) -> Note:
        """Like `find`, for a name that the user typed: raises with hints unless one matches."""
        meanings = self.meanings(name.removeprefix(f"{self.bank.root.name}/"))
        found = [note for note in meanings if self.get(note.id)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{name!r} could be {' or '.join(note.id for note in found)}. Give the whole id."
            )
        where = " in this scope" if self.scope.filters else ""
        hint = did_you_mean(name, [note.id for note in self.notes()])
        hint = hint or f" `{self.command('note', 'list')}` shows the ids."
        raise InputError(f"No note {name!r}{where}.{hint}")

    def content(self, note: Note) -> Content:
        if note.row not in self._contents:
            self._contents[note.row] = schema.content_of(self._db, note)
        return self._contents[note.row]

    def text(self, note: Note) -> str:
        """Return a note's whole file, which the index does not have."""
        return self._drafts.get(note.row) or self.bank.read(note.path).text

    def facts_with(self, *, key: str = "", document_id: str = "") -> list[Note]:
        """Return the facts with this duplicate key, or else those from this document."""
        if key:
            return self._select("n.key = ?", key)
        return self._select("n.name = ? AND n.key != ''", document_id)

    def withheld(self) -> list[Note]:
        """Return the notes hidden from readers: duplicate ids, and outdated observations."""
        found = self._unfiltered(f"standing > 0 AND standing = {WITHHELD}")
        notes = (note for note in found if self.scope.admits(note.tags))
        return sorted(notes, key=lambda note: note.path)

    def even_if_hidden(self, note_id: str) -> Note | None:
        """Like `get`, whatever its scope or standing. Of two with one id, readers see this one."""
        query = f"SELECT {NOTE_COLUMNS} FROM notes n WHERE id = ? ORDER BY standing LIMIT 1"
        row = self._db.execute(query, (note_id,)).fetchone()
        return schema.to_note(row) if row else None

    def quoting_what_may_differ(self) -> list[Note]:
        """Return the models and slow notes, in any scope, that draw on a model or a changed note."""
        return self._unfiltered(f"""
            {_of_types(_QUOTING)} AND n.standing < {WITHHELD} AND EXISTS (
                SELECT 1 FROM draws d WHERE d.note = n.row AND NOT EXISTS (
                    SELECT 1 FROM notes s WHERE s.id = d.id AND s.hash = d.hash
                    AND s.standing < {WITHHELD} AND s.type != '{n.MODEL}'))""")

    def files(self) -> list[str]:
        """Return the path of every file scanned, in scope or not. Never show them to a user."""
        return schema.paths_seen(self._db)

    def rows_by_path(self) -> dict[str, int]:
        """Map every note's path to its index row, in scope or not."""
        return dict(self._db.execute("SELECT path, row FROM notes"))

    def problems(self, *kinds: str) -> list[Problem]:
        """Return the faults of these kinds in every file, in scope or not."""
        query = f"SELECT * FROM problems WHERE kind IN ({', '.join('?' * len(kinds))}) ORDER BY path, line"
        return [Problem(*row) for row in self._db.execute(query, kinds)]

    def conflict(self, note: Note) -> str:
        """Return what is said of a note's merge conflict, or "" if it has none."""
        query = "SELECT message FROM problems WHERE path = ? AND kind = 'merge_conflict'"
        return next((message for (message,) in self._db.execute(query, (note.path,))), "")

    def shows(self, note: Note, _seen: frozenset[str] = frozenset()) -> bool:
        """Whether a note is in scope.

        All the sources of a model or slow note must be too, or its text would leak theirs.
        """
        if not self.scope.filters or note.id in _seen:
            return True
        if not self.scope.admits(note.tags):
            return False
        if note.type not in _QUOTING:
            return True
        content = self.content(note)
        if not self.scope.may_see(map(str, content.meta.get("asked_in") or ())):
            return False
        sources = (source for name, _ in content.draws_on for source in self.meanings(name))
        return self.admits_record(content.meta) and all(
            self.shows(source, _seen | {note.id}) for source in sources
        )

    def admits_record(self, meta: dict[str, Any]) -> bool:
        """Whether all the `source_tags` recorded in a derived note's frontmatter are in scope."""
        recorded = meta.get("source_tags") or []
        return all(
            self.scope.admits(map(str, tags) if isinstance(tags, list) else None)
            for tags in recorded
        )

    # The graph

    def neighbours(self, note: Note) -> list[Neighbour]:
        """Return the notes that this one links to, then those that link to it."""
        found = [
            Neighbour(other, link.kind, True)
            for link in self.content(note).links
            if (other := self.find(link.target))
        ]
        names = (n.slug_of(note.id), str(self.content(note).meta.get("id", "")).lower())
        for row, target, kind in self._db.execute(
            "SELECT note, target, kind FROM links WHERE slug IN (?, ?)", names
        ):
            if [other.id for other in self.meanings(target)] == [note.id]:
                found += [Neighbour(other, kind, False) for other in self._select("n.row = ?", row)]
        others = (neighbour for neighbour in found if neighbour.note.id != note.id)
        return sorted(
            set(others),
            key=lambda neighbour: (not neighbour.outgoing, neighbour.note.id, neighbour.kind),
        )

    def has_links(self, note: Note) -> bool:
        """Whether a note may have links in or out. It is a quick test that resolves no link."""
        query = "SELECT 1 FROM links WHERE note = ? OR slug = ? LIMIT 1"
        return self._db.execute(query, (note.row, n.slug_of(note.id))).fetchone() is not None

    def links(self) -> list[tuple[int, n.Link]]:
        """Return every link, with the index row of the note that contains it."""
        query = f"SELECT note, target, kind, line FROM links JOIN notes n ON n.row = note WHERE {self._visible}"
        return [
            (row, n.Link(*link))
            for row, *link in self._db.execute(query + " ORDER BY n.id, line, target")
        ]

    def sources(self, note: Note) -> dict[str, str]:
        """Map each source id of a derived note to the hash that was recorded for it."""
        return dict(self._db.execute("SELECT id, hash FROM draws WHERE note = ?", (note.row,)))

    def source_ids(self) -> list[str]:
        """Return the source ids of all derived notes, whether or not those sources exist."""
        return [name for (name,) in self._db.execute("SELECT DISTINCT id FROM draws")]

    def observations_of(self, fact: Note) -> list[Note]:
        """Return the observations that have this fact as a source."""
        return self._select(
            f"n.type = '{n.OBSERVATION}' AND n.row IN (SELECT note FROM draws WHERE id = ?)",
            fact.id,
        )

    def observations_quoting(self, fact_id: str, quote: str) -> list[Note]:
        """Return the observations that may hold one statement of a fact, which may have thousands."""
        quoting = "SELECT note FROM quotes WHERE id = ? AND quote IN (?, '')"
        return self._select(f"n.row IN ({quoting})", fact_id, squash(quote))

    def places_of_statements(self, keys: Collection[str]) -> list[Place]:
        """Return the passages of facts that may have a statement which these keys find."""
        given = "(SELECT value FROM json_each(?1))"
        numbers = json.dumps(list(map(schema.statement_key, keys)))
        query = f"""SELECT DISTINCT note, position FROM statements CROSS JOIN notes n ON n.row = note
                    WHERE one IN {given} AND +other IN {given} AND {self._visible}"""
        return self._db.execute(query, (numbers,)).fetchall() if keys else []

    def drawing_on(self, ids: Collection[str]) -> list[Note]:
        """Return the derived notes with a source in `ids`, outdated observations included."""
        drawing = "SELECT note FROM draws WHERE id IN (SELECT value FROM json_each(?))"
        found = self._unfiltered(f"n.row IN ({drawing})", json.dumps(sorted(ids)))
        return [note for note in found if self.shows(note)]

    def unconsolidated(self) -> list[Note]:
        """Return the facts that no up-to-date observation has as a source."""
        observed = f"""SELECT 1 FROM draws d CROSS JOIN notes o ON o.row = d.note
                       WHERE d.id = n.id AND o.type = '{n.OBSERVATION}' AND o.standing < {WITHHELD}"""
        return self._select(f"{_of_types(n.FACT_TYPES)} AND NOT EXISTS ({observed})")

    def successors(self, note_id: str) -> list[Note]:
        """Return the facts that replace this one, directly or through a forgotten fact."""
        slugs = [n.slug_of(name) for name in (note_id, *self.tombstones.replacing(note_id))]
        replacing = """SELECT note FROM links
                       WHERE slug IN (SELECT value FROM json_each(?)) AND +kind = 'replaces'"""
        return self._select(f"n.row IN ({replacing})", json.dumps(slugs))

    def predecessors(self, fact: Note) -> list[Note]:
        """Return the facts that this one replaces, directly or through a forgotten fact."""
        named = [link.target for link in self.content(fact).links if link.kind == "replaces"]
        named += [older for name in named for older in sorted(self.tombstones.replaced_by(name))]
        return list(filter(None, map(self.find, named)))

    def code_refs(self, file_name: str | None = None) -> list[tuple[Note, CodeRef]]:
        """Return (note, citation) for all citations of code, or only those of `file_name`."""
        condition, values = ("1", ()) if file_name is None else ("r.file = ?", (file_name,))
        query = f"""SELECT {NOTE_COLUMNS}, r.path, r.symbol, r.line FROM code_refs r JOIN notes n ON n.row = r.note
                    WHERE {condition} AND {self._visible} ORDER BY n.id, r.line, r.path"""
        found = (
            (schema.to_note(row[:-3]), CodeRef(*row[-3:]))
            for row in self._db.execute(query, values)
        )
        return [(note, ref) for note, ref in found if self.shows(note)]

    def citing_code(self) -> list[Note]:
        """Return the notes that cite a source file."""
        return self._select("n.row IN (SELECT note FROM code_refs)")

    def pinning(self, file: str | None = None) -> list[Note]:
        """Return the notes that have a pin in `file`, or in any file if it is None."""
        if file is None:
            return self._select("n.row IN (SELECT note FROM pinned_files)")
        return self._select("n.row IN (SELECT note FROM pinned_files WHERE file = ?)", file)

    def pinned_files(self) -> dict[int, list[str]]:
        """Map the index row of each note with pins to the files that they are in."""
        found: dict[int, list[str]] = {}
        for row, file in self._db.execute("SELECT note, file FROM pinned_files ORDER BY file"):
            found.setdefault(row, []).append(file)
        return found

    def graph_version(self) -> str:
        """Return a version string that changes whenever the drawing of the graph may."""
        return self._version("graph")

    def generation(self) -> str:
        """Return a version string that changes whenever any note does."""
        return self._version("generation")

    def _version(self, key: str) -> str:
        row = self._db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else "empty"

    # Full text

    def passages(self, types: Collection[str]) -> Iterator[tuple[Note, tuple[Passage, ...]]]:
        """Yield every note of these types with its passages, without caching them."""
        query = f"""SELECT {NOTE_COLUMNS}, c.packed FROM notes n JOIN contents c ON c.note = n.row
                    WHERE {_of_types(types)} AND {self._visible}"""
        for *row, packed in self._db.execute(query):
            yield schema.to_note(row), schema.to_content(packed).passages

    def size(self, types: Collection[str]) -> Size:
        """Return how many notes and passages of these types there are, and their mean lengths."""
        query = f"""SELECT total(notes), total(parts), total(length) FROM {self._totals} n
                    WHERE {_of_types(types)} AND {self._visible}"""
        notes, passages, length = self._db.execute(query).fetchone()
        return Size(int(notes), int(passages), length / (notes or 1), length / (passages or 1))

    def languages(self) -> dict[str, int]:
        """Return the number of notes in each language other than English."""
        query = f"""SELECT language, sum(notes) FROM {self._totals} n
                    WHERE language != 'english' AND {self._visible} GROUP BY language"""
        return dict(self._db.execute(query))

    def question(self, text: str) -> Question:
        """Parse a question, stemming its words in the languages of the bank's notes too."""
        return Question.parse(text, self.languages())

    def has_any(self, types: Collection[str]) -> bool:
        query = f"SELECT 1 FROM notes n WHERE {_of_types(types)} AND {self._visible} LIMIT 1"
        return self._db.execute(query).fetchone() is not None

    def spellings(self, start: str) -> list[str]:
        """Return indexed terms with this prefix, in any scope. Check each with `frequency`."""
        self._db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, passages, row)"
        )
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [term for (term,) in self._db.execute(query, (start, start + "\U0010ffff"))]

    def frequency(self, term: str, types: Collection[str]) -> Frequency:
        """Return how many passages and notes of these types hold a term."""
        key = term, *self._left_out_by(types)
        if key not in self._frequencies:
            self._frequencies[key] = self._counted(term, types)
        return self._frequencies[key]

    def count_up_to(self, most: int, term: str, types: Collection[str]) -> int:
        """Return how many passages hold a term, or `most` if more do. A common term costs less so."""
        if (known := self._frequencies.get((term, *self._left_out_by(types)))) is not None:
            return min(known.passages, most)
        query = f"SELECT count(*) FROM (SELECT 1 FROM {self._matching(types)} LIMIT ?)"
        return int(self._db.execute(query, (_any_of([term]), most)).fetchone()[0])

    def _left_out_by(self, types: Collection[str]) -> list[str]:
        """Return the searchable types that the bank has notes of, and that are not in `types`."""
        present = self.moment.types(self._db)
        return [kind for kind in n.EVIDENCE_TYPES if kind not in types and kind in present]

    def _counted(self, term: str, types: Collection[str]) -> Frequency:
        row = f"{self._full_text}.rowid >> {POSITION_BITS}"
        if self._is_narrowed or self._left_out_by(types):
            source = self._matching(types)
        else:  # Looking up the note of each passage would be most of the work.
            hidden = (
                f"SELECT row FROM notes WHERE standing > 0 AND standing > {self._last_standing}"
            )
            source = f"passages WHERE passages MATCH ? AND {row} NOT IN ({hidden})"
        query = f"SELECT count(*), count(DISTINCT {row}) FROM {source}"
        return Frequency(*self._db.execute(query, (_any_of([term]),)).fetchone())

    def matching(
        self,
        terms: Sequence[str],
        types: Collection[str],
        limit: int,
        *,
        notes: int = 0,
        nodes: bool = False,
        days: tuple[str, str] | None = None,
    ) -> list[Place]:
        """Return the top `limit` passages by SQLite's BM25, as candidates for reranking.

        The best passage of each further note is then added, until `notes` notes are covered.
        """
        if not terms:
            return []
        table = self._full_text
        query = f"""SELECT {table}.rowid FROM {self._matching(types)} {_dated(days)}
                    ORDER BY bm25({table}), n.id, {table}.rowid LIMIT ?"""
        wanted = f"node: ({_any_of(terms)})" if nodes else _any_of(terms)
        found: list[Place] = []
        rows: set[int] = set()
        for (key,) in self._db.execute(query, (wanted, *(days or ()), limit + notes * 50)):
            row, position = divmod(key, 1 << POSITION_BITS)
            if len(found) < limit or (row not in rows and len(rows) < notes):
                found.append((row, position))
                rows.add(row)
        return found

    def facts_with_all(self, terms: Collection[str], tags: tuple[str, ...]) -> list[Place]:
        """Return the passages that have all the terms, in the facts that have just these tags."""
        query = f"SELECT {self._full_text}.rowid FROM {self._matching(n.FACT_TYPES)} AND n.tags = ?"
        wanted = " AND ".join(_any_of([term]) for term in terms)
        found = self._db.execute(query, (wanted, schema.pack_tags(tags)))
        return [divmod(key, 1 << POSITION_BITS) for (key,) in found]

    def places_with_role(self, role: str, types: Collection[str]) -> list[Place]:
        """Return every passage with this role, in order of its note's id."""
        query = f"""SELECT n.row FROM notes n JOIN terms t ON t.note = n.row
                    WHERE instr(t.roles, ?) AND {_of_types(types)} AND {self._visible} ORDER BY n.id"""
        rows = [row for (row,) in self._db.execute(query, (role,))]
        return [
            (row, at)
            for row in rows
            for at, own in enumerate(self.terms(row).roles())
            if own == role
        ]

    def versions(
        self, types: Collection[str], days: tuple[str, str] | None
    ) -> dict[int, NoteVersion]:
        """Map each note's index row to its type and version key, in order of id."""
        query = f"""SELECT n.row, n.type, n.hash || n.slug FROM notes n
                    WHERE {_of_types(types)} AND {self._visible} {_dated(days)} ORDER BY n.id"""
        return {row: NoteVersion(*rest) for row, *rest in self._db.execute(query, days or ())}

    def at_rows(self, rows: Collection[int]) -> dict[int, Note]:
        """Map each of these index rows to its note, if this reader may see it."""
        return {note.row: note for note in self._select(f"n.row IN ({', '.join(map(str, rows))})")}

    def with_key(self, key: str) -> list[Note]:
        """Return the notes whose frontmatter has a key that is not among the usual ones."""
        return self._select("n.row IN (SELECT note FROM keys WHERE key = ?)", key)

    def terms(self, row: int) -> NoteTerms:
        """Return the indexed terms of the note at `row`. They are empty unless it is evidence."""
        if row not in self._terms:
            found = self._db.execute("SELECT packed FROM terms WHERE note = ?", (row,)).fetchone()
            self._terms[row] = NoteTerms(schema.unpack(found[0]) if found else "\n")
        return self._terms[row]

    @property
    def _full_text(self) -> str:
        """The name of a full-text table that has all the passages in scope."""
        return self._tables.passages if self._tables else "passages"

    def _matching(self, types: Collection[str]) -> str:
        """Return an SQL `FROM … WHERE …` for visible passages, with the FTS5 query as its parameter."""
        table = self._full_text
        return f"""{table} CROSS JOIN notes n ON n.row = {table}.rowid >> {POSITION_BITS}
                   WHERE {table} MATCH ? AND {_of_types(types)} AND {self._visible}"""

    def _select(self, condition: str, *values: object) -> list[Note]:
        """Return the notes that meet an SQL condition and that this reader may see, by id."""
        found = self._unfiltered(f"{condition} AND {self._visible}", *values)
        return [note for note in found if self.shows(note)]

    def _unfiltered(self, condition: str, *values: object) -> list[Note]:
        """Like `_select`, whatever their scope or standing."""
        query = f"SELECT {NOTE_COLUMNS} FROM notes n WHERE {condition} ORDER BY n.id"
        return [schema.to_note(row) for row in self._db.execute(query, values)]


def _of_types(types: Collection[str]) -> str:
    return f"n.type IN ({', '.join(repr(kind) for kind in n.TYPES if kind in types)})"


def _dated(days: tuple[str, str] | None) -> str:
    """Return an SQL date filter that takes `days` as its two parameters, or "" without `days`."""
    return "AND n.date != '' AND n.date BETWEEN ? AND ?" if days else ""


def _any_of(terms: Sequence[str]) -> str:
    """Return an FTS5 query for any of the terms. They hold no `"`, so quoting them is safe."""
    return " OR ".join(f'"{term}"' for term in terms)
