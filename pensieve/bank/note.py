"""What a note is. These are named tuples because the index stores them as plain rows and hooks load them fast."""

import unicodedata
from typing import Any, NamedTuple

from pensieve.bank.folder import INCLUDED
from pensieve.text.sentences import squash

SHORT_TERM = "short-term/"
ENTRY_FOLDERS = {
    "maxim": "maxims",
    "decision": "decisions",
    "knowledge": "knowledge",
    "pipeline": "pipelines",
}
ENTRY_TYPES = tuple(ENTRY_FOLDERS)
FACT_TYPES = ("world", "experience")
OBSERVATION, MODEL, SLOW = "observation", "mental_model", "slow"
EVIDENCE_TYPES = (*ENTRY_TYPES, *FACT_TYPES, OBSERVATION)
TYPES = (*EVIDENCE_TYPES, MODEL, SLOW)
RETIRED_STATUSES = ("superseded", "deprecated", "archived")
CHUNK_FENCE = (
    "original"  # The info string of a code block that holds the original of extracted facts.
)


class Note(NamedTuple):
    """What is known of a note without reading it: a node of the graph."""

    id: str
    path: str  # From the bank's root, or `repo:` and a path from the project's root.
    type: str
    title: str
    tags: tuple[str, ...] | None  # None when they could not be read.
    date: str  # The day that the note speaks of, or empty.
    hash: str
    lead: str  # Its conclusion, in its own words.
    retired: bool = False
    row: int = 0  # In the index.


class Passage(NamedTuple):
    """One paragraph, list item, table row or code block."""

    text: str
    line: int
    heading: str = ""
    kind: str = "text"  # text, item, step, row, code, or chunk (the original of extracted facts)
    role: str = ""  # See bank/roles.py.


class Link(NamedTuple):
    target: str
    kind: str  # based-on, leads-to, related or supersedes
    line: int


class CodeRef(NamedTuple):
    path: str
    symbol: str
    line: int


class Problem(NamedTuple):
    path: str
    kind: str
    line: int
    message: str


class Content(NamedTuple):
    """What reading a note gives."""

    meta: dict[str, Any]
    body: str
    passages: tuple[Passage, ...]
    links: tuple[Link, ...] = ()
    code_refs: tuple[CodeRef, ...] = ()
    draws_on: tuple[tuple[str, str], ...] = ()  # The id and hash of each source of a derived note.

    def says(self, quote: str) -> bool:
        wanted = squash(quote)
        prose = "".join(passage.text for passage in self.passages)
        return bool(wanted) and (wanted in squash(prose) or wanted in squash(self.body))


def id_of(path: str) -> str:
    name = unicodedata.normalize("NFC", path)
    if name.lower().endswith(".md"):
        name = name[:-3]
    return (
        name
        if name.startswith(INCLUDED)
        else name.removeprefix(SHORT_TERM).removesuffix("/content")
    )


def slug_of(note_id: str) -> str:
    return note_id.removeprefix(INCLUDED).rpartition("/")[2].lower()
