"""`Pensieve.notes`: adding, reading, editing, promoting and retiring notes."""

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve import deps
from pensieve.api import personal as personal_bank
from pensieve.api.context import Context
from pensieve.bank.note import ENTRY_TYPES, MODEL, TYPES, Content, Note, id_of
from pensieve.errors import InputError, one_of
from pensieve.notes import entries, targets
from pensieve.notes.entries import NoteInfo
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.secrets import HOW_TO_ALLOW, refuse_secret

if TYPE_CHECKING:
    from pensieve.notes.pinning import Pinning, Unpinned
    from pensieve.upkeep.review.evidence import Evidence

_HEADER_PROBLEMS = ("invalid_yaml", "unreadable_date", "unreadable_tags", "ambiguous_tags")


class Linked(Record):
    id: str
    kind: str


class NoteText(NoteInfo):
    body: str
    links: list[Linked]
    backlinks: list[Linked]
    drift: list[str]  # How the code that it cites has changed, if it has.


class Written(NoteInfo):
    pinned: list[str]  # The citations of code that were pinned just now.
    unresolved: list["Unpinned"]
    drift: list[str]
    changes: list["Evidence"]  # The changes of pinned code that are still to be confirmed.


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
        personal: bool = False,
    ) -> Written:
        """Write an entry, into `short-term/` unless it is `long_term`, and pin what it cites.

        With `personal`, it goes into the user's own bank. No review covers that, so it is long-term.
        Frontmatter at the start of `body` is added to the entry's own.
        """
        from pensieve.notes import given_text

        context = personal_bank.chosen(self._context, personal)
        long_term = long_term or personal
        given = given_text.read(body)
        cleaned = context.tags_to_write([*tags, *given.tags])
        if not allow_secret:
            refuse_secret(f"{body}\n{title}", HOW_TO_ALLOW)

        def add(view: View) -> tuple[str, "Pinning"]:
            return entries.add(
                view, type, title, given.body, cleaned, long_term=long_term, meta=given.meta
            )

        return _written(context, *context.write(add))

    def list(
        self,
        types: Sequence[str] = (),
        *,
        short_term: bool = False,
        due: bool = False,
        personal: bool = False,
    ) -> builtins.list[NoteInfo]:
        """List the entries, or the notes of the given `types`: the project's, or the `personal`."""
        if personal and not personal_bank.exists():
            return []
        context = personal_bank.chosen(self._context, personal)
        kinds = [one_of(kind, TYPES, "The type") for kind in types] or ENTRY_TYPES
        notes = context.read(lambda view: [_info(context, note) for note in view.notes(kinds)])
        if short_term:
            notes = [note for note in notes if note.short_term]
        return [note for note in notes if note.due] if due else notes

    def show(self, id: str) -> NoteText:
        from pensieve.answer.layers.views import holding
        from pensieve.models.model import body_of

        def show(views: builtins.list[View]) -> NoteText:
            view, name = holding(views, id)
            note, bank = targets.titled(view, name) or view.find(name), view.bank
            note = note or named(view, name, "note show")
            around = view.neighbours(note)
            links = [Linked(bank.shown_id(one.note.id), one.kind) for one in around if one.outgoing]
            backlinks = [
                Linked(bank.shown_id(one.note.id), one.kind) for one in around if not one.outgoing
            ]
            body = body_of(view, note)
            drift = deps.messages(deps.doubts(view, note))
            names = {"id": bank.shown_id(note.id), "path": bank.given_name(note.path)}
            info = vars(entries.info(note)._replace(**names))
            return NoteText(**info, body=body, links=links, backlinks=backlinks, drift=drift)

        return self._context.with_retired().read_each(show)

    def edit(
        self, id: str, body: str, *, based_on: str | None = None, allow_secret: bool = False
    ) -> Written:
        """Replace an entry's body, and set the keys of any frontmatter that `body` starts with.

        A pin is renewed only if `review` has shown its change. `based_on` is the body as it was
        read: the edit is refused if it would undo what someone has written since.
        """
        from pensieve.models.model import body_of
        from pensieve.notes import given_text

        if not allow_secret:
            refuse_secret(body, HOW_TO_ALLOW)
        given = given_text.read(body)
        context, name = personal_bank.home_of(self._context, id)
        if given.tags:
            given.meta["tags"] = list(context.tags_to_write(given.tags))

        def edit(view: View) -> tuple[str, "Pinning"]:
            note = named(view, name, "note edit", "--body", "TEXT")
            present = body_of(view, note)
            if based_on is not None and given_text.undoes_a_change(based_on, present, body):
                raise InputError(
                    f"{note.id} has changed since you read it, and this edit would undo that. "
                    "Nothing was stored. Read it again, and keep the change."
                )
            return note.path, _edited(view, note, partial(given_text.applied, view, note, given))

        return _written(context, *context.with_retired().write(edit))

    def replace(self, id: str, old: str, new: str, *, allow_secret: bool = False) -> Written:
        """Replace words that occur once in an entry, or in a model's claims.

        Pins are renewed as by `edit`. A changed claim must pass the citation check.
        """
        from pensieve.models import amending, staleness
        from pensieve.models import model as models
        from pensieve.notes import mending, pinning

        if not allow_secret:
            refuse_secret(new, HOW_TO_ALLOW)
        context, name = personal_bank.home_of(self._context, id)

        def replace(view: View) -> tuple[Note, "Pinning"]:
            note = named(view, name, "note edit", "--old", old, "--new", new)
            if note.type == MODEL:
                model = models.load(view, note)
                amending.write(view, model, amending.edited(view, model, old, new))
                return note, pinning.Pinning([], [])
            return note, _edited(view, note, lambda raw: mending.replaced(note.path, raw, old, new))

        def still_stale(view: View) -> builtins.list[str]:
            freshness = staleness.of(view, models.require(view, note.id))
            return [f"is still stale: {doubt.message}" for doubt in freshness.doubts]

        note, done = context.with_retired().write(replace)
        written = _written(context, note.path, done)
        return written._replace(drift=context.read(still_stale)) if note.type == MODEL else written

    def promote(self, id: str) -> NoteInfo:
        """Move an entry out of `short-term/`. Its id stays the same."""
        context, name = personal_bank.home_of(self._context, id)
        path = context.write(lambda view: entries.promote(view, named(view, name, "note promote")))
        return _info_at(context, path)

    def retire(self, id: str, *, by: str | None = None) -> NoteInfo:
        """Keep a note but leave it out of answers. `by` names the note that supersedes it."""
        context, name = personal_bank.home_of(self._context, id)
        if by is not None:
            (by,) = personal_bank.linkable(self._context, [by], context.is_personal)

        def retire(view: View) -> str:
            note = named(view, name, "note retire", *(["--by", by] if by else []))
            entries.retire(view, note, None if by is None else targets.named(view, by).id)
            return note.path

        return _info_at(context, context.with_retired().write(retire))


