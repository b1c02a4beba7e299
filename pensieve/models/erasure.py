"""Removing claims that quote forgotten notes from models and their history. Other claims stay."""

from collections.abc import Collection, Iterator

from pensieve.bank.note import MODEL
from pensieve.claims import cited_text
from pensieve.errors import InputError
from pensieve.formats import conflicts, frontmatter, rewrite, unions
from pensieve.models import forgotten_quotes, history
from pensieve.models import model as models
from pensieve.models.definition import FOLDER
from pensieve.models.forgotten_quotes import ForgottenQuotes, ModelFile
from pensieve.models.placeholders import unwritten
from pensieve.models.versions import folder
from pensieve.record import Record
from pensieve.search.view import View


class ModelLoss(Record):
    id: str
    dropped: int  # How many claims its current text loses.
    kept: int
    versions: int  # How many versions in its history change.


class Erasure:
    """A plan to erase forgotten quotes from every model. `view` has no scope."""

    def __init__(self, view: View, quotes: ForgottenQuotes) -> None:
        self._view, self._quotes = view, quotes
        self._changed = list(filter(quotes.is_touched, self._files()))

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._changed]

    @property
    def trimmed(self) -> set[str]:
        """The ids of the models that lose a claim, in their text or their history."""
        return {file.model for file in self._changed if self._quotes.lost_claims(file)}

    def losses(self) -> list[ModelLoss]:
        found: dict[str, ModelLoss] = {}
        for file in self._changed:
            loss = found.get(file.model, ModelLoss(file.model, 0, 0, 0))
            if file.is_current:
                dropped = len(self._quotes.lost_claims(file))
                loss = loss._replace(dropped=dropped, kept=len(file.claims) - dropped)
            else:
                loss = loss._replace(versions=loss.versions + 1)
            found[file.model] = loss
        return list(found.values())

    def refuse_conflicts(self) -> None:
        for file in self._changed:
            if file.is_current and conflicts.first_line(file.stored.text):
                raise InputError(
                    f"{file.path} quotes a note to forget, and has a merge conflict. Resolve it first."
                )

    def carry_out(self, tags: Collection[str] = ()) -> None:
        """Rewrite the affected files. Any forgotten `tags` also go from their `source_tags`."""
        planned, hashes = [], {}
        for file in self._changed:
            old, recorded_hash = self._text_of(file)
            new = self._quotes.without_them(self._quotes.header_of(file), old)
            planned.append((file, new, recorded_hash))
            # A hand edit is detected by a hash mismatch, so only a hash that matched is updated.
            hashes[cited_text.content_hash(old)] = cited_text.content_hash(new)
        for file, body, recorded_hash in planned:
            self._write(file, body, hashes.get(recorded_hash), tags)

    def _files(self) -> Iterator[ModelFile]:
        current = (note.id for note in self._view.notes([MODEL]))
        with_history = (FOLDER + path.name for path in self._view.bank.path(folder("")).glob("*"))
        for name in sorted({*current, *with_history}):
            yield from self._quotes.files_of(name)

    def _text_of(self, file: ModelFile) -> tuple[str, str]:
        """Return a file's body and its recorded hash. Two branches' texts are merged first."""
        if file.is_current:
            model = models.as_stored(self._view, self._view.require(file.model))
            if model.is_merged:
                return model.content.body, str(model.content.meta.get("content_hash"))
        body = frontmatter.split(conflicts.side(file.stored.text)).body
        return body, str(self._quotes.header_of(file).get("content_hash"))

    def _write(
        self, file: ModelFile, body: str, new_hash: str | None, tags: Collection[str]
    ) -> None:
        bank, header = self._view.bank, self._quotes.header_of(file)
        if cited_text.generated_part(body):
            records = forgotten_quotes.records_for(header, body)
            tag_sets = [own for own in header.get("source_tags") or () if isinstance(own, list)]
            records["source_tags"] = [own for own in tag_sets if not (tags and {*tags} <= {*own})]
            if new_hash:
                records["content_hash"] = new_hash
        elif file.is_current:
            records = dict.fromkeys(models.RECORD_KEYS)
            body = unwritten(body)
        else:
            bank.remove(file.path)
            return
        raw = unions.without_repeats(conflicts.side(file.stored.raw), models.RECORD_KEYS)
        raw = rewrite.with_body(rewrite.update(raw, history.on_one_line(records)), body)
        bank.write(file.path, file.stored.encode(raw))
