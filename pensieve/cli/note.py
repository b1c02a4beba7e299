"""`note`: adding, listing, showing, editing, promoting and retiring entries."""

import re
import sys
from typing import TYPE_CHECKING, Annotated

from pensieve.api import actions, for_cli
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import TITLE_CHARS
from pensieve.api.inputs import read_input
from pensieve.api.notes import edit_in_place
from pensieve.cli import editor
from pensieve.cli.options import (
    AllowSecret,
    Anywhere,
    Filtered,
    NewTags,
    Personal,
    Types,
    WithRetired,
)
from pensieve.cli.output import Output, paragraphs, section, warnings
from pensieve.cli.review import evidence_text, pin_lines
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError, PensieveError

if TYPE_CHECKING:
    from pensieve.api.results import NoteInfo, Written


Id = Annotated[str, Arg("The note's id, or its slug or whole title if that is unique.")]


def add(
    context: Anywhere,
    type: Annotated[str, Arg("maxim (must), decision (want), knowledge (is) or pipeline (how).")],
    title: Annotated[str, Arg(f"Its point. The contents show {TITLE_CHARS} characters.")],
    body: Annotated[
        str | None, Opt("The text. Default: standard input, else $EDITOR.", "TEXT")
    ] = None,
    tags: NewTags = (),
    long_term: Annotated[bool, Opt("Skip short-term/ and its review.")] = False,
    personal: Personal = False,
    allow_secret: AllowSecret = False,
) -> Output:
    """Write a new entry."""
    if not personal:
        context.require_project()  # Before the user has typed the text.
    template, draft = for_cli.note_template(type), None
    if body is None and sys.stdin.isatty():
        draft = editor.draft(template)
        body = _filled_in(read_input(str(draft)))
    elif body is None or body == "-":
        body = read_input("-")
    try:
        note = Pensieve(context).notes.add(
            type,
            title,
            body,
            tags=tags,
            long_term=long_term,
            allow_secret=allow_secret,
            personal=personal,
        )
    except PensieveError as error:
        if draft and body:
            error.args = (f"{error} Your text is in {draft}.",)
        raise
    if draft:
        draft.unlink()
    return Output(note, _written(context, note, is_new=True))


def list_(
    context: WithRetired,
    types: Types = (),
    short_term: Annotated[bool, Opt("Only entries in short-term/.")] = False,
    due: Annotated[bool, Opt("Only short-term entries that are due for review.")] = False,
    personal: Annotated[bool, Opt("List your own bank, not the project's.")] = False,
) -> Output:
    """List entries, or notes of other types."""
    notes = Pensieve(context).notes.list(types, short_term=short_term, due=due, personal=personal)
    own: dict[str, list[str]] = {}
    docs = []
    for note in notes:
        line = f"`{note.id}`: {note.title}{_flags(note)}"
        if note.id.startswith("repo:"):
            docs.append(line)
        else:
            own.setdefault(note.type.replace("_", " ").capitalize(), []).append(line)
    # The docs may be hundreds, so the user's own notes come last, where a terminal shows them.
    sections = [section("Project docs", docs), *(section(*group) for group in own.items())]
    return Output({"notes": notes}, paragraphs(*sections) or "No notes.", markdown=True)


def show(context: Filtered, id: Id) -> Output:
    """Print one note, with its links."""
    note = Pensieve(context).notes.show(id)
    facts = [f"`{note.id}`", note.type, note.date, ", ".join(note.tags)]
    about = " · ".join(filter(None, facts)) + _flags(note)
    backlinks = section("Linked from", (f"`{link.id}` ({link.kind})" for link in note.backlinks))
    return Output(
        note, paragraphs(about, *warnings(note.drift), note.body, backlinks), markdown=True
    )


def edit(
    context: Anywhere,
    id: Id,
    body: Annotated[
        str | None, Opt("The new text, or - for standard input. Default: $EDITOR.", "TEXT")
    ] = None,
    old: Annotated[str | None, Opt("Words to replace, which must occur once.", "TEXT")] = None,
    new: Annotated[str | None, Opt("What to put in their place.", "TEXT")] = None,
    allow_secret: AllowSecret = False,
) -> Output:
    """Open an entry in your editor, or replace its text or some words.

    --old and --new also correct a claim of models/ID.
    """
    if old is not None or new is not None:
        if old is None or new is None or body is not None:
            raise InputError("Give both --old and --new, and no --body.")
        note = Pensieve(context).notes.replace(id, old, new, allow_secret=allow_secret)
    elif body is None:
        note = edit_in_place(context, id, editor.open_note)
    else:
        text = read_input("-") if body == "-" else body
        note = Pensieve(context).notes.edit(id, text, allow_secret=allow_secret)
    return Output(note, _written(context, note, is_new=False))


def _written(context: Context, note: "Written", *, is_new: bool) -> str:
    verb = "Added" if is_new else "Edited"
    lines = [context.shown_note_path(note.path), *pin_lines(note.pinned, note.unresolved)]
    if note.pinned and not is_new:
        lines.append("Any other pin stays as it was.")
    told = [*(one.citation for one in note.unresolved), *(one.why for one in note.changes)]
    drift = [text for text in note.drift if not any(words in text for words in told)]
    lines += (f"It {text}." for text in drift)
    advice = ""
    if drift:
        lines.append(f"`{actions.REVIEW.command(context)}` shows how to settle that.")
    elif note.changes:
        confirm = actions.confirm(note.id).command(context)
        advice = f"If the note holds for this code, run `{confirm}`."
    changes = (evidence_text(context, one) for one in note.changes)
    return paragraphs("\n  ".join([f"{verb} {note.id}", *lines]), *changes, advice)


def promote(context: Anywhere, id: Id) -> Output:
    """Move an entry out of short-term/. Its id stays the same."""
    note = Pensieve(context).notes.promote(id)
    return Output(note, f"Promoted {note.id}\n  {context.shown_note_path(note.path)}")


def retire(
    context: Anywhere,
    id: Id,
    by: Annotated[str | None, Opt("The note that supersedes it.", "ID")] = None,
) -> Output:
    """Keep an entry, but leave it out of answers."""
    note = Pensieve(context).notes.retire(id, by=by)
    return Output(note, f"Retired {note.id}. It shows only with --include-retired.")


def _flags(note: "NoteInfo") -> str:
    if note.retired:
        return " _(retired)_"
    if note.due:
        return " _(due for review)_"
    return " _(short-term)_" if note.short_term else ""


def _filled_in(text: str) -> str:
    """Return the draft without the template's hints, and without the sections that were left empty."""
    text = re.sub(r"(?m)^<!--.*-->\n*", "", text)
    return re.sub(r"(?m)^## .*\n\s*(?=^## |\Z)", "", text).strip()
