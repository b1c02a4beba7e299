"""The anchors of cited claims: the notes that they come from, and the words that they quote."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from pensieve.bank.files import Unreadable, digest
from pensieve.bank.git import GitError
from pensieve.bank.meanings import CHANGED, GONE, UNSURE
from pensieve.bank.note import ENTRY_TYPES, OBSERVATION, Content, Note, Passage
from pensieve.code import quotes
from pensieve.code.lookup import code_of
from pensieve.deps import seen, withholding
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.search.anchor import Anchor, Change, Doubt, doubts_of
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten, squash

if TYPE_CHECKING:
    from pensieve.search.audience import Audience

_RECORDED = "its whereabouts are known"
_QUOTED_CHARS = 50


class Settings(Anchor):
    """A model's own query, scope and limits, by their hash."""

    kind = "settings"
    id: str
    recorded: object = ""
    present: str = ""
    fault: str = ""  # Why they cannot be read.

    def doubts(self, view: View) -> Iterator[Doubt]:
        if self.fault or self.recorded != self.present:
            message = self.fault.rstrip(".") or "its query, scope or limits changed"
            yield Doubt(self, CHANGED, self.id, message)


class Source(Anchor):
    """A note that a model or slow note draws on. It may change, if what claims took from it stays."""

    kind = "source"
    id: str  # Empty if the note was forgotten.
    hashes: frozenset[str]  # A merge of two branches may have recorded two.
    claims: Sequence[Claim] = ()  # Those that cite it.
    marks: frozenset[str] = frozenset()  # All that the model has seen.
    facts: int | None = None  # How many an observation had.
    verbatim: bool = False  # The claims are its own sentences, as in a draft.

    def doubts(self, view: View) -> Iterator[Doubt]:
        note = view.get(self.id)
        if not self.id:
            yield Doubt(self, GONE, "", "it lost claims when a source was forgotten")
        elif note is None:
            yield self._doubt(*self._absence(view))
        elif note.hash not in self.hashes and not self._says_the_same(view, note):
            yield self._doubt(CHANGED, "changed")

    def change(
        self, view: View, lines: int, *, hurried: bool = False, page: "Audience | None" = None
    ) -> Change:
        from pensieve.deps import rewordings

        note = view.get(self.id)
        if note is None:
            return Change()
        if reworded := rewordings.of(view, note, self.claims, verbatim=self.verbatim):
            return Change(reworded=reworded)
        return Change(in_place=[f"{hit.heading}: {hit.text}" for hit in self._cited(view, note)])

    def _cited(self, view: View, note: Note) -> list[Hit]:
        """Return an entry's passages that hold its quotes: those that changed, or else all."""
        quotes = [one.quote for one in cited_text.citations(self.claims) if one.id == self.id]
        hits = Hit.all_in(view, note) if self.marks and note.type in ENTRY_TYPES else []
        cited = [hit for hit in hits if any(map(hit.passage.holds, quotes))]
        changed = [hit for hit in cited if seen.of_quoted(note, hit.passage) not in self.marks]
        return changed or cited

    def _doubt(self, state: str, fate: str) -> Doubt:
        uses = count(len(self.claims), "claim cites", "claims cite")
        message = f"{self.id} {fate}, which {uses}" if self.claims else f"{self.id} {fate}"
        return Doubt(self, state, self.id, message)

    def _absence(self, view: View) -> tuple[str, str]:
        if any(note.id == self.id for note in withholding.came_back(view)):
            return GONE, "is withheld"
        if note := next((note for note in view.meanings(self.id) if note.id == self.id), None):
            return GONE, "was retired" if note.retired else "left the scope"
        if any(note.id == self.id for note in view.withheld()):
            return CHANGED, withholding.OUTDATED
        return GONE, "was deleted"

    def _says_the_same(self, view: View, note: Note) -> bool:
        citations = [one for one in cited_text.citations(self.claims) if one.id == self.id]
        if note.type == OBSERVATION:  # It may gain facts that the model had seen on their own.
            has_grown = self.facts is not None and len(view.sources(note)) > self.facts
            is_quoted = all(view.content(note).says(one.quote) for one in citations)
            return has_grown and is_quoted and seen.includes(view, self.marks, note)
        if not citations or self._has_steps_out_of_order(view, note):
            return False
        return all(is_as_quoted(view, citation, self.marks) for citation in citations)

    def _has_steps_out_of_order(self, view: View, note: Note) -> bool:
        """Whether a section of the claims quotes the note's steps in another order than it has."""
        steps = [one for one in view.content(note).passages if _is_a_step(note, one)]
        places: dict[str, list[int]] = {}
        for claim in self.claims:
            for quote in (one.quote for one in claim.citations if one.id == note.id):
                holding = [at for at, step in enumerate(steps) if step.holds(quote)]
                if len(holding) == 1:
                    places.setdefault(claim.section, []).append(holding[0])
        return any(own != sorted(own) for own in places.values())


