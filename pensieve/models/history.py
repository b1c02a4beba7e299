"""A model's earlier versions: whole copies of its file, under `models/.history/<id>/`."""

import difflib
import re
from typing import Any

from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank
from pensieve.bank.note import MODEL
from pensieve.claims import cited_text
from pensieve.errors import InputError
from pensieve.formats import conflicts, frontmatter, migrations, rewrite, unions
from pensieve.models.forgotten_quotes import ForgottenQuotes
from pensieve.models.model import RECORD_KEYS, Model
from pensieve.models.versions import files as version_files
from pensieve.models.versions import folder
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


class _Stored(Record):
    info: Version
    header: dict[str, Any]
    body: str


def record(bank: Bank, model_id: str, text: str) -> None:
    """Add a version, unless the latest has the same words. The caller holds the write lock."""
    names = file_names(bank, model_id)
    words = cited_text.without_seen(frontmatter.split(text).body)
    latest = bank.read(f"{folder(model_id)}/{names[-1]}").text if names else ""
    if names and cited_text.without_seen(frontmatter.split(latest).body) == words:
        return
    number = int(names[-1].partition("-")[0]) + 1 if names else 1
    # The hash in the name keeps two branches that both refresh from writing the same path.
    bank.write(f"{folder(model_id)}/{number:04}-{files.digest(text, 8)}.md", text)
    for name in names[: 1 - KEPT]:
        bank.remove(f"{folder(model_id)}/{name}")


def generated(bank: Bank, model: Model) -> list[str]:
    """Return the body that the last refresh wrote as a one-item list, or [] if it is not kept."""
    wanted = model.content.meta.get("content_hash")
    if model.is_merged:
        return [model.content.body]
    for name in reversed(file_names(bank, model.id)):
        parts = frontmatter.split(bank.read(f"{folder(model.id)}/{name}").text)
        _, body = migrations.apply(MODEL, frontmatter.read(parts, name).values, parts.body)
        if cited_text.content_hash(body) == wanted:
            return [body]
    return []


def erase(bank: Bank, model_id: str) -> None:
    for name in file_names(bank, model_id):
        bank.remove(f"{folder(model_id)}/{name}")


def versions(view: View, model: Model) -> list[Version]:
    """Return the model's versions that the reader may see, newest first."""
    return [stored.info for stored in reversed(_visible(view, model))]


def diff(view: View, model: Model, old: str | None, new: str | None) -> str:
    """Return a unified diff from `old` (default: the previous version) to `new` (default: now)."""
    stored = _visible(view, model)
    after = _find(stored, model, new).info if new else None
    earlier = [version for version in stored if version.info.content != model.text]
    before = earlier[-1].info if earlier else None
    if old:
        before = _find(stored, model, old).info
    lines = difflib.unified_diff(
        before.content.split("\n") if before else [],
        (after.content if after else model.text).split("\n"),
        f"{model.id} (version {before.version})" if before else f"{model.id} (empty)",
        f"{model.id} (version {after.version})" if after else f"{model.id} (current)",
        lineterm="",
    )
    return "\n".join(lines)


def rollback(view: View, model: Model, version: str) -> None:
    """Bring back a version's text and its sources. The definition and the keep blocks stay."""
    old = _find(_visible(view, model), model, version)
    seen = "".join(match[0] for match in re.finditer(cited_text.SEEN, old.body)).strip()
    save(
        view.bank,
        model,
        cited_text.generated_part(old.body),
        seen,
        {key: old.header.get(key) for key in RECORD_KEYS},
    )


def save(bank: Bank, model: Model, generated: str, seen: str, records: dict[str, Any]) -> None:
    """Write new text to a model's file. Keep blocks stay, and hand edits go to the history."""
    stored = bank.read(model.note.path)
    ours = unions.without_repeats(conflicts.side(stored.raw), RECORD_KEYS)
    body = frontmatter.split(files.normalise(ours)).body
    if conflicts.first_line(stored.text) or model.hand_edited:
        record(bank, model.id, stored.text)
    theirs = files.normalise(conflicts.side(stored.raw, ours=False))
    blocks = list(dict.fromkeys([*cited_text.kept_blocks(body), *cited_text.kept_blocks(theirs)]))
    on_top = [
        block
        for block in blocks
        if block in body and not cited_text.generated_part(body.partition(block)[0])
    ]
    parts = [*on_top, generated, *(block for block in blocks if block not in on_top), seen]
    raw = _with(ours, "\n\n".join(filter(None, parts)), records)
    record(bank, model.id, files.normalise(raw))
    bank.write(model.note.path, stored.encode(raw))
    attributes.ensure_if_in_git(bank)


def replace(bank: Bank, model: Model, body: str, records: dict[str, Any]) -> None:
    """Write a model's records and its body, whose words are as they were."""
    stored = bank.read(model.note.path)
    raw = _with(unions.without_repeats(stored.raw, RECORD_KEYS), body, records)
    if model.is_merged:  # Its text is new to the history, which vouches for its claims.
        record(bank, model.id, files.normalise(raw))
    bank.write(model.note.path, stored.encode(raw))
    attributes.ensure_if_in_git(bank)


def _with(raw: str, body: str, records: dict[str, Any]) -> str:
    raw = unions.with_buffer(rewrite.with_body(rewrite.update(raw, on_one_line(records)), body))
    files.check_storable(raw)
    return raw


def on_one_line(records: dict[str, Any]) -> dict[str, Any]:
    """Give each record one line, so that a merge by union leaves both branches' whole."""
    return {
        key: rewrite.OneLine(value) if isinstance(value, list | dict) else value
        for key, value in records.items()
    }


def file_names(bank: Bank, model_id: str) -> list[str]:
    return list(version_files(bank, model_id))


def _visible(view: View, model: Model) -> list[_Stored]:
    """Return the versions in the reader's scope, judged by their sources' tags then and now."""
    found = []
    forgotten = ForgottenQuotes(view)
    for name in file_names(view.bank, model.id):
        parts = frontmatter.split(conflicts.side(view.bank.read(f"{folder(model.id)}/{name}").text))
        plain = frontmatter.read(parts, name)
        structured = frontmatter.read(parts, name, typed=True).values.get("structured")
        header = plain.values | {"structured": structured}
        cited = cited_text.citations(cited_text.read(parts.body))
        sources = (note for citation in cited for note in view.meanings(citation.id))
        tags = frontmatter.read_tags(parts, plain)
        passed_then = view.scope.admits(tags) and view.admits_record(header)
        if not passed_then or not all(map(view.shows, sources)):
            continue
        body = parts.body
        if view.tombstones:
            header, body = forgotten.as_shown(header, body)
        number, _, hash = name.removesuffix(".md").partition("-")
        text = cited_text.without_seen(migrations.apply(MODEL, header, body)[1])
        when, engine = header.get("refreshed_at"), header.get("engine")
        info = Version(int(number), hash, when, engine, current=text == model.text, content=text)
        found.append(_Stored(info, header, body))
    return found


def _find(stored: list[_Stored], model: Model, version: str) -> _Stored:
    found = [s for s in stored if version.removeprefix("v") in (str(s.info.version), s.info.hash)]
    if len(found) > 1:
        raise InputError(
            f"Two branches made a version {version}. "
            f"Name one: {', '.join(s.info.hash for s in found)}."
        )
    if not found:
        raise InputError(f"{model.id} has no version {version}. `model history` lists them.")
    return found[0]
