"""A mental model as it is stored: its definition, its text, and what that was made from."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from hashlib import sha256

from pensieve.bank.note import BRANCHES, DOUBLED, MODEL, Content, Note
from pensieve.claims import cited_text
from pensieve.errors import InputError, did_you_mean
from pensieve.models import definition as definitions
from pensieve.models.definition import FOLDER, Definition
from pensieve.models.placeholders import FORGOTTEN, PLACEHOLDER
from pensieve.record import Record
from pensieve.search.view import View

# The frontmatter that a refresh writes, and a rollback restores.
RECORD_KEYS = (
    "engine",
    "refreshed_at",
    "definition_hash",
    "content_hash",
    "stale_rule",
    "sources",
    "source_tags",
    "structured",
    "gaps",
)
_MARK_CHARS = 7  # 42 bits: a new note passes for one of 10,000 seen ones once in 400 million times.


class Model(Record):
    note: Note
    content: Content
    definition: Definition | None
    fault: str = ""  # Why the file cannot be used as it stands.

    @property
    def id(self) -> str:
        return self.note.id.removeprefix(FOLDER)

    @property
    def text(self) -> str:
        return cited_text.without_seen(self.content.body)

    @property
    def refreshed_at(self) -> str | None:
        return str(self.content.meta.get("refreshed_at") or "") or None

    @property
    def engine(self) -> str | None:
        return str(self.content.meta.get("engine") or "") or None

    @property
    def is_merged(self) -> bool:
        """Whether its text is a merge of two branches' texts, which its file has by union."""
        return len(self.content.meta.get(BRANCHES, ())) > 1

    @property
    def is_a_draft(self) -> bool:
        """Whether its text was only quoted by the extractive engine, and no reader wrote it."""
        return self.engine == "extractive"

    @property
    def hand_edited(self) -> bool:
        body, recorded = self.content.body, self.content.meta.get("content_hash")
        is_written = cited_text.generated_part(body) not in ("", PLACEHOLDER)
        return is_written and cited_text.content_hash(body) != recorded

    def seen(self) -> set[str]:
        marks = "".join(re.findall(cited_text.SEEN, self.content.body)).strip()
        return {marks[at : at + _MARK_CHARS] for at in range(0, len(marks), _MARK_CHARS)}

    def require_definition(self) -> Definition:
        if self.definition is None:
            raise InputError(f"{self.note.path}: {self.fault}")
        return self.definition


def load(view: View, note: Note) -> Model:
    """Return a model, without any forgotten words that a merge has brought back into its file."""
    model = as_stored(view, note)
    if not view.tombstones or all(_is_intact(view, *one) for one in model.content.draws_on):
        return model
    from pensieve.models.forgotten_quotes import ForgottenQuotes

    meta, body = ForgottenQuotes(view).as_shown(model.content.meta, model.content.body)
    if body == model.content.body:
        return model
    kept = {source["id"] for source in meta["sources"]}
    draws_on = (*(one for one in model.content.draws_on if one[0] in kept), (FORGOTTEN, ""))
    return model._replace(content=model.content._replace(meta=meta, body=body, draws_on=draws_on))


def _is_intact(view: View, source_id: str, recorded_hash: str) -> bool:
    """Whether a source is as the model saw it. Another model may itself quote forgotten words."""
    source = view.get(source_id)
    return source is not None and source.type != MODEL and source.hash == recorded_hash


def as_stored(view: View, note: Note) -> Model:
    content = view.content(note)
    faults = [p.message for p in view.problems("merge_conflict") if p.path == note.path]
    if "\ncontent_hash: " in content.body:
        faults.append("has a merge conflict: one branch's frontmatter stands in its text.")
    elif DOUBLED in content.meta:
        content, more = _merged(view, note, content)
        faults += more
    try:
        definition = definitions.from_settings(
            definitions.header_settings(content.meta, note.tags, note.id.removeprefix(FOLDER))
        )
    except InputError as error:
        return Model(note, content, None, str(error))
    return Model(note, content, definition, f"It {faults[0]}" if faults else "")


def _merged(view: View, note: Note, content: Content) -> tuple[Content, list[str]]:
    """Return the content of a model that was merged by union, and why that failed, if it did."""
    from pensieve.models import merging

    try:
        if not set(content.meta[DOUBLED]) <= set(RECORD_KEYS):
            raise merging.Conflict("both changed its settings")
        if len(content.meta[BRANCHES]) > 1:
            content = merging.merged(view.bank, note.id.removeprefix(FOLDER), content)
    except merging.Conflict as reason:
        return content, [f"has a merge conflict: two branches rewrote it, and {reason}."]
    cited = {citation.id for citation in cited_text.footnotes(content.body).values()}
    draws_on = tuple(source for source in content.draws_on if source[0] in {*cited, FORGOTTEN})
    return content._replace(draws_on=draws_on), []


def load_all(view: View) -> list[Model]:
    return [load(view, note) for note in view.notes([MODEL])]


def require(view: View, model_id: str) -> Model:
    name = model_id.encode("utf-8", "replace").decode().removeprefix(FOLDER).removesuffix(".md")
    note = view.get(FOLDER + name) or view.get(name)
    if note is None or note.type != MODEL:
        hint = (
            did_you_mean(name, [model.id for model in load_all(view)])
            or f" `{view.command('model', 'list')}` shows the ids."
        )
        where = " in this scope" if view.scope.filters else ""
        raise InputError(f"No model {name!r}{where}.{hint}")
    return load(view, note)


def has_own_text(model: Model) -> bool:
    """Whether a person has written in the model, inside or outside a keep block."""
    return model.hand_edited or bool(cited_text.kept_blocks(model.content.body))


def mark(note_id: str, note_hash: str) -> str:
    """Return a short hash that identifies one version of one note."""
    hashed = sha256(f"{note_id} {note_hash}".encode()).digest()
    return urlsafe_b64encode(hashed).decode().replace("-", ".")[:_MARK_CHARS]


def seen_comment(marks: Iterable[str]) -> str:
    return f"<!-- pensieve:seen {''.join(sorted(set(marks)))} -->"
