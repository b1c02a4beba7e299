"""Telling which citations in a model quote forgotten words.

A model may quote a forgotten note itself, or through an observation or another model. After a merge
that note is long gone, so the answer rests on the model's own records and on the tombstones.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from pensieve.bank import files
from pensieve.bank.note import FACTS_AND_OBSERVATIONS, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim
from pensieve.formats import conflicts, frontmatter, unions
from pensieve.models import versions
from pensieve.models.definition import FOLDER
from pensieve.models.placeholders import FORGOTTEN, unwritten
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import squash

QUOTED_FACTS = "quoted"  # In an observation's entry in `sources`: the facts behind its quotes.
_OBSERVATIONS = "observations/"

Header = Mapping[str, Any]


class ModelFile(Record):
    """A model's own file, or a version in its history."""

    model: str  # The model's note id.
    path: str
    stored: files.TextFile
    claims: list[Claim]  # Those of both sides, if it has a merge conflict.

    @property
    def is_current(self) -> bool:
        return "/.history/" not in self.path


class ForgottenQuotes:
    """Judges citations against the notes that were forgotten, and the `notes` that are about to be.

    `is_gone` says whether an id is of either kind.
    """

    def __init__(
        self, view: View, notes: Sequence[Note] = (), is_gone: Callable[[str], bool] | None = None
    ) -> None:
        self._view = view = view.under(EVERYTHING, retired=True)
        self._is_gone = is_gone or partial(was_forgotten, view)
        self._facts = [note for note in notes if note.type in FACTS_AND_OBSERVATIONS]
        self._withheld = {note.id: note for note in view.withheld()}
        self._files: dict[str, list[ModelFile]] = {}  # By model, like the next.
        self._lost_texts: dict[str, set[str]] = defaultdict(set)
        self._headers: dict[str, Header] = {}  # By path.

    def files_of(self, model_id: str) -> list[ModelFile]:
        """Return a model's old versions, then its file. A deleted model may still have a history."""
        if model_id not in self._files:
            self._read(model_id)
            while self._find_more():  # A model may quote a claim that another has just lost.
                pass
        return self._files[model_id]

    def took_out(self, model_id: str, quote: str) -> bool:
        """Whether a quote from the model `model_id` matches a claim that it loses."""
        if not (model_id.startswith(FOLDER) and self.files_of(model_id)):
            return False
        wanted = squash(quote.removesuffix("…"))
        return any(wanted in text or text in wanted for text in self._lost_texts[model_id])

    def is_touched(self, file: ModelFile) -> bool:
        cited = cited_text.citations(file.claims)
        return any(self._instead_of(self.header_of(file), one) != one for one in cited)

    def lost_claims(self, file: ModelFile) -> list[Claim]:
        instead_of = partial(self._instead_of, self.header_of(file))
        return [claim for claim in file.claims if None in map(instead_of, claim.citations)]

    def header_of(self, file: ModelFile) -> Header:
        """Return a file's frontmatter, with the sources of both branches if it was merged."""
        if file.path not in self._headers:
            ours, theirs = (_header(side, file.path) for side in _sides(file.stored.text))
            self._headers[file.path] = ours | {"sources": [*_sources(ours), *_sources(theirs)]}
        return self._headers[file.path]

    def without_them(self, header: Header, body: str) -> str:
        """Return a model's body without the claims that quote forgotten words."""
        instead_of = partial(self._instead_of, header)
        # After a merge two footnotes may share a number. The last counts, so a lost one goes last.
        lost = [line for line, one in _footnote_lines(body) if instead_of(one) is None]
        if not lost and all(instead_of(one) == one for _, one in _footnote_lines(body)):
            return body
        return cited_text.revised("\n".join([body, *lost]), instead_of)

    def as_shown(self, header: Header, body: str) -> tuple[dict[str, Any], str]:
        """Return a model's frontmatter and body as they will be once the words are erased."""
        new = self.without_them(header, body)
        if new == body:
            return dict(header), body
        records = records_for(header, new)
        if header.get("content_hash") == cited_text.content_hash(body):
            records["content_hash"] = cited_text.content_hash(new)
        return {**header, **records}, new if cited_text.generated_part(new) else unwritten(new)

    def _read(self, model_id: str) -> None:
        """Read a model's files, and those of the models that they quote."""
        bank, current = self._view.bank, self._view.get(model_id)
        paths = list(versions.files(bank, model_id.removeprefix(FOLDER)).values())
        self._files[model_id] = found = []
        for path in [*paths, current.path] if current else paths:
            stored = bank.read(path)
            bodies = dict.fromkeys(frontmatter.split(side).body for side in _sides(stored.text))
            claims = [claim for body in bodies for claim in _generated_claims(body)]
            found.append(ModelFile(model_id, path, stored, claims))
        for citation in cited_text.citations(claim for file in found for claim in file.claims):
            if citation.id.startswith(FOLDER) and citation.id not in self._files:
                self._read(citation.id)

    def _find_more(self) -> bool:
        """Record the text of each claim to remove, and return whether any was new."""
        before = sum(map(len, self._lost_texts.values()))
        for model_id, own_files in self._files.items():
            lost = [claim for file in own_files for claim in self.lost_claims(file)]
            self._lost_texts[model_id].update(squash(claim.text) for claim in lost)
        return sum(map(len, self._lost_texts.values())) > before

    def _instead_of(self, header: Header, citation: Citation) -> Citation | None:
        """Return the citation to use from now on, or None if it quotes forgotten text."""
        if citation.id.startswith(_OBSERVATIONS):
            return self._instead_of_observation(header, citation)
        is_lost = self._is_gone(citation.id) or self.took_out(citation.id, citation.quote)
        return None if is_lost or self._was_erased_from_its_model(citation) else citation

    def _was_erased_from_its_model(self, citation: Citation) -> bool:
        """Whether it quotes a model that has lost claims, and no version of which has the words."""
        if not (citation.id.startswith(FOLDER) and self._view.tombstones.has_trimmed(citation.id)):
            return False
        wanted = squash(cited_text.without_remarks(citation.quote))
        return not any(
            wanted in squash(text)
            for file in self.files_of(citation.id)
            for text in (file.stored.text, *(claim.text for claim in file.claims))
        )

    def _instead_of_observation(self, header: Header, citation: Citation) -> Citation | None:
        """An observation that loses a fact is rewritten, so a quote is credited to its own fact."""
        view = self._view
        observation = view.get(citation.id) or self._withheld.get(citation.id)
        quote = cited_text.without_remarks(citation.quote)
        recorded = _quoted_facts(header, citation.id)
        facts = [*recorded, *(view.sources(observation) if observation else ())]
        is_lost = any(map(self._is_gone, [citation.id, *facts]))
        if not (is_lost or (observation and view.content(observation).says(quote))):
            # It no longer lists the quote's fact, and a model may have no record of that.
            is_lost = any(view.content(fact).says(quote) for fact in self._facts) or (
                not recorded and view.tombstones.has_trimmed(citation.id)
            )
        if not is_lost:
            return citation
        for fact in filter(None, map(view.get, facts)):
            if not self._is_gone(fact.id) and view.content(fact).says(quote):
                return Citation(fact.id, quote)
        return None


