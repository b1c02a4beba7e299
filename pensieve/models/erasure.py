"""Removing claims that quote forgotten notes from models and their history. Other claims stay."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from pensieve.bank import files
from pensieve.bank.note import FACT_TYPES, MODEL, OBSERVATION, Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Citation, Claim
from pensieve.errors import InputError
from pensieve.formats import conflicts, frontmatter, rewrite
from pensieve.models import history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.versions import folder
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import squash

_OBSERVATIONS = "observations/"


class ModelLoss(Record):
    id: str
    dropped: int  # How many claims its current text loses.
    kept: int
    versions: int  # How many versions in its history change.


class _ModelFile(Record):
    """A model's own file, or a version in its history."""

    model: str  # The model's note id.
    path: str
    stored: files.TextFile
    claims: list[Claim]

    @property
    def is_current(self) -> bool:
        return "/.history/" not in self.path


class Erasure:
    """A plan to erase some notes from every model. `view` has no scope, and still has the notes.

    `is_gone` says whether an id is being forgotten, or was forgotten before.
    """

    def __init__(self, view: View, notes: Sequence[Note], is_gone: Callable[[str], bool]) -> None:
        self._view, self._is_gone = view, is_gone
        self._facts = [note for note in notes if note.type in (*FACT_TYPES, OBSERVATION)]
        self._withheld = {note.id: note for note in view.withheld()}
        self._lost_texts: dict[str, set[str]] = defaultdict(set)  # By model.
        every_file = list(self._files())
        while self._find_more(every_file):  # A model may quote a claim that another has just lost.
            pass
        self._changed = list(filter(self._is_touched, every_file))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._changed]

    def losses(self) -> list[ModelLoss]:
        found: dict[str, ModelLoss] = {}
        for file in self._changed:
            loss = found.get(file.model, ModelLoss(file.model, 0, 0, 0))
            if file.is_current:
                dropped = sum(map(self._must_go, file.claims))
                loss = loss._replace(dropped=dropped, kept=len(file.claims) - dropped)
            else:
                loss = loss._replace(versions=loss.versions + 1)
            found[file.model] = loss
        return list(found.values())

    def took_out(self, model_id: str, quote: str) -> bool:
        """Whether a quote from the model `model_id` matches a claim that this erasure removes."""
        wanted = squash(quote.removesuffix("…"))
        return any(wanted in text or text in wanted for text in self._lost_texts.get(model_id, ()))

    def refuse_conflicts(self) -> None:
        for file in self._changed:
            if file.is_current and conflicts.first_line(file.stored.text):
                raise InputError(
                    f"{file.path} quotes a note to forget, and has a merge conflict. Resolve it first."
                )

    def carry_out(self, tags: Collection[str] = ()) -> None:
        """Rewrite the affected files. Any forgotten `tags` also go from their `source_tags`."""
        bodies, hashes = {}, {}
        for file in self._changed:
            old = _body_of(conflicts.side(file.stored.text))
            bodies[file.path] = cited_text.revised(old, self._instead_of)
            # A hand edit is detected by a hash mismatch, so only a hash that matched is updated.
            hashes[cited_text.content_hash(old)] = cited_text.content_hash(bodies[file.path])
        for file in self._changed:
            self._write(file, bodies[file.path], hashes, tags)

    def _files(self) -> Iterator[_ModelFile]:
        """Yield each model's old versions, then its file. Deleted models' histories count too."""
        bank = self._view.bank
        current = {note.id: note.path for note in self._view.notes([MODEL])}
        with_history = (FOLDER + path.name for path in bank.path(folder("")).glob("*"))
        for name in sorted({*current, *with_history}):
            model_id = name.removeprefix(FOLDER)
            versions = history.file_names(bank, model_id)
            paths = [f"{folder(model_id)}/{version}" for version in versions]
            for path in filter(None, [*paths, current.get(name)]):
                stored = bank.read(path)
                sides = {conflicts.side(stored.text, ours=ours) for ours in (True, False)}
                claims = [claim for side in sides for claim in _generated_claims(_body_of(side))]
                yield _ModelFile(name, path, stored, claims)

    def _find_more(self, every_file: Sequence[_ModelFile]) -> bool:
        """Record the text of each claim to remove, and return whether any was new."""
        before = sum(map(len, self._lost_texts.values()))
        for file in every_file:
            for claim in filter(self._must_go, file.claims):
                self._lost_texts[file.model].add(squash(claim.text))
        return sum(map(len, self._lost_texts.values())) > before

    def _is_touched(self, file: _ModelFile) -> bool:
        cited = cited_text.citations(file.claims)
        return any(self._instead_of(citation) != citation for citation in cited)

    def _must_go(self, claim: Claim) -> bool:
        return any(self._instead_of(citation) is None for citation in claim.citations)

    def _instead_of(self, citation: Citation) -> Citation | None:
        """Return the citation to use after the erasure, or None if it quotes forgotten text.

        An observation is about to be rewritten, so a quote from it is credited to its own fact.
        """
        view = self._view
        if self.took_out(citation.id, citation.quote):
            return None
        if not citation.id.startswith(_OBSERVATIONS):
            return None if self._is_gone(citation.id) else citation
        observation = view.get(citation.id) or self._withheld.get(citation.id)
        quote = cited_text.without_remarks(citation.quote)
        sources = view.sources(observation) if observation else {}
        is_lost = self._is_gone(citation.id) or any(map(self._is_gone, sources))
        # A deleted or changed observation no longer lists its facts, so match the quote's text.
        if not (observation and view.content(observation).says(quote)):
            is_lost = is_lost or any(view.content(fact).says(quote) for fact in self._facts)
        if not is_lost:
            return citation
        for fact in filter(None, map(view.get, sources)):
            if not self._is_gone(fact.id) and view.content(fact).says(quote):
                return Citation(fact.id, quote)
        return None

    def _write(
        self, file: _ModelFile, body: str, hashes: dict[str, str], tags: Collection[str]
    ) -> None:
        bank, raw = self._view.bank, conflicts.side(file.stored.raw)
        header = frontmatter.read(frontmatter.split(files.normalise(raw)), file.path).values
        if cited_text.generated_part(body):
            records = _records(header, body, tags)
            if new_hash := hashes.get(str(header.get("content_hash"))):
                records["content_hash"] = new_hash
        elif file.is_current:
            records = dict.fromkeys(models.RECORD_KEYS)
            body = "\n\n".join([models.PLACEHOLDER, *cited_text.kept_blocks(body)])
        else:
            bank.remove(file.path)
            return
        raw = rewrite.with_body(rewrite.update(raw, records), body)
        bank.write(file.path, file.stored.encode(raw))


def _records(header: dict[str, Any], body: str, tags: Collection[str]) -> dict[str, Any]:
    """Return the `sources`, `source_tags` and `structured` frontmatter for the erased body."""
    cited = {citation.id for citation in cited_text.footnotes(body).values()}
    recorded = [source for source in header.get("sources") or () if isinstance(source, dict)]
    sources = [source for source in recorded if source.get("id") in cited]
    tag_sets = [own for own in header.get("source_tags") or () if isinstance(own, list)]
    return {
        "sources": [*sources, {"id": models.FORGOTTEN}],
        "source_tags": [own for own in tag_sets if not (tags and set(tags) <= set(own))],
        "structured": None,
    }


def _body_of(text: str) -> str:
    return frontmatter.split(text).body


def _generated_claims(body: str) -> list[Claim]:
    """Return the claims outside keep blocks, plus a stand-in claim for each unused footnote."""
    claims = cited_text.read(re.sub(cited_text.KEEP, "", body))
    unused = set(cited_text.footnotes(body).values()).difference(cited_text.citations(claims))
    return claims + [Claim(citation.quote, (citation,)) for citation in unused]
