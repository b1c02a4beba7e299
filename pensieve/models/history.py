"""Writing a model's file, and keeping, listing and restoring its earlier versions.

Callers that write hold the bank's write lock.
"""

import difflib
import re
from typing import Any

from pensieve import deps
from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank
from pensieve.bank.note import MODEL
from pensieve.deps import forgotten
from pensieve.errors import InputError
from pensieve.formats import conflicts, frontmatter, migrations, model_files, rewrite
from pensieve.formats.claims import cited_text
from pensieve.formats.model_files import ModelFile, VersionFile
from pensieve.models.model import RECORD_KEYS, Model
from pensieve.record import Record
from pensieve.search.view import View

KEPT = 50


class Version(Record):
    version: int
    hash: str  # Tells apart two versions that got the same number on two branches.
    refreshed_at: str | None
    engine: str | None
    current: bool
    content: str


def save(bank: Bank, model: Model, generated: str, seen: str, records: dict[str, Any]) -> None:
    """Write new text to a model's file. Keep blocks stay, and hand edits go to the history."""
    file = ModelFile(bank, model.note.path)
    if conflicts.first_line(file.stored.text) or model.hand_edited:
        _add_version(bank, model.id, file.stored.text)
    blocks = [block for side in file.sides for block in cited_text.kept_blocks(side.body)]
    on_top, below = [], []
    for block in dict.fromkeys(blocks):
        before, is_ours, _ = file.parts.body.partition(block)
        if is_ours and not cited_text.generated_part(before):
            on_top.append(block)
        else:
            below.append(block)
    body = "\n\n".join(filter(None, [*on_top, generated, *below, seen]))
    _write(bank, model, _rewritten(file, body, records), is_new=True)


def replace(bank: Bank, model: Model, body: str, records: dict[str, Any]) -> None:
    """Write a model's records and its body, whose words are as they were."""
    raw = _rewritten(ModelFile(bank, model.note.path), body, records)
    # A merged text is new to the history, which vouches for its claims.
    _write(bank, model, raw, is_new=model.is_merged)


def overwrite(bank: Bank, file: ModelFile, body: str, records: dict[str, Any]) -> None:
    """Set the body and records of a model's file or version, and keep no copy of what it had."""
    bank.rewrite(file.path, _rewritten(file, body, records))


def erase(bank: Bank, model_id: str) -> None:
    """Delete all of a model's versions."""
    for file in model_files.versions(bank, model_id):
        bank.remove(file.path)


def generated(bank: Bank, model: Model) -> str:
    """Return the body that the last refresh wrote, or "" if the history does not have it."""
    if model.is_merged:
        return model.content.body
    for file in reversed(model_files.versions(bank, model.id)):
        body = _body(file)
        if cited_text.content_hash(body) == model.content.meta.get("content_hash"):
            return body
    return ""


def versions(view: View, model: Model) -> list[Version]:
    """Return the model's versions that the reader may see, newest first."""
    found: list[Version] = []
    for file in reversed(_visible(view, model)):
        when, engine = file.header.get("refreshed_at"), file.header.get("engine")
        text = _text(file)
        # After a rollback, an earlier version has the same text.
        is_current = text == model.text and not any(later.current for later in found)
        found.append(Version(file.number, file.hash, when, engine, is_current, text))
    return found


def diff(view: View, model: Model, old: str | None, new: str | None) -> str:
    """Return a unified diff from `old` (default: the previous version) to `new` (default: now)."""
    visible = _visible(view, model)
    after = _named(visible, model, new) if new else None
    before = next((file for file in reversed(visible) if _text(file) != model.text), None)
    if old:
        before = _named(visible, model, old)
    lines = difflib.unified_diff(
        _text(before).split("\n") if before else [],
        (_text(after) if after else model.text).split("\n"),
        f"{model.id} (version {before.number})" if before else f"{model.id} (empty)",
        f"{model.id} (version {after.number})" if after else f"{model.id} (current)",
        lineterm="",
    )
    return "\n".join(lines)


