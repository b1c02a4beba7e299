"""A note's tokenized form, which holds all that ranking needs without reading the note.

Each field is its terms with a space on either side, and `str.count` finds a term's frequency.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from pensieve.bank import note as n
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import Content, Note
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.text.prose import link_share, prose
from pensieve.text.terms import spaced_terms, terms

_NOT_SUBJECTS = (*n.ENTRY_FOLDERS.values(), "docs", "doc", "readme", "index")
_DESCRIBING_KEYS = ("description", "desc", "summary", "keywords", "categories", "category")


class PassageTerms(Record):
    role: str
    opens: bool  # It is the first under its heading.
    links: float  # The share of it that is links.
    has_code: bool
    above: str  # The headings above its own.
    heading: str
    body: str


class NoteTerms:
    def __init__(self, stored: str) -> None:
        self.stored = stored
        # `about` has other terms that describe the note: its folders, description and conclusion.
        self.title, self.about, *self.lines = stored.split("\n")

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, position: int) -> PassageTerms:
        marks, above, heading, body = self.lines[position].split("\t")
        role, opens, links, code = marks.split(":")
        return PassageTerms(role, opens == "1", int(links) / 9, code == "1", above, heading, body)

    def roles(self) -> list[str]:
        return [line.partition(":")[0] for line in self.lines]

    @property
    def length(self) -> int:
        return self.stored.count(" ")

    def rows(self) -> Iterator[tuple[int, str, str]]:
        """Yield each passage's full-text row: its position, title and heading terms, and body."""
        for position, line in enumerate(self.lines):
            _, above, heading, body = line.split("\t")
            if body.strip():
                yield (
                    position,
                    self.title + above + heading + ("" if position else self.about),
                    body,
                )


def of(note: Note, content: Content) -> NoteTerms:
    """Tokenize a note: a line for its title, one for what it is about, and one for each passage."""

    def field(text: str) -> str:
        return (spaced_terms(text, note.language) or " ") + " "

    lines = [field(_title(note, content)), field(_about(note, content))]
    before = None
    for (headings, role), passages in groupby(content.passages, attrgetter("headings", "role")):
        named = _subjects(headings, role) if note.type in n.ENTRY_TYPES else []
        above, heading = field(" ".join(named[:-1])), field("".join(named[-1:]))
        for passage in passages:
            text = "" if passage.is_chunk else passage.text
            visible = prose(text)
            opens, links = headings != before, round(9 * link_share(text, visible))
            marks = f"{role}:{opens:d}:{links}:{'```' in text:d}"
            lines.append(f"{marks}\t{above}\t{heading}\t{field(visible)}")
            before = headings
    return NoteTerms("\n".join(lines))


def _subjects(headings: tuple[str, ...], role: str) -> list[str]:
    """Leave out headings like "Summary" and "Context". Only the note's title names their subject."""
    if not role:
        return list(headings)
    return [one for one in headings if roles.of_heading(one) not in (roles.LEAD, roles.ASIDE)]


def _title(note: Note, content: Content) -> str:
    tags = " ".join(note.tags or ())
    if note.type not in n.ENTRY_TYPES:
        return tags  # Its id is a hash, and its title only repeats its text.
    own_words = set(terms(note.title))
    in_name = re.split("[-_]", n.slug_of(note.id))
    more = [word for word in in_name if word.isalpha() and own_words.isdisjoint(terms(word))]
    subjects = (word for word in more if word not in _NOT_SUBJECTS)
    return " ".join([note.title, *subjects, *content.aliases, tags])


def _about(note: Note, content: Content) -> str:
    if note.type not in n.ENTRY_TYPES:
        return ""
    folders = note.id.removeprefix(INCLUDED).split("/")[:-1]
    parts = [folder for folder in folders if folder not in _NOT_SUBJECTS]
    parts += (str(content.meta.get(key, "")) for key in _DESCRIBING_KEYS)
    if note.type != "knowledge":
        parts.append(note.type)
    if any(passage.role in roles.CONCLUSIONS for passage in content.passages):
        parts.append(prose(note.lead))
    return " ".join(parts)