class Upstream(Source):
    """A model that another draws on. It must be unchanged, and itself raise no doubt."""

    kind = "model"
    is_fresh: Callable[[], bool] = bool

    def doubts(self, view: View) -> Iterator[Doubt]:
        if view.require(self.id).hash not in self.hashes:
            yield self._doubt(CHANGED, "changed")
        elif not self.is_fresh():
            yield self._doubt(UNSURE, "is stale")


class CodeQuote(Anchor):
    """Words from a source file. They hold while their tokens keep their `quotes.surroundings`.

    With no marks of where they stood, they may stand anywhere in their file.
    """

    kind = "code quote"
    citation: Citation
    marks: frozenset[str] = frozenset()

    def doubts(self, view: View) -> Iterator[Doubt]:
        if fate := self.fate(view):
            name, quote = self.citation.id, shorten(self.citation.quote, _QUOTED_CHARS)
            message = f"it quotes “{quote}” from {quotes.path_of(name)}, which {fate}"
            was, now = self.citation.quote, self._version(view)
            yield Doubt(self, CHANGED, name, message, was=was, now=now)

    def fate(self, view: View, *, anywhere: bool = False) -> str:
        """Return a phrase on why the quote no longer holds, such as "is gone", or "" if it holds.

        With `anywhere`, it may have moved within its file.
        """
        tree, quote = code_of(view).tree, self.citation.quote
        path = quotes.path_of(self.citation.id)
        try:
            if ".." in path.split("/") or not tree.exists(path):
                holding = quotes.files_with(view, self.citation)
                renamed = [file for file in holding if not self._was_so(f"in {file}")]
                if len(renamed) != 1:
                    return "is gone"
                path = renamed[0]
            if not quotes.first_line(quote, tree.text(path), path):
                return "no longer says that"
            if self._was_so(_RECORDED) and not anywhere:
                kept = sum(map(self._was_so, quotes.surroundings(view, path, quote)))
                return "" if self._was_so(f"{kept} times") else "no longer says that as it did"
            return ""
        except (Unreadable, GitError):
            return "could not be checked"

    def marks_now(self, view: View) -> list[str]:
        """Return the marks of where the quote stands today: in which definitions, and which files."""
        path = quotes.path_of(self.citation.id)
        with suppress(Unreadable, GitError):
            if code_of(view).tree.exists(path):
                places = quotes.surroundings(view, path, self.citation.quote)
                files = (f"in {file}" for file in quotes.files_with(view, self.citation))
                return list(map(self._mark, [_RECORDED, f"{len(places)} times", *places, *files]))
        return []

    def change(
        self, view: View, lines: int, *, hurried: bool = False, page: "Audience | None" = None
    ) -> Change:
        from pensieve.deps import diffs

        return diffs.of_quote(view, quotes.path_of(self.citation.id), self.citation.quote)

    def _version(self, view: View) -> str:
        """Return the hash of its file, or "" if that cannot be read."""
        with suppress(Unreadable, GitError):
            return digest(code_of(view).tree.text(quotes.path_of(self.citation.id)))
        return ""

    def _was_so(self, statement: str) -> bool:
        return self._mark(statement) in self.marks

    def _mark(self, statement: str) -> str:
        return seen.mark(self.citation.id, f"{squash(self.citation.quote)} {statement}")


class Footnote(Anchor):
    """The words that a footnote quotes. They need only stand somewhere in their source."""

    kind = "footnote"
    citation: Citation
    marks: frozenset[str] = frozenset()  # Its model's, which tell a renamed file from a lookalike.
    line: int = 1

    def doubts(self, view: View) -> Iterator[Doubt]:
        if fate := self._fate(view):
            name, quote = self.citation.id, shorten(self.citation.quote, _QUOTED_CHARS)
            message = f"quotes “{quote}” from {name}, which {fate}"
            yield Doubt(self, CHANGED, f"{name} {self.citation.quote}", message, self.line)

    def _fate(self, view: View) -> str:
        if self.citation.is_of_code:
            return CodeQuote(self.citation, self.marks).fate(view, anywhere=True)
        source = view.get(self.citation.id)
        if source is None:
            return "is gone"
        return "" if view.content(source).says(self.citation.quote) else "no longer says that"


def since(view: View, recorded: Iterable[tuple[str, str]]) -> list[Doubt]:
    """Return a doubt for each note, given by its id and hash, that has changed or gone."""
    return doubts_of(view, (Source(name, frozenset([hash])) for name, hash in recorded))


def footnotes(content: Content, marks: frozenset[str] = frozenset()) -> Iterator[Footnote]:
    """Yield the anchor of each citation in a model or an observation."""
    for passage, claim in zip(content.passages, cited_text.read(content.body), strict=False):
        yield from (Footnote(citation, marks, passage.line) for citation in claim.citations)


def is_as_quoted(view: View, citation: Citation, marks: frozenset[str]) -> bool:
    """Whether a quote from an entry stands in a passage which is as it was seen."""
    note = view.get(citation.id)
    return note is not None and not marks.isdisjoint(seen.of_quote(view, note, citation.quote))


def _is_a_step(note: Note, passage: Passage) -> bool:
    if passage.role:
        return passage.role == roles.PATH
    return note.type == "pipeline" or re.match(r"\d+\. ", passage.text) is not None
