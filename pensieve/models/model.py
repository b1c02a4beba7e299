"""A mental model as it is stored: its definition, its text, and what that was made from."""

import re
from collections.abc import Iterable

from pensieve.bank.note import BRANCHES, DOUBLED, MODEL, Content, Note
from pensieve.deps import seen
from pensieve.errors import InputError, did_you_mean
from pensieve.formats.claims import cited_text
from pensieve.models import definition as definitions
from pensieve.models.definition import FOLDER, ModelDefinition
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import encodable

PLACEHOLDER = "_Not written yet. `pensieve model refresh` fills this in._"
FORGOTTEN = "(forgotten)"  # Stands in `sources` for a note whose very id has been erased.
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


class Model(Record):
    note: Note
    content: Content
    definition: ModelDefinition | None
    fault: str = ""  # Why the file cannot be used as it stands.

    @property
    def id(self) -> str:
        return self.note.id.removeprefix(FOLDER)

    @property
    def text(self) -> str:
        """Its body as a reader sees it, without the record of what was seen."""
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
        """Whether a person has changed its text outside the keep blocks."""
        body, recorded = self.content.body, self.content.meta.get("content_hash")
        is_written = cited_text.generated_part(body) not in ("", PLACEHOLDER)
        return is_written and cited_text.content_hash(body) != recorded

    @property
    def has_own_text(self) -> bool:
        """Whether a person has written in it, inside or outside a keep block."""
        return self.hand_edited or bool(cited_text.kept_blocks(self.content.body))

    @property
    def needs_force(self) -> bool:
        """Whether a refresh would lose something in its file, and so must be forced."""
        return bool(self.fault) or self.hand_edited

    def seen(self) -> frozenset[str]:
        """Return the marks of what its last refresh saw."""
        marks = "".join(re.findall(cited_text.SEEN, self.content.body)).strip()
        return frozenset(marks[at : at + seen.CHARS] for at in range(0, len(marks), seen.CHARS))

    def require_definition(self) -> ModelDefinition:
        if self.definition is None:
            raise InputError(f"{self.note.path}: {self.fault}")
        return self.definition


def load(view: View, note: Note) -> Model:
    """Return a model. If two branches rewrote it, their texts are merged."""
    content = view.content(note)
    faults = [conflict] if (conflict := view.conflict(note)) else []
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


def body_of(view: View, note: Note) -> str:
    """Return the body of any note as it is shown. A model's may be merged from two branches."""
    if note.type == MODEL:
        return load(view, note).text
    return cited_text.without_seen(view.content(note).body)


def load_all(view: View) -> list[Model]:
    return [load(view, note) for note in view.notes([MODEL])]


def require(view: View, model_id: str) -> Model:
    """Return the model that a user named, or raise with a hint."""
    name = encodable(model_id).removeprefix(FOLDER).removesuffix(".md")
    note = view.get(FOLDER + name) or view.get(name)
    if note is None or note.type != MODEL:
        hint = (
            did_you_mean(name, [model.id for model in load_all(view)])
            or f" `{view.command('model', 'list')}` shows the ids."
        )
        where = " in this scope" if view.scope.filters else ""
        raise InputError(f"No model {name!r}{where}.{hint}")
    return load(view, note)


def seen_comment(marks: Iterable[str]) -> str:
    return f"<!-- pensieve:seen {''.join(sorted(set(marks)))} -->"