def named(view: View, name: str, command: str, *options: str) -> Note:
    """Return the note that a command names. If only `read` would take the name, say what to run."""
    try:
        return targets.named(view, name)
    except InputError:
        from pensieve.answer.contents import names

        meant, _ = names.resolve([view], [name])
        if not meant or view.meanings(name):
            raise
        again = view.bank.command(*command.split(), meant[0].id, *options)
        raise InputError(
            f"No note has the id or the whole title {name!r}. "
            f"If you mean “{meant[0].note.title}”, run `{again}`."
        ) from None


def edit_in_place(project: Context, id: str, edit: Callable[[Path], None]) -> Written:
    """Call `edit` on an entry's file with no lock held. Then pin it, and warn of a bad header."""
    from pensieve.notes import pinning

    def find(view: View) -> tuple[Note, Content, Path]:
        note = named(view, name, "note edit")
        return note, view.content(note), entries.editable(view, note)

    def pin(view: View) -> "Pinning":
        for problem in view.problems(*_HEADER_PROBLEMS):
            if problem.path == note.path:
                place = f"{view.bank.project_path(problem.path)}:{problem.line}"
                view.bank.warn(f"{place}: {problem.message}")
        if all(twin.path != note.path for twin in targets.with_id(view, note.id)):
            raise InputError(f"The editor left no readable note at {path}.")
        pin_edited = partial(pinning.Pinner(view).pin_edited, note, before=before)
        return pinning.rewrite_file(view, note, pin_edited)

    context, name = personal_bank.home_of(project.with_retired(), id)
    note, before, path = context.read(find)
    edit(path)
    return _written(context, note.path, context.unscoped().write(pin))


