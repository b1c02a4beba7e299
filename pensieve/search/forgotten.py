"""Telling whether a quote holds forgotten words.

A model, a slow note or a route may quote a forgotten note itself, or through an observation or a
model. After a merge that note is long gone, so the answer rests on the tombstones and on what the
quoting file has recorded.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.bank.note import BRANCHES, FACTS_AND_OBSERVATIONS, MODEL, OBSERVATION, Note
from pensieve.bank.tombstones import Tombstones
from pensieve.formats import model_files
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation
from pensieve.formats.model_files import ModelFile
from pensieve.record import Record
from pensieve.search import schema
from pensieve.text.escape import from_inert
from pensieve.text.prose import without_links
from pensieve.text.sentences import squash

QUOTED_FACTS = "quoted"  # In an observation's entry in `sources`: the facts behind its quotes.
_MODELS, _OBSERVATIONS = "models/", "observations/"
_CLUE = r"(?m)^(?:- )?(.*) \(`([^`]+)`\)$"  # In a slow note: the words, and their source.


class Quote(Record):
    """Words that were taken from a note."""

    source: str
    words: str = ""
    facts: tuple[str, ...] = ()  # If the source is an observation: the facts behind the words.

    @classmethod
    def cited(cls, citation: Citation, header: dict[str, Any]) -> "Quote":
        """Return the quote that a citation makes in a model with this frontmatter."""
        facts: list[str] = []
        for source in model_files.sources_in(header):
            if source.get("id") == citation.id and isinstance(source.get(QUOTED_FACTS), list):
                facts += map(str, source[QUOTED_FACTS])
        return cls(citation.id, cited_text.without_remarks(citation.quote), tuple(facts))


class ForgottenWords:
    """Judges quotes against the notes that were forgotten, and those that are `going` to be.

    It sees every note of the index, whatever its scope or standing.
    """

    def __init__(
        self, bank: Bank, db: sqlite3.Connection, tombstones: Tombstones, going: Sequence[Note] = ()
    ) -> None:
        self._bank, self._db, self._tombstones = bank, db, tombstones
        self.note = cache(self._note)
        self.files_of = cache(self._files_of)
        self._content = cache(partial(schema.content_of, db))
        # A reference to a hidden duplicate's id means the visible note, so that id does not go.
        self.going_ids = {
            note.id for note in going if note.type == OBSERVATION or self.note(note.id) == note
        }
        self._going_facts = [note for note in going if note.type in FACTS_AND_OBSERVATIONS]

    def is_gone(self, note_id: str) -> bool:
        """Whether a note is going, or was forgotten and none has taken its id since."""
        if note_id in self.going_ids:
            return True
        return self._tombstones.has_note(note_id) and self.note(note_id) is None

    def are_in(self, quote: Quote) -> bool:
        """Whether a quote rests on something forgotten, itself or through any number of models."""
        if self._source_has_lost(quote):
            return True
        seen: set[Quote] = set()
        behind = set(self._behind(quote))
        while behind:
            if any(self._source_has_lost(one) and not self._own_fact(one) for one in behind):
                return True
            seen |= behind
            behind = {further for one in behind for further in self._behind(one)} - seen
        return False

    def are_in_file(self, file: ModelFile) -> bool:
        """Whether any citation in a model's file or version rests on something forgotten."""
        cited = cited_text.citations(file.claims)
        return any(self.are_in(Quote.cited(citation, file.header)) for citation in cited)

    def are_in_note(self, note: Note) -> bool:
        """Whether a model or a slow note would show forgotten words if it were served."""
        content = self._content(note)
        if note.type != MODEL:
            return bool(self.lost_clues(note))
        if len(content.meta.get(BRANCHES, ())) > 1:  # Its text is merged from its history.
            return any(map(self.are_in_file, self.files_of(note.id)))
        cited = model_files.footnote_lines(content.body).values()
        return any(self.are_in(Quote.cited(citation, content.meta)) for citation in cited)

    def lost_clues(self, slow_note: Note) -> set[str]:
        """Return the ids of the sources from which a slow note has forgotten words."""
        content = self._content(slow_note)
        named = dict(content.draws_on)
        quotes = [Quote(source) for source, hash in named.items() if hash]
        for words, source in re.findall(_CLUE, content.body):
            if source in named:
                quotes.append(Quote(source, from_inert(words)))
        return {quote.source for quote in quotes if self.are_in(quote)}

    def instead_of(self, citation: Citation, header: dict[str, Any]) -> Citation | None:
        """Return the citation that a model is to use from now on, or None if its words must go."""
        quote = Quote.cited(citation, header)
        return self._own_fact(quote) if self.are_in(quote) else citation

    def _own_fact(self, quote: Quote) -> Citation | None:
        """Credit a quote from an observation that is rewritten to a fact that stays, if one has it."""
        for name in self._facts_behind(quote):
            fact = self.note(name)
            if fact and not self.is_gone(name) and self._content(fact).says(quote.words):
                return Citation(name, quote.words)
        return None

    def _source_has_lost(self, quote: Quote) -> bool:
        """Whether the quote's source is gone, loses a fact, or has lost these words to `forget`."""
        if any(map(self.is_gone, [quote.source, *self._facts_behind(quote)])):
            return True
        if quote.source.startswith(_OBSERVATIONS):
            # It may have been rewritten since, and no longer list the fact that is going.
            if any(self._content(fact).says(quote.words) for fact in self._going_facts):
                return not self._is_still_said(quote)
        if quote.facts or not quote.words:
            return False
        return self._tombstones.has_trimmed(quote.source) and not self._is_still_said(quote)

    def _facts_behind(self, quote: Quote) -> list[str]:
        """Return the facts of a quoted observation: those on record, then its present ones."""
        source = self.note(quote.source)
        if source is None or source.type != OBSERVATION:
            return list(quote.facts)
        return [*quote.facts, *dict(self._content(source).draws_on)]

    def _is_still_said(self, quote: Quote) -> bool:
        """Whether the source has the words. For a model, any of its versions will do."""
        words, texts = quote.words.removesuffix("…"), []
        if source := self.note(quote.source):
            content = self._content(source)
            if content.says(words):
                return True
            texts += [source.title, *(without_links(one.text) for one in content.passages)]
        for file in self.files_of(quote.source):
            texts += [file.stored.text, *(claim.text for claim in file.claims)]
        return any(squash(words).lower() in squash(text).lower() for text in texts)

    def _behind(self, quote: Quote) -> Iterator[Quote]:
        """Yield the quotes that a quoted model's claim rests on, in any version that has it."""
        wanted = squash(quote.words.removesuffix("…"))
        for file in self.files_of(quote.source) if wanted else ():
            for claim in file.claims:
                text = squash(claim.text)
                if wanted in text or text in wanted:
                    yield from (Quote.cited(citation, file.header) for citation in claim.citations)

    def _note(self, note_id: str) -> Note | None:
        """Return the note with this id. Of two that have it, that is the one which readers see."""
        query = f"SELECT {schema.NOTE_COLUMNS} FROM notes n WHERE id = ? ORDER BY standing LIMIT 1"
        row = self._db.execute(query, (note_id,)).fetchone()
        return schema.to_note(row) if row else None

    def _files_of(self, note_id: str) -> list[ModelFile]:
        """Return a model's versions, then its own file. A deleted model may still have versions."""
        note = self.note(note_id)
        own = [ModelFile(self._bank, note.path)] if note and note.type == MODEL else []
        if not (own or note_id.startswith(_MODELS)):
            return []
        return [*model_files.versions(self._bank, note_id.removeprefix(_MODELS)), *own]
