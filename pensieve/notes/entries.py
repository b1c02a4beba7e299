"""Adding, promoting and retiring entries.

Callers that change one hold the bank's write lock.
"""

import os
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.bank import files, templates
from pensieve.bank.folder import INCLUDED
from pensieve.bank.note import (
    ENTRY_FOLDERS,
    ENTRY_TYPES,
    FACT_TYPES,
    MODEL,
    SHORT_TERM,
    SLOW,
    TITLE_CHARS,
    Note,
    id_of,
)
from pensieve.deps import actions
from pensieve.errors import InputError, one_of
from pensieve.formats import conflicts
from pensieve.record import Record
from pensieve.search.ranking.ranker import Ranker, best_of_each_note
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.terms import content_terms, overlap, slug

if TYPE_CHECKING:
    from pensieve.notes.pinning import Pinning

REVIEW_DAYS = 7
LONGEST_TITLE = 200
_TWIN = 0.6


class NoteInfo(Record):
    id: str
    path: str
    type: str
    title: str
    tags: list[str]
    date: str | None
    short_term: bool
    due: bool  # For review: it has been in short-term/ for a week.
    retired: bool


def info(note: Note) -> NoteInfo:
    """Return what is listed about a note."""
    short_term = note.path.startswith(SHORT_TERM)
    last_day_due = (date.today() - timedelta(days=REVIEW_DAYS)).isoformat()
    return NoteInfo(
        id=note.id,
        path=note.path,
        type=note.type,
        title=note.title,
        tags=list(note.tags or ()),
        date=note.date or None,
        short_term=short_term,
        due=short_term and not note.retired and note.date <= last_day_due,
        retired=note.retired,
    )


def template(kind: str) -> str:
    """Return the empty sections of a new entry, for a person to fill in."""
    return templates.render(f"notes/{one_of(kind, ENTRY_TYPES, 'The type')}.md")


def add(
    view: View,
    kind: str,
    title: str,
    body: str,
    tags: Sequence[str],
    *,
    long_term: bool,
    meta: Mapping[str, object] | None = None,
    successor_of: Note | None = None,
) -> tuple[str, "Pinning"]:
    """Write a new entry, with `meta` added to its frontmatter. Return its path and its pins."""
    from pensieve.formats import rewrite
    from pensieve.notes.pinning import Pinner

    kind = one_of(kind, ENTRY_TYPES, "The type")
    title, body = one_line(title), files.normalise(body).strip()
    if not title or len(title) > LONGEST_TITLE:
        raise InputError(f"A title must have from 1 to {LONGEST_TITLE} characters.")
    if not body:
        raise InputError(
            "The note has no body. Give it with --body, on standard input or in $EDITOR."
        )
    for key, value in (("type", kind), ("title", title)):
        if (given := (meta or {}).get(key, value)) != value:
            raise InputError(f"The {key} is {value!r}, but the text's frontmatter says {given!r}.")
    today = date.today().isoformat()
    path = _free_path(view, kind, (f"{today}-" if kind == "decision" else "") + slug(title))
    header = {
        "type": kind,
        "title": title,
        "status": "active",
        "created": today,
        "tags": list(tags),
        **(meta or {}),
    }
    opening = "" if body.startswith("# ") else f"# {title}\n\n"
    if not body.startswith("#"):
        opening += "## Summary\n\n"  # Search ranks a note's conclusion first.
    text = rewrite.document(header, opening + body)
    files.check_storable(text)
    if len(title) > TITLE_CHARS:
        view.bank.warn(f"The contents will show only {TITLE_CHARS} characters of that title.")
    for twin in twins_of(view, title, body):
        if twin.retired or twin == successor_of:
            continue
        if tags and twin.tags and set(tags).isdisjoint(twin.tags):
            continue  # It is about someone or something else.
        view.bank.warn(
            f"{twin.id} (“{twin.title}”) says much the same. Consider editing or retiring it."
        )
    path = path if long_term else SHORT_TERM + path
    text, pinning = Pinner(view).pin_new(path, text)
    view.bank.write(path, text)
    return path, pinning


