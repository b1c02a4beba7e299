"""A note in short form: its whole text, each path once, and the verdict on its code."""

import re
from collections.abc import Sequence

from pensieve import deps
from pensieve.answer.contents import names
from pensieve.bank.note import FACTS_AND_OBSERVATIONS, MODEL, WAIVER, Note
from pensieve.errors import InputError
from pensieve.formats import roles
from pensieve.models.model import body_of
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import citations

UNCHANGED, CHANGED = "unchanged", "changed"
_FOOTNOTES = r"(?m)^\[\^\d+\]: .*\n?|\[\^\d+\]"


class ShortNote(Record):
    id: str
    type: str
    title: str
    body: str
    code: str | None  # unchanged or changed. None if it is pinned to no code.
    drift: list[str]  # How the code that it cites has changed, if it has.
    text: str  # All of the above as markdown, with the diffs.
    layer: str | None  # The bank that it is from, unless that is the project's.


def read(
    views: Sequence[View], wanted: Sequence[str], *, all_or_none: bool
) -> tuple[list[ShortNote], str]:
    """Return the notes with these ids or titles in short form, and what is wrong with other names.

    Raises InputError instead if no name is good or, with `all_or_none`, if any is bad.
    """
    lines, fault = names.resolve(views, wanted)
    if fault and (all_or_none or not lines):
        raise InputError(fault)
    return [_short_note(line.view, line.note) for line in lines], fault


def _short_note(view: View, note: Note) -> ShortNote:
    doubts = deps.distinct(deps.doubts(view, note))
    code = UNCHANGED if view.content(note).pins_in_use() else None
    if deps.certain(doubts):
        code = CHANGED
    if note.type == MODEL:
        body, warnings, remarks = _of_model(view, note)
    else:
        body = body_of(view, note)
        warnings, remarks = _changes(view, note, doubts), _remarks(view, note, code)
    body, *warnings = citations.shorten([_bare(body, note.title), *warnings])
    shown_id = view.bank.shown_id(note.id)
    heading = "" if note.type in FACTS_AND_OBSERVATIONS else f"# {note.title}"
    closing = " ".join([*remarks, f"Id: {shown_id}"])
    text = "\n\n".join(filter(None, [heading, body, *warnings, closing]))
    drift = deps.messages(doubts)
    return ShortNote(shown_id, note.type, note.title, body, code, drift, text, view.bank.name)


def _bare(body: str, title: str) -> str:
    """Return a body without waivers, or the title and the heading "Summary" that may open it."""
    body = body.replace(WAIVER, "").strip()
    while heading := re.match(r"#+ (.*)\s*", body):
        if heading[1].strip() != title and roles.of_heading(heading[1]) != roles.LEAD:
            break
        body = body[heading.end() :]
    return body


def _changes(view: View, note: Note, doubts: Sequence[deps.Doubt]) -> list[str]:
    """Return a paragraph for each citation whose code has changed, with the diff."""
    if not doubts:
        return []
    from pensieve.deps import actions, shown

    if not view.bank.is_read_only:
        shown.record(view.bank, note, doubts)
    found = []
    for doubt in doubts:
        change = doubt.anchor.change(view, deps.LONG)
        text = f"**{doubt.wording.label}:** this note {doubt.message}.\n{change.markdown}"
        found.append(text.strip())
    review = actions.REVIEW.command(view)
    return [*found, f"What rests on that may be false. `{review}` settles it."]


def _remarks(view: View, note: Note, code: str | None) -> list[str]:
    """Return what a reader should know of a note's standing, as short sentences."""
    found = []
    if note.retired or note.label:
        found.append("Retired." if note.retired else f"{note.label}.")
    if note.date and note.type in ("decision", *FACTS_AND_OBSERVATIONS):
        found.append(f"Dated {note.date}.")
    if note.type in FACTS_AND_OBSERVATIONS:
        found.append("A later fact may have ended it, which `ask` would show.")
    if code == UNCHANGED:
        content = view.content(note)
        pinned = {pin.citation for pin in content.pins}
        unpinned = {ref.symbol for ref in content.code_refs if ref.citation not in pinned} - {""}
        if unpinned:
            found.append(f"Pinned code unchanged. Not watched: {', '.join(sorted(unpinned))}.")
        else:
            found.append("Code unchanged.")
    return found


def _of_model(view: View, note: Note) -> tuple[str, list[str], list[str]]:
    """Return a model's text without its footnotes, any warnings, and its state and sources."""
    from pensieve.models import model as models
    from pensieve.models import serving, states

    model = serving.info(view, models.load(view, note))
    state = states.describe(model.state, model.reasons)
    warnings = [model.draft] if model.draft else []
    remarks = []
    if model.state == states.FRESH:
        remarks.append(f"{state}.")
    else:
        warnings.append(f"**{state}.**")
    if sources := dict.fromkeys(view.bank.shown_id(quote.id) for quote in model.sources):
        remarks.append(f"Sources: {', '.join(sources)}.")
    return re.sub(_FOOTNOTES, "", model.content), warnings, remarks
