"""The anchor of words that were taken from a note: none of them has been forgotten.

A model, a slow note or a route may quote a forgotten note itself, or through an observation or a
model. After a merge that note is long gone, so the answer rests on the tombstones and on what the
quoting file has recorded. Every note of the index counts, whatever its scope or standing.
"""

from collections.abc import Iterator
from typing import Any

from pensieve.bank.meanings import FORGOTTEN
from pensieve.bank.note import BRANCHES, FACTS_AND_OBSERVATIONS, MODEL, OBSERVATION, Note
from pensieve.formats import model_files
from pensieve.formats.claims import cited_text, clue_lines
from pensieve.formats.claims.cited_text import Citation
from pensieve.formats.model_files import ModelFile
from pensieve.search.anchor import Anchor, Doubt
from pensieve.search.view import View
from pensieve.sequences import reachable
from pensieve.text.escape import from_inert
from pensieve.text.prose import without_links
from pensieve.text.sentences import squash

QUOTED_FACTS = "quoted"  # In an observation's entry in `sources`: the facts behind its quotes.
_MODELS, _OBSERVATIONS = "models/", "observations/"


class Provenance(Anchor):
    """Where quoted words came from: a note, which may have them from others through any models."""

    kind = "quote"
    citation: Citation  # With no quote, it stands for all that was taken from the note.
    facts: tuple[str, ...] = ()  # If the source is an observation: the facts behind the words.

    @classmethod
    def cited(cls, citation: Citation, header: dict[str, Any]) -> "Provenance":
        """Return the anchor of a citation in a model with this frontmatter."""
        facts: list[str] = []
        for source in model_files.sources_in(header):
            if source.get("id") == citation.id and isinstance(source.get(QUOTED_FACTS), list):
                facts += map(str, source[QUOTED_FACTS])
        return cls(Citation(citation.id, cited_text.without_remarks(citation.quote)), tuple(facts))

    def doubts(self, view: View) -> Iterator[Doubt]:
        origins = reachable([self], lambda one: one._behind(view))
        lost = (one for one in origins if one._source_has_lost(view))
        if any(one is self or not one.from_a_fact(view) for one in lost):
            yield Doubt(self, FORGOTTEN, self.citation.id)

    def from_a_fact(self, view: View) -> Citation | None:
        """Credit a quote from an observation that is rewritten to a fact that stays, if one has it."""
        for name in self._facts_behind(view):
            fact = view.even_if_hidden(name)
            if fact and not is_gone(view, name) and view.content(fact).says(self.citation.quote):
                return Citation(name, self.citation.quote)
        return None

    def _source_has_lost(self, view: View) -> bool:
        """Whether the source is gone, loses a fact, or has lost these words to `forget`."""
        if any(is_gone(view, name) for name in (self.citation.id, *self._facts_behind(view))):
            return True
        if self.citation.id.startswith(_OBSERVATIONS):
            # It may have been rewritten since, and no longer list the fact that is going.
            facts = (note for note in view.going if note.type in FACTS_AND_OBSERVATIONS)
            if any(view.content(fact).says(self.citation.quote) for fact in facts):
                return not self._is_still_said(view)
        if self.facts or not self.citation.quote:
            return False
        return view.tombstones.has_trimmed(self.citation.id) and not self._is_still_said(view)

    def _facts_behind(self, view: View) -> list[str]:
        """Return the facts of a quoted observation: those on record, then its present ones."""
        source = view.even_if_hidden(self.citation.id)
        if source is None or source.type != OBSERVATION:
            return list(self.facts)
        return [*self.facts, *dict(view.content(source).draws_on)]

    def _is_still_said(self, view: View) -> bool:
        """Whether the source has the words. For a model, any of its versions will do."""
        words, texts = self.citation.quote.removesuffix("…"), []
        if source := view.even_if_hidden(self.citation.id):
            content = view.content(source)
            if content.says(words):
                return True
            texts += [source.title, *(without_links(one.text) for one in content.passages)]
        for file in files_of(view, self.citation.id):
            texts += [file.stored.text, *(claim.text for claim in file.claims)]
        return any(squash(words).lower() in squash(text).lower() for text in texts)

    def _behind(self, view: View) -> Iterator["Provenance"]:
        """Yield the anchors of a quoted model's claim, in any of its versions."""
        wanted = squash(self.citation.quote.removesuffix("…"))
        for file in files_of(view, self.citation.id) if wanted else ():
            for claim in file.claims:
                if wanted in squash(claim.text) or squash(claim.text) in wanted:
                    yield from (self.cited(citation, file.header) for citation in claim.citations)


def anchors(view: View, note: Note) -> list[Provenance]:
    """Return the anchors of the quotes that a model or a slow note would show if it were served."""
    content = view.content(note)
    if note.type != MODEL:
        named = dict(content.draws_on)
        found = filter(None, map(clue_lines.read, content.body.split("\n")))
        quoted = [Citation(name, "") for name, hash in named.items() if hash]
        quoted += (Citation(one.id, from_inert(one.quote)) for one in found if one.id in named)
        return list(map(Provenance, quoted))
    if len(content.meta.get(BRANCHES, ())) > 1:  # Its text is merged from its history.
        return [quote for file in files_of(view, note.id) for quote in in_file(file)]
    cited = model_files.footnote_lines(content.body).values()
    return [Provenance.cited(citation, content.meta) for citation in cited]


def in_file(file: ModelFile) -> list[Provenance]:
    """Return the anchors of the quotes in a model's file or version."""
    return [
        Provenance.cited(citation, file.header) for citation in cited_text.citations(file.claims)
    ]


def is_gone(view: View, note_id: str) -> bool:
    """Whether a note is going, or was forgotten and none has taken its id since."""
    is_buried = view.tombstones.has_note(note_id)
    if not (is_buried or view.going):
        return False
    # The id of a hidden duplicate means the other, which stays.
    note = view.even_if_hidden(note_id)
    return note in view.going if note else is_buried


def files_of(view: View, note_id: str) -> list[ModelFile]:
    """Return a model's versions, then its own file. A deleted model may still have versions."""

    def work_out() -> list[ModelFile]:
        note = view.even_if_hidden(note_id)
        own = [ModelFile(view.bank, note.path)] if note and note.type == MODEL else []
        if not (own or note_id.startswith(_MODELS)):
            return []
        return [*model_files.versions(view.bank, note_id.removeprefix(_MODELS)), *own]

    return view.moment.once(("files", note_id), work_out)