def editable(view: View, note: Note) -> Path:
    """Return the path of an entry's file. Raises if the user may not edit the note."""
    require_own(note)
    if note.type in FACT_TYPES:
        raise InputError(
            f"{note.id} is a fact, which records what was said. "
            f"To correct it, run `{actions.replace(note, view.scope).command(view)}`."
        )
    return view.bank.writable(note.path)


def promote(view: View, note: Note) -> str:
    """Move an entry out of short-term/, with any files beside it. Its id stays the same."""
    from pensieve.notes import moving

    if not note.path.startswith(SHORT_TERM):
        raise InputError(f"{note.id} is not in short-term/, so there is nothing to promote.")
    path = note.path.removeprefix(SHORT_TERM)
    source, target = view.bank.writable(note.path), view.bank.writable(path)
    has_own_folder = source.stem == "content" and path.count("/") > 1
    if has_own_folder and not target.parent.exists():
        source, target = source.parent, target.parent
    moving.move(view, source, target)
    files.prune(source.parent, up_to=view.bank.root / SHORT_TERM)
    return path


def retire(view: View, note: Note, by: str | None) -> None:
    """Mark an entry or a fact as superseded by the note with the id `by`, or else as archived."""
    from pensieve.formats import rewrite

    require_own(note)
    if by == note.id:
        raise InputError("A note cannot supersede itself.")
    changes = {"status": "superseded", "superseded_by": by} if by else {"status": "archived"}
    raw = view.bank.read(note.path).raw
    refuse_conflict(note.path, raw)
    view.bank.rewrite(note.path, rewrite.update(raw, changes))


def require_own(note: Note) -> None:
    """Raise if the note is an included doc or a derived note, and not an entry or a fact."""
    if note.id.startswith(INCLUDED):
        raise InputError(
            f"{note.id} is one of the project's own docs, which Pensieve only reads. "
            f"Edit the file itself: {note.path.removeprefix(INCLUDED)}"
        )
    if note.type not in (*ENTRY_TYPES, *FACT_TYPES):
        way = {MODEL: "Use `pensieve model delete`.", SLOW: "Use `pensieve route remove`."}
        advice = way.get(note.type, "Forget the facts that it cites.")
        raise InputError(f"{note.id} is derived from other notes. {advice}")


def refuse_conflict(path: str, raw: str) -> None:
    """Raise if a note's text has a merge conflict."""
    if conflicts.first_line(files.normalise(raw)):
        raise InputError(f"{path} has a merge conflict. Resolve it first.")


def _free_path(view: View, kind: str, name: str) -> str:
    """Return the path for a new entry, with a number added if the name is taken."""
    number = 1
    while True:
        stem = f"{ENTRY_FOLDERS[kind]}/{name}" + (f"-{number}" if number > 1 else "")
        path = f"{stem}/content.md" if kind == "knowledge" else f"{stem}.md"
        on_disk = any(
            os.path.lexists(view.bank.root / place) for place in (path, SHORT_TERM + path)
        )
        if not on_disk and all(other.id != id_of(path) for other in view.meanings(stem)):
            return path
        number += 1


def twins_of(view: View, title: str, body: str) -> list[Note]:
    """Return up to three entries whose title or text is much like this one."""

    def alike(one: str, other: str) -> bool:
        return overlap(frozenset(content_terms(one)), frozenset(content_terms(other))) >= _TWIN

    ranker = Ranker(view, view.question(f"{title} {body[:300]}"), ENTRY_TYPES, by_meaning=False)
    near = (match.note for match in best_of_each_note(ranker.by_words(notes=3))[:3])
    return [
        note
        for note in near
        if alike(title, note.title)
        or alike(body, note.lead)
        or alike(body, view.content(note).body)
    ]
