"""Removing the claims that quote forgotten words from models and their history. The others stay."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

from pensieve import deps
from pensieve.bank.note import MODEL, Note
from pensieve.deps import forgotten
from pensieve.deps.forgotten import QUOTED_FACTS, Provenance
from pensieve.errors import InputError
from pensieve.formats import conflicts, model_files
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation
from pensieve.formats.model_files import ModelFile, VersionFile
from pensieve.models import history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.model import FORGOTTEN, PLACEHOLDER
from pensieve.record import Record
from pensieve.search.view import View


class ModelLoss(Record):
    id: str
    dropped: int  # How many claims its current text loses.
    kept: int
    versions: int  # How many versions in its history change.


class _Trimming(Record):
    """What becomes of one file of a model."""

    file: ModelFile
    before: str  # Its body. If two branches rewrote it, their texts are merged.
    after: str
    recorded_hash: str
    dropped: int  # How many claims it loses.


class Erasure:
    """A plan to erase forgotten quotes from one model's file and history. Use `View.forgetting`."""

    def __init__(self, view: View, note_id: str) -> None:
        self._view, self.id = view, note_id
        files = forgotten.files_of(view, note_id)
        touched = (file for file in files if deps.first_doubt(view, forgotten.in_file(file)))
        self._trimmings = list(map(self._trimming, touched))
        self._own = [one for one in self._trimmings if not isinstance(one.file, VersionFile)]
        self.paths = [one.file.path for one in self._trimmings]
        self.drops_claims = any(one.dropped for one in self._trimmings)

    def loss(self) -> ModelLoss:
        dropped = sum(one.dropped for one in self._own)
        claims = sum(len(one.file.claims) for one in self._own)
        return ModelLoss(self.id, dropped, claims - dropped, len(self._trimmings) - len(self._own))

    def refuse_a_conflict(self) -> None:
        for file in (one.file for one in self._own):
            if conflicts.first_line(file.stored.text):
                raise InputError(
                    f"{file.path} quotes a note to forget, and has a merge conflict. Resolve it first."
                )

    def carry_out(self, tags: Collection[str]) -> None:
        """Rewrite the files. Any forgotten `tags` also go from their `source_tags`."""
        # A hand edit is detected by a hash mismatch, so only a hash that matched is updated.
        new_hashes = {
            cited_text.content_hash(one.before): cited_text.content_hash(one.after)
            for one in self._trimmings
        }
        bank = self._view.bank
        for one in self._trimmings:
            if cited_text.generated_part(one.after):
                records = _records(one.file.header, one.after, tags)
                if one.recorded_hash in new_hashes:
                    records["content_hash"] = new_hashes[one.recorded_hash]
                history.overwrite(bank, one.file, one.after, records)
            elif one in self._own:
                body = "\n\n".join([PLACEHOLDER, *cited_text.kept_blocks(one.after)])
                history.overwrite(bank, one.file, body, dict.fromkeys(models.RECORD_KEYS))
            else:
                bank.remove(one.file.path)

    def _trimming(self, file: ModelFile) -> _Trimming:
        body, header = file.parts.body, file.header
        note = self._view.even_if_hidden(self.id)
        if note and note.path == file.path and (model := models.load(self._view, note)).is_merged:
            body, header = model.content.body, model.content.meta
        instead_of = partial(self._instead_of, header=file.header)
        # After a merge two footnotes may share a number. The last counts, so a lost one goes last.
        footnotes = model_files.footnote_lines(body)
        lost = [line for line, citation in footnotes.items() if instead_of(citation) is None]
        after = cited_text.revised("\n".join([body, *lost]), instead_of)
        dropped = sum(None in map(instead_of, claim.citations) for claim in file.claims)
        return _Trimming(file, body, after, str(header.get("content_hash")), dropped)

    def _instead_of(self, citation: Citation, header: dict[str, Any]) -> Citation | None:
        """Return the citation that the model is to use from now on, or None if its words must go."""
        origin = Provenance.cited(citation, header)
        return citation if origin.holds(self._view) else origin.from_a_fact(self._view)


def planned(view: View) -> Iterator[Erasure]:
    """Yield an erasure for each model, deleted or not, that has a file with forgotten words."""
    present = (
        note.id for note in (*view.notes([MODEL]), *deps.came_back(view)) if note.type == MODEL
    )
    with_history = (FOLDER + path.name for path in view.bank.path(model_files.HISTORY).glob("*"))
    for note_id in sorted({*present, *with_history}):
        erasure = Erasure(view, note_id)
        if erasure.paths:
            yield erasure


def quoted_facts(view: View, observation: Note, quotes: Sequence[str]) -> dict[str, list[str]]:
    """Return what a model records of its quotes from an observation, for a later `forget`.

    That is a fact for each quote, or all the observation's facts if none has the words.
    """
    sources = list(view.sources(observation))
    found: set[str] = set()
    for quote in map(cited_text.without_remarks, quotes):
        facts = view.each(sources)
        saying = next((fact for fact in facts if view.content(fact).says(quote)), None)
        found.update([saying.id] if saying else sources)
    return {QUOTED_FACTS: sorted(found)}


def _records(header: dict[str, Any], body: str, tags: Collection[str]) -> dict[str, Any]:
    """Return the frontmatter to set for a body that has lost claims."""
    cited = {citation.id for citation in cited_text.footnotes(body).values()}
    sources: list[dict[str, Any]] = []
    for source in model_files.sources_in(header):
        if source.get("id") in cited and source not in sources:
            sources.append(source)
    tag_sets = model_files.tag_sets_in(header)
    return {
        "sources": [*sources, {"id": FORGOTTEN}],
        "structured": None,
        "source_tags": [own for own in tag_sets if not (tags and {*tags} <= {*own})],
    }
