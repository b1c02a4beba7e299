import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

from pensieve.cli.options import (
    AllowSecret,
    Found,
    NewTags,
    Opened,
    Reader,
    Scoped,
    Types,
    read_input,
)
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError, PensieveError
from pensieve.notes import entries

if TYPE_CHECKING:
    from pathlib import Path

Id = Annotated[str, Arg("The note's id, or its slug if that is unique.", "ID")]


def add(
    pensieve: Opened,
    bank: Found,
    type: Annotated[
        str, Arg("maxim (must), decision (want), knowledge (is) or pipeline (how).", "TYPE")
    ],
    title: Annotated[str, Arg("One line that says what it is about.", "TITLE")],
    body: Annotated[
        str | None, Opt("--body", "The text. Default: standard input, else $EDITOR.", "TEXT")
    ] = None,
    tags: NewTags = None,
    long_term: Annotated[bool, Opt("--long-term", "Skip short-term/ and its review.")] = False,
    allow_secret: AllowSecret = False,
) -> Output:
    """Write a new entry."""
    template, draft = entries.template(type), None
    if body is None and sys.stdin.isatty():
        draft = _edited(template)
        body = _filled_in(read_input(str(draft)))
    elif body is None or body == "-":
        body = read_input("-")
    try:
        note = pensieve.notes.add(
            type, title, body, tags=tags or (), long_term=long_term, allow_secret=allow_secret
        )
    except PensieveError as error:
        if draft and body:
            error.args = (f"{error} Your text is in {draft}.",)
        raise
    if draft:
        draft.unlink()
    return Output(note, f"Added {note.id}\n  {bank.project_path(note.path)}", changed=bank)


def list_(
    pensieve: Reader,
    types: Types = None,
    short_term: Annotated[bool, Opt("--short-term", "Only entries in short-term/.")] = False,
    due: Annotated[bool, Opt("--due", "Only short-term entries that are due for review.")] = False,
) -> Output:
    """List entries, or notes of other types."""
    notes = pensieve.notes.list(types or (), short_term=short_term, due=due)
    sections = (
        section(
            kind.replace("_", " ").capitalize(),
            (f"`{n.id}`: {n.title}{_flags(n)}" for n in notes if n.type == kind),
        )
        for kind in dict.fromkeys(note.type for note in notes)
    )
    return Output({"notes": notes}, paragraphs(*sections) or "No notes.", markdown=True)


def show(pensieve: Scoped, id: Id) -> Output:
    """Print one note, with its links."""
    note = pensieve.notes.show(id)
    about = " · ".join(
        filter(None, [f"`{note.id}`", note.type, note.date, ", ".join(note.tags)])
    ) + _flags(note)
    backlinks = section("Linked from", (f"`{link.id}` ({link.kind})" for link in note.backlinks))
    return Output(note, paragraphs(about, note.body, backlinks), markdown=True)


def promote(pensieve: Opened, bank: Found, id: Id) -> Output:
    """Move an entry out of short-term/. Its id stays the same."""
    note = pensieve.notes.promote(id)
    return Output(note, f"Promoted {note.id}\n  {bank.project_path(note.path)}", changed=bank)


def retire(
    pensieve: Opened,
    bank: Found,
    id: Id,
    by: Annotated[str | None, Opt("--by", "The note that supersedes it.", "ID")] = None,
) -> Output:
    """Keep an entry, but leave it out of answers."""
    note = pensieve.notes.retire(id, by=by)
    return Output(note, f"Retired {note.id}. It shows only with --include-retired.", changed=bank)


def _flags(note: entries.NoteInfo) -> str:
    flag = (
        "retired"
        if note.retired
        else "due for review"
        if note.due
        else "short-term" * note.short_term
    )
    return f" _({flag})_" if flag else ""


def _edited(template: str) -> "Path":
    import shlex
    import subprocess
    import tempfile
    from pathlib import Path

    editor = (
        os.environ.get("VISUAL")
        or os.environ.get("EDITOR")
        or ("notepad" if os.name == "nt" else "vi")
    )
    with tempfile.NamedTemporaryFile(
        "w", suffix=".md", prefix="pensieve-", delete=False, encoding="utf-8"
    ) as draft:
        draft.write(template)
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), draft.name], check=True)
    except (OSError, subprocess.CalledProcessError):
        raise InputError(
            f"The editor {editor!r} failed. Set $EDITOR, or use --body. The draft is {draft.name}."
        ) from None
    return Path(draft.name)


def _filled_in(text: str) -> str:
    """The draft without the template's hints, and without the sections that were left empty."""
    text = re.sub(r"(?m)^<!--.*-->\n*", "", text)
    return re.sub(r"(?m)^## .*\n\s*(?=^## |\Z)", "", text).strip()
