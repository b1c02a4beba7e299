"""The data types of a note and its parts, and the rules for note ids."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from pensieve.bank.folder import INCLUDED
from pensieve.record import Record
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
CITING_TYPES = (OBSERVATION, MODEL)  # Their text is claims with footnotes.
DERIVED_TYPES = (*CITING_TYPES, SLOW)  # Pensieve writes them from other notes.
FACTS_AND_OBSERVATIONS = (*FACT_TYPES, OBSERVATION)
EVIDENCE_TYPES = (*ENTRY_TYPES, *FACTS_AND_OBSERVATIONS)
TYPES = (*EVIDENCE_TYPES, MODEL, SLOW)
DATE_KEYS = (
    *("at", "date", "created", "updated"),
    *("created_at", "date created", "creation date", "publishdate", "pubdate", "日期"),
    *("updated_at", "lastmod", "last_modified_at", "date modified", "modified"),
)
ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".rst")
# Files of rules for other agents. They hold markdown, and are docs if `include` covers them.
RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".roorules", ".goosehints")
# A link's target starts with one of these if the link gave a file's path: from the note's own
# folder, which can mean no other file, or from the root of a docs site, which may be any folder.
EXACTLY, ON_A_SITE = "/", "//"
# The info string of a code block that holds the original of extracted facts.
CHUNK_FENCE = "original"
BETWEEN_HEADINGS = " › "  # As a passage's place is shown.
TITLE_CHARS = 120  # The contents cut a longer title short.
WAIVER = "<!-- pensieve:ignore -->"  # On a line of a note: its citations of code are not checked.
# Added to the values of a model that git merged by union: each branch's `content_hash`, and the keys
# that stand twice.
BRANCHES, DOUBLED = "merged_from", "doubled_keys"
CODE = "code:"  # A claim cites a source file by this and the file's path.
_BLOCK_MARKS = r"(?m)^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) )?"
_HIDDEN = r"(?s)<!--.*?(?:-->|\Z)|%%.*?%%"
_HTML_TAG = r"</?[A-Za-z][^<>]*+>"


class Note(Record):
    """A note's metadata, available without loading its content. It is a node of the graph."""

    id: str
    path: str  # From the bank's root, or `repo:` and a path from the project's root.
    type: str
    title: str
    tags: tuple[str, ...] | None  # None when they could not be read.
    date: str  # The day that the note speaks of, or empty.
    hash: str
    lead: str  # Its conclusion, in its own words.
    retired: bool = False
    language: str = "english"
    row: int = 0  # In the index.
    label: str = ""  # "Proposed" or "Draft", if it is not yet in force.


class Passage(Record):
    """A run of whole blocks under one heading: what is indexed, ranked, judged and quoted."""

    text: str  # Markdown.
    line: int
    headings: tuple[str, ...] = ()  # The path to it, below the note's title.
    role: str = ""  # See formats/roles.py.
    is_chunk: bool = False  # The original of extracted facts, which is shown only on request.
    added_label: str = ""  # The speaker that leads its text, where the file names them further up.

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def holds(self, quote: str) -> bool:
        """Whether all of a quote stands in this one passage, however its lines are wrapped."""
        return squash(quote) in squash(self.text)


class Link(Record):
    """A link from one note to another, as it is written."""

    target: str
    kind: str  # based-on, leads-to, related, supersedes or replaces
    line: int

    @property
    def name(self) -> str:
        """The target as a person would write it."""
        return self.target.lstrip(EXACTLY)


class CodeRef(Record):
    """A note's citation of a source file, or of a symbol in one."""

    path: str
    symbol: str
    line: int

    @property
    def citation(self) -> str:
        return f"{self.path}::{self.symbol}" if self.symbol else self.path


