"""The short marks by which a model records each version of a note or passage that it has seen."""

from base64 import urlsafe_b64encode
from collections.abc import Set
from hashlib import sha256

from pensieve.bank.note import ENTRY_TYPES, OBSERVATION, Note, Passage
from pensieve.search.view import View
from pensieve.text.sentences import squash

CHARS = 7  # 42 bits: a new note passes for one of 10,000 seen ones once in 400 million times.


def mark(name: str, version: str) -> str:
    hashed = sha256(f"{name} {version}".encode()).digest()
    return urlsafe_b64encode(hashed).decode().replace("-", ".")[:CHARS]


def of_passage(note: Note, passage: Passage, kind: str = "") -> str:
    """Return the mark of a passage's words and headings. Its place in the note does not count."""
    return mark(note.id, kind + squash(" ".join([note.title, *passage.headings, passage.text])))


def of_quoted(note: Note, passage: Passage) -> str:
    """Return the mark of a passage that a claim quotes from."""
    return of_passage(note, passage, "quoted")


def of_quote(view: View, note: Note, quote: str) -> set[str]:
    """Return the marks of the passages that hold a quote from an entry today."""
    passages = view.content(note).passages if note.type in ENTRY_TYPES else ()
    return {of_quoted(note, passage) for passage in passages if passage.holds(quote)}


def of_facts(view: View, note: Note) -> set[str]:
    """Return the marks of an observation's facts. Any other note has none."""
    facts = view.sources(note) if note.type == OBSERVATION else {}
    return {mark(name, version) for name, version in facts.items()}


def includes(view: View, marks: Set[str], note: Note) -> bool:
    """Whether a note was seen as it is now. An observation was, if all its facts were."""
    if mark(note.id, note.hash) in marks:
        return True
    facts = of_facts(view, note)
    return bool(facts) and facts <= marks