def was_forgotten(view: View, note_id: str) -> bool:
    """Whether a note was forgotten, and none has been written under its id since."""
    return view.tombstones.has_note(note_id) and note_id not in view.ids()


def facts_behind(view: View, observation: Note, quotes: Sequence[str]) -> list[str]:
    """Return a fact for each quote from an observation, or all its facts if none has the words."""
    sources = list(view.sources(observation))
    found: set[str] = set()
    for quote in map(cited_text.without_remarks, quotes):
        facts = filter(None, map(view.get, sources))
        saying = next((fact for fact in facts if view.content(fact).says(quote)), None)
        found.update([saying.id] if saying else sources)
    return sorted(found)


def records_for(header: Header, body: str) -> dict[str, Any]:
    """Return the `sources` and `structured` frontmatter for a body that has lost claims."""
    cited = {citation.id for citation in cited_text.footnotes(body).values()}
    sources: list[dict[str, Any]] = []
    for source in _sources(header):
        if source.get("id") in cited and source not in sources:
            sources.append(source)
    return {"sources": [*sources, {"id": FORGOTTEN}], "structured": None}


def _quoted_facts(header: Header, observation_id: str) -> list[str]:
    records = (one.get(QUOTED_FACTS) for one in _sources(header) if one.get("id") == observation_id)
    return [str(name) for names in records if isinstance(names, list) for name in names]


def _sources(header: Header) -> list[dict[str, Any]]:
    return [source for source in header.get("sources") or () if isinstance(source, dict)]


def _header(text: str, path: str) -> dict[str, Any]:
    parts = frontmatter.split(text)
    return frontmatter.read(parts, path).values | unions.joined(parts, path)


def _sides(text: str) -> tuple[str, str]:
    return conflicts.side(text), conflicts.side(text, ours=False)


def _footnote_lines(body: str) -> list[tuple[str, Citation]]:
    lines = re.sub(cited_text.KEEP, "", body).split("\n")
    return [(line, one) for line in lines for one in cited_text.footnotes(line).values()]


def _generated_claims(body: str) -> list[Claim]:
    """Return the claims outside keep blocks, plus a stand-in claim for each unused footnote."""
    claims = cited_text.read(re.sub(cited_text.KEEP, "", body))
    unused = {one for _, one in _footnote_lines(body)}.difference(cited_text.citations(claims))
    return claims + [Claim(citation.quote, (citation,)) for citation in unused]