class Pin(Record):
    """The hash that a cited definition had when its note was last known to be true."""

    path: str  # As the note cites it.
    symbol: str
    digest: str
    file: str  # Where the definition was found, from the project's root.
    constant: str = ""  # If the hash is of a constant that the definition reads: its full name.
    full_name: str = ""  # The definition's, if the symbol would also fit another one.

    @property
    def citation(self) -> str:
        return f"{self.path}::{self.symbol}"

    @property
    def name(self) -> str:
        """The name of what was hashed."""
        return self.constant or self.full_name or self.symbol


class Problem(Record):
    """A fault in a file that was found while it was scanned or parsed."""

    path: str
    kind: str
    line: int
    message: str


class Content(Record):
    """A note's parsed content: frontmatter, body, passages, links and citations of code."""

    meta: dict[str, Any]
    body: str  # Markdown, whatever the file is written in, with the file's own line numbers.
    passages: tuple[Passage, ...]
    links: tuple[Link, ...] = ()
    code_refs: tuple[CodeRef, ...] = ()
    draws_on: tuple[tuple[str, str], ...] = ()  # The id and hash of each source of a derived note.
    moment: str = ""  # In UTC: the time of day that it speaks of, or else when it was stored.
    aliases: tuple[str, ...] = ()  # Other names by which it is linked to and found.
    pins: tuple[Pin, ...] = ()

    def pins_in_use(self) -> list[tuple[CodeRef, Pin]]:
        """Return (first mention, pin) for each pin whose citation is still in the note."""
        refs = {ref.citation: ref for ref in reversed(self.code_refs)}
        return [(refs[pin.citation], pin) for pin in self.pins if pin.citation in refs]

    def says(self, quote: str) -> bool:
        """Whether the note shows the quote, ignoring line wrapping, layout and comments."""
        wanted = squash(quote)
        if not wanted:
            return False
        if wanted in squash("".join(passage.text for passage in self.passages)):
            return True
        quote = re.sub(f"{_HIDDEN}|%%.*", "", quote)  # It may be cut off inside a comment.
        shown = re.sub(_HIDDEN, "", self.body)
        unmarked = re.sub(_BLOCK_MARKS, "", shown)
        bodies = [
            _without_bars(squash(t)) for t in (shown, unmarked, re.sub(_HTML_TAG, "", unmarked))
        ]
        quotes = (_without_bars(squash(text)) for text in (quote, quote.removeprefix("- ")))
        return any(text and text in body for text in quotes for body in bodies)

    def passages_with(self, quote: str) -> list[Passage]:
        """Return the passages that a quote overlaps, which may end in "…"."""
        return overlapping(quote.removesuffix("…"), self.passages)


def overlapping(quote: str, passages: Sequence[Passage]) -> list[Passage]:
    """Return the passages that a quote overlaps. It may span several, or occur more than once."""
    wanted, texts = squash(quote), [squash(passage.text) for passage in passages]
    prose, start, found = "".join(texts), 0, []
    for passage, text in zip(passages, texts, strict=True):
        first, start = max(start - len(wanted) + 1, 0), start + len(text)
        if wanted and wanted in prose[first : start + len(wanted) - 1]:
            found.append(passage)
    return found


def _without_bars(text: str) -> str:
    """Remove `|` bars, since a table row may be written with or without the outer ones."""
    return text.replace("\\|", "|").replace("|", "") or text


def is_note_file(path: str) -> bool:
    return path.lower().endswith(ENDINGS) or is_rule_file(path)


def is_rule_file(path: str) -> bool:
    return path.removeprefix(INCLUDED).rpartition("/")[2] in RULE_FILES


def id_of(path: str) -> str:
    """Return the id of the note at a path: without its ending, `short-term/` or `/content`."""
    name = unicodedata.normalize("NFC", path)
    if name.lower().endswith(ENDINGS):
        name = name.rpartition(".")[0]
    if name.startswith(INCLUDED):
        return name
    return name.removeprefix(SHORT_TERM).removesuffix("/content")


def slug_of(note_id: str) -> str:
    """Return the last part of an id, in lower case."""
    return note_id.removeprefix(INCLUDED).rpartition("/")[2].lower()
