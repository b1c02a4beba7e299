"""The tools that read and write entries."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from pensieve.api import for_mcp
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.notes import NoteText
from pensieve.errors import InputError, PensieveError
from pensieve.integrations.mcp.tool import tool

NewTags = Annotated[list[str] | None, Field(description="Default: the server's.")]
Personal = Annotated[bool, Field(description="In the user's own bank, read in every project.")]
_Id = Annotated[str, Field(description="The note's id.")]
# Each note's body as this server's one client last read or wrote it, by id.
_bodies_seen: dict[str, str] = {}


@tool("note list")
def list_notes(context: Context) -> object:
    """List the notes, without the project's docs."""
    own = (note for note in Pensieve(context).notes.list() if not note.id.startswith("repo:"))
    return {"notes": [{"id": note.id, "title": note.title} for note in own]}


@tool("note show")
def read_note(context: Context, id: _Id) -> object:
    """Read a whole note."""
    return see(context, id)


@tool("note add", writes=True)
def add_note(
    context: Context,
    type: Annotated[
        str, Field(description="knowledge, decision, maxim (a rule) or pipeline (steps).")
    ],
    title: Annotated[str, Field(description="One line that states its point.")],
    body: Annotated[str, Field(description="Markdown, with the answer first.")],
    tags: NewTags = None,
    long_term: Annotated[bool, Field(description="Skip the review after a week.")] = False,
    personal: Personal = False,
) -> object:
    """Save what took effort to work out. Beside each statement, cite the definition that makes it
    true, as `path/file.py::name`: that code is then watched. Correct what is `unresolved`."""
    written = Pensieve(context).notes.add(
        type,
        title,
        body,
        tags=for_mcp.tags_within_scope(context, tags, body),
        long_term=long_term,
        personal=personal,
    )
    with suppress(PensieveError):  # A personal note cannot be read while layers are off.
        see(context, written.id)
    return written


@tool("note edit", writes=True, replaces=True)
def edit_note(
    context: Context, id: _Id, body: Annotated[str, Field(description="Its whole new text.")]
) -> object:
    """Correct a note. Get its present text from `read_note`. Any `changes` still need `confirm`."""
    note = _require_within_scope(context, id)
    for_mcp.tags_within_scope(context, (), body)
    seen = _bodies_seen.get(note.id)
    written = Pensieve(context).notes.edit(id, body, based_on=seen)
    see(context, note.id)
    return written


@tool("note retire", writes=True, replaces=True)
def retire_note(
    context: Context,
    id: _Id,
    by: Annotated[str | None, Field(description="The note that supersedes it.")] = None,
) -> object:
    """Leave a note out of all answers."""
    _require_within_scope(context, id)
    return Pensieve(context).notes.retire(id, by=by)


@tool("note promote", writes=True)
def promote_note(context: Context, id: _Id) -> object:
    """Keep a short-term note for good."""
    return Pensieve(context).notes.promote(id)


def see(context: Context, id: str) -> NoteText:
    """Return a note, and remember its body as the one that the client's next edit starts from."""
    note = Pensieve(context).notes.show(id)
    _bodies_seen[note.id] = note.body
    return note


def _require_within_scope(context: Context, id: str) -> NoteText:
    """Return a note, unless it is also read outside the server's scope, as an untagged one is."""
    note = Pensieve(context).notes.show(id)
    if not for_mcp.is_confined(context, note.tags):
        raise InputError(
            f"{note.id} is also read outside this server's scope, so it is not changed from here."
        )
    return note
