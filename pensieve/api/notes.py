"""`Pensieve.notes`."""

import builtins
from collections.abc import Sequence

from pensieve.api.context import Context
from pensieve.bank.note import ENTRY_TYPES, TYPES, id_of
from pensieve.bank.scope import EVERYTHING
from pensieve.claims import cited_text
from pensieve.errors import one_of
from pensieve.notes import entries, targets
from pensieve.notes.entries import NoteInfo
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.secrets import refuse_secret


class Linked(Record):
    id: str
    kind: str


class NoteText(NoteInfo):
    body: str
    links: list[Linked]
    backlinks: list[Linked]


class Notes:
    def __init__(self, context: Context) -> None:
        self._context = context

    def add(
        self,
        type: str,
        title: str,
        body: str,
        *,
        tags: Sequence[str] = (),
        long_term: bool = False,
        allow_secret: bool = False,
    ) -> NoteInfo:
        """Write an entry, into `short-term/` unless it is `long_term`."""
        cleaned = self._context.tags_to_write(tags)
        if not allow_secret:
            refuse_secret(f"{body}\n{title}", "If it is not one, use --allow-secret.")

        def add(view: View) -> str:
            return entries.add(view, type, title, body, cleaned, long_term=long_term)

        return self._info(self._context.change(add))

    def list(
        self, types: Sequence[str] = (), *, short_term: bool = False, due: bool = False
    ) -> builtins.list[NoteInfo]:
        """Entries, or notes of the `types` named."""
        kinds = [one_of(kind, TYPES, "The type") for kind in types] or ENTRY_TYPES
        notes = self._context.read(lambda view: [entries.info(note) for note in view.notes(kinds)])
        if short_term:
            notes = [note for note in notes if note.short_term]
        return [note for note in notes if note.due] if due else notes

    def show(self, id: str) -> NoteText:
        def show(view: View) -> NoteText:
            note = view.require(id)
            around = view.neighbours(note)
            links = [Linked(one.note.id, one.kind) for one in around if one.outgoing]
            backlinks = [Linked(one.note.id, one.kind) for one in around if not one.outgoing]
            body = cited_text.without_seen(view.content(note).body)
            return NoteText(**vars(entries.info(note)), body=body, links=links, backlinks=backlinks)

        return self._context._replace(retired=True).read(show)

    def edit(self, id: str, body: str, *, allow_secret: bool = False) -> NoteInfo:
        """Replace an entry's body. Its frontmatter and its id stay."""
        if not allow_secret:
            refuse_secret(body, "If it is not one, use --allow-secret.")

        def edit(view: View) -> str:
            note = targets.exactly(view, id)
            entries.replace_body(view, note, body)
            return note.path

        return self._info(self._context._replace(retired=True).change(edit))

    def promote(self, id: str) -> NoteInfo:
        def promote(view: View) -> str:
            return entries.promote(view, targets.exactly(view, id))

        return self._info(self._context.change(promote))

    def retire(self, id: str, *, by: str | None = None) -> NoteInfo:
        """Keep a note but leave it out of answers. `by` names the note that supersedes it."""

        def retire(view: View) -> str:
            note = targets.exactly(view, id)
            entries.retire(view, note, None if by is None else targets.exactly(view, by))
            return note.path

        return self._info(self._context._replace(retired=True).change(retire))

    def _info(self, path: str) -> NoteInfo:
        def info(view: View) -> NoteInfo:
            twins = targets.with_id(view, id_of(path))
            note = next((twin for twin in twins if twin.path == path), None)
            return entries.info(note or view.require(id_of(path)))

        return Context(self._context.bank, EVERYTHING, True).read(info)