def _edited(view: View, note: Note, change: Callable[[str], str]) -> "Pinning":
    """Store what `change` makes of an entry's text, with the pins that this edit renews."""
    from pensieve.notes.pinning import Pinner, rewrite_file

    entries.editable(view, note)
    pinner, before = Pinner(view), view.content(note)
    return rewrite_file(view, note, lambda raw: pinner.pin_edited(note, change(raw), before))


def _info(context: Context, note: Note) -> NoteInfo:
    return personal_bank.shown(context, entries.info(note))


def _info_at(context: Context, path: str) -> NoteInfo:
    """Read back an entry that was just changed, though it may now be out of scope or retired."""
    return context.unscoped().with_retired().read(lambda view: _info(context, _at(view, path)))


def _written(context: Context, path: str, pinning: "Pinning") -> Written:
    """Read back an entry that was just written, with the verdict on the code that it cites."""
    _drop_outdated_routes(context, id_of(path))

    def read_back(view: View) -> Written:
        note = _at(view, path)
        doubts = deps.distinct(deps.doubts(view, note))
        changes = _changes(view, note, doubts)
        if pinning.pinned or changes:
            _warn_of_own_rows(view, note)
        info = vars(entries.info(note))
        drift = deps.messages(doubts)
        return Written(**info, **vars(pinning), drift=drift, changes=changes)

    return personal_bank.shown(context, context.unscoped().with_retired().read(read_back))


def _changes(view: View, note: Note, doubts: list[deps.Doubt]) -> list["Evidence"]:
    """Return the evidence for the doubts that can be confirmed. Say how to waive the others."""
    if not doubts:
        return []
    from pensieve.upkeep.review import evidence

    for doubt in doubts:
        if advice := evidence.waiving(view, note, doubt):
            view.bank.warn(advice)
    return evidence.of_note(view, note, [doubt for doubt in doubts if doubt.can_be_confirmed])


def _drop_outdated_routes(context: Context, note_id: str) -> None:
    """Remove the learned rows that quote words which the note no longer has."""
    from pensieve.answer.routes import edit, store
    from pensieve.bank.meanings import REWORDED

    def outdated(view: View) -> set[int]:
        learned = (route for route in store.load(view) if route.holds_questions)
        own = (one for one in learned if one.entry == note_id and one.file == store.FILE)
        return {one.line for one in own if store.check(view, one).state == REWORDED}

    def drop(view: View) -> None:
        lines = outdated(view)
        for route in edit.drop(view.bank, lambda route: route.line in lines):
            if route.confirmed and scope.may_see(route.scope):
                command = context.command("ask", route.keywords[0], "--right", "PATH:LINE")
                view.bank.warn(
                    f"A confirmed answer has changed. If it still answers, run `{command}`."
                )

    scope = context.effective_scope(context.bank)
    if context.unscoped().read(outdated):
        context.unscoped().write(drop)


def _warn_of_own_rows(view: View, note: Note) -> None:
    """Warn of each route that sums the note up in a person's words, which no edit changes."""
    from pensieve.answer.routes import store

    for route in store.load(view):
        if not route.learned and route.one_liner and view.find(route.entry) == note:
            place = f"{view.bank.project_path(route.file)}:{route.line}"
            view.bank.warn(f"{place} says “{route.one_liner}” of this note. Is that still true?")


def _at(view: View, path: str) -> Note:
    twins = targets.with_id(view, id_of(path))
    return next((twin for twin in twins if twin.path == path), None) or view.require(id_of(path))