def rollback(view: View, model: Model, version: str) -> None:
    """Bring back a version's text and its sources. The definition and the keep blocks stay."""
    old = _named(_visible(view, model), model, version)
    records = {key: old.header.get(key) for key in RECORD_KEYS}
    typed = frontmatter.read(old.parts, old.path, typed=True)
    records["structured"] = typed.values.get("structured")
    seen = "".join(match[0] for match in re.finditer(cited_text.SEEN, old.parts.body)).strip()
    save(view.bank, model, cited_text.generated_part(old.parts.body), seen, records)


def _rewritten(file: ModelFile, body: str, records: dict[str, Any]) -> str:
    """Return a file's text with this body and these records. Of a conflict, it keeps our side."""
    raw = model_files.without_repeats(conflicts.side(file.stored.raw), RECORD_KEYS)
    # Each record takes one line, so that a merge by union leaves both branches' whole.
    one_line_each = {
        key: rewrite.OneLine(value) if isinstance(value, list | dict) else value
        for key, value in records.items()
    }
    return rewrite.with_body(rewrite.update(raw, one_line_each), body)


def _write(bank: Bank, model: Model, raw: str, *, is_new: bool) -> None:
    """Write a model's file. If its text `is_new`, a copy goes to the history first."""
    raw = model_files.with_buffer(raw)
    files.check_storable(raw)
    if is_new:
        _add_version(bank, model.id, files.normalise(raw))
    bank.rewrite(model.note.path, raw)
    attributes.ensure_if_in_git(bank)


def _add_version(bank: Bank, model_id: str, text: str) -> None:
    """Add a version, unless the latest has the same words, and drop those beyond the limit."""

    def words(text: str) -> str:
        return cited_text.without_seen(frontmatter.split(text).body)

    earlier = model_files.versions(bank, model_id)
    if earlier and words(earlier[-1].stored.text) == words(text):
        return
    number = earlier[-1].number + 1 if earlier else 1
    # The hash in the name keeps two branches that both refresh from writing the same path.
    bank.write(VersionFile(bank, model_id, f"{number:04}", files.digest(text, 8)).path, text)
    for file in earlier[: 1 - KEPT]:
        bank.remove(file.path)


def _body(file: VersionFile) -> str:
    """Return a version's body in today's stored form."""
    return migrations.apply(MODEL, file.header, file.parts.body)[1]


def _text(file: VersionFile) -> str:
    return cited_text.without_seen(_body(file))


def _visible(view: View, model: Model) -> list[VersionFile]:
    """Return the versions that are in the reader's scope and hold no forgotten words."""
    found = [file for file in model_files.versions(view.bank, model.id) if _is_in_scope(view, file)]
    if not view.tombstones:
        return found
    return [file for file in found if not deps.first_doubt(view, forgotten.in_file(file))]


def _is_in_scope(view: View, file: VersionFile) -> bool:
    """Whether the scope admits a version, by its tags and by its sources' tags then and now."""
    if not view.scope.filters:
        return True
    tags = frontmatter.read_tags(file.parts, frontmatter.read(file.parts, file.path))
    if not (view.scope.admits(tags) and view.admits_record(file.header)):
        return False
    cited = cited_text.citations(cited_text.read(file.parts.body))
    return all(view.shows(note) for citation in cited for note in view.meanings(citation.id))


def _named(visible: list[VersionFile], model: Model, version: str) -> VersionFile:
    """Return the version with this number or hash."""
    found = [file for file in visible if version.removeprefix("v") in (str(file.number), file.hash)]
    if len(found) > 1:
        hashes = ", ".join(file.hash for file in found)
        raise InputError(f"Two branches made a version {version}. Name one: {hashes}.")
    if not found:
        raise InputError(f"{model.id} has no version {version}. `model history` lists them.")
    return found[0]
