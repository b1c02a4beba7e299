"""Converting a file to its index rows. This needs no database, so any process can do it."""

from pathlib import Path
from typing import Any

from pensieve.bank import files
from pensieve.bank import note as n
from pensieve.bank.note import Content, Note, Problem
from pensieve.formats.claims import cited_text
from pensieve.record import Record, values_of
from pensieve.search import note_terms, schema
from pensieve.text.sentences import squash

Row = tuple[Any, ...]
_USUAL_KEYS = {"type", "title", "tags", "status", *n.DATE_KEYS}


class FileJob(Record):
    path: str  # In the form of `Note.path`.
    place: str  # On disk.
    known_digest: str | None  # The hash of the text that is indexed for it.
    work: int = 1  # The cost of reading it, in bytes.


class Rows(Record):
    digest: str
    problems: list[Problem]
    note: Row | None  # The columns of `notes` after its row. None: the file cannot be read.
    by_table: dict[str, list[Row]]  # Each without its first column, which is the note's row.
    passages: list[tuple[int, str, str]]  # See `NoteTerms.rows`.


def of_file(job: FileJob) -> Rows | None:
    """Parse a file into index rows, or return None if its text is already indexed."""
    try:
        text = files.read(Path(job.place)).text
        digest = files.hash_of(text)
        if digest == job.known_digest:
            return None
        from pensieve.formats.parse import parse  # Most files that are looked at have not changed.

        parsed = parse(job.path, text)
    except files.Unreadable as error:
        return Rows("", [Problem(job.path, "unreadable", error.line, error.reason)], None, {}, [])
    note, content = parsed.note, parsed.content
    terms = note_terms.of(note, content)
    by_table, passages = _by_table(note, content), []
    if note.type in n.EVIDENCE_TYPES:
        by_table["terms"] = [(" ".join(sorted(set(terms.roles()))), schema.pack(terms.stored))]
        passages = list(terms.rows())
    return Rows(digest, parsed.problems, _of_note(note, content, terms), by_table, passages)


def _of_note(note: Note, content: Content, terms: note_terms.NoteTerms) -> Row:
    if note.type in n.FACT_TYPES:
        name, key = str(content.meta.get("document_id", "")), schema.stored_key(note, content)
    else:
        name, key = str(content.meta.get("id", "")).lower(), ""
    columns = {
        "standing": schema.RETIRED if note.retired else schema.LIVE,
        "type": note.type,
        "tags": schema.pack_tags(note.tags),
        "date": note.date,
        "length": terms.length,
        "parts": len(terms),
        "id": note.id,
        "path": note.path,
        "slug": n.slug_of(note.id),
        "name": name,
        "key": key,
        "hash": note.hash,
        "self_retired": note.retired,
        "language": note.language,
        "label": note.label,
        "title": note.title,
        "lead": note.lead,
        "moment": content.moment,
    }
    return tuple(columns.values())


def _by_table(note: Note, content: Content) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {
        "contents": [(schema.pack_content(content),)],
        "keys": [(key,) for key in content.meta if key not in _USUAL_KEYS and key.isprintable()],
        "links": [
            (n.slug_of(link.target), *values_of(link), schema.name_key(link.target), False)
            for link in content.links
        ],
        "code_refs": [(ref.path.rpartition("/")[2], *values_of(ref)) for ref in content.code_refs],
        "pinned_files": list({(pin.file,) for pin in content.pins}),
        "draws": list(content.draws_on),
    }
    if note.type == n.OBSERVATION:
        rows["quotes"] = _quotes(content)
    if note.type in n.FACT_TYPES:
        rows["statements"] = _statements(note, content)
    if note.type in n.ENTRY_TYPES:
        rows["names"] = [(schema.name_key(alias), False) for alias in content.aliases]
        rows["names"].append((schema.name_key(note.title), True))
    return rows


def _statements(fact: Note, content: Content) -> list[Row]:
    """Return a passage's position with each pair of keys, for what a person says in a fact."""
    from pensieve.formats.statement import keys, split  # Many banks have no facts.

    found = set()
    for position, passage in enumerate(content.passages):
        for statement in split(fact, content, passage):
            if not statement.is_by_a_machine:
                found |= {(position, *map(schema.statement_key, pair)) for pair in keys(statement)}
    return list(found)


def _quotes(observation: Content) -> list[Row]:
    """Return (fact id, quote) for each citation, and an empty quote for every other source."""
    cited = cited_text.footnotes(observation.body).values() if observation.meta["verbatim"] else ()
    quotes = {(citation.id, squash(citation.quote)) for citation in cited}
    uncited = dict(observation.draws_on).keys() - dict(quotes).keys()
    return [*sorted(quotes), *((name, "") for name in sorted(uncited))]
