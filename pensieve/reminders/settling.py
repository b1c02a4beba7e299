"""At the end of a turn: asking the agent to settle the notes that its own changes made stale.

Notes that were stale before are not its to settle, so the hooks log those as the conversation
starts, and before each file's first edit.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pensieve.bank import templates
from pensieve.bank.note import Note
from pensieve.code import verdicts
from pensieve.code.pin_check import UNCHECKED
from pensieve.code.verdicts import Doubt
from pensieve.errors import InputError
from pensieve.notes import transcript
from pensieve.notes.transcript import Call
from pensieve.record import Record
from pensieve.reminders.conversation import Conversation
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_BYTES_READ = 16 * 1024 * 1024  # From the end, so that a long conversation keeps the deadline.
_LISTED, _QUOTED_CHARS = 8, 300
_START = ""


class _Stale(Record):
    note: Note
    doubt: Doubt
    file: str
    key: str


def record_start(view: View, conversation: Conversation) -> None:
    if _START not in conversation.stale_records():
        conversation.record_stale([one.key for one in _stale(view)])


def record_edit(view: View, conversation: Conversation, file: str) -> None:
    if view.pinning(file) and file not in conversation.stale_records():
        conversation.record_stale([one.key for one in _stale(view, file)], edited=file)


def request(view: View, conversation: Conversation, transcript_path: Path) -> str:
    """Return a request to settle the notes that the agent made stale, or "". None is repeated."""
    records = conversation.stale_records()
    stale = [
        one
        for one in _stale(view)
        if one.key not in records.get(_START, records.get(one.file, ()))
        and not (one.doubt.now and one.doubt.now.state == UNCHECKED)
    ]
    calls = _calls(transcript_path) if stale else []
    own = [
        one
        for one in stale
        if one.file in records or _may_have_changed(view, one.file, calls, records)
    ]
    new = conversation.claim_settling([one.key for one in own])
    own = [one for one in own if one.key in new]
    if not own:
        return ""
    lines = [_line(view, one) for one in own[:_LISTED]]
    if own[_LISTED:]:
        lines.append(f"- and {len(own) - _LISTED} more")
    notes = count(len({one.note for one in own}), "note")
    return templates.render("claude/settle.txt", notes=notes, listing="\n".join(lines)).strip()


def _stale(view: View, file: str | None = None) -> Iterator[_Stale]:
    for note in view.pinning(file):
        for doubt in verdicts.distinct(verdicts.of_note(view, note)):
            if pin := doubt.pin:
                yield _Stale(note, doubt, pin.file, f"{note.id} {pin.digest}")


def _calls(path: Path) -> list[Call]:
    try:
        steps = transcript.read(path, last_bytes=_BYTES_READ)
    except InputError:
        return []
    return [step for step in steps if isinstance(step, Call)]


def _may_have_changed(
    view: View, file: str, calls: Sequence[Call], records: dict[str, list[str]]
) -> bool:
    """Whether a call could have changed a file that the edit hook did not see changed.

    Any shell command could, but that counts only if the note is known to have been sound before.
    """
    full = str(view.bank.project / file)
    for call in calls:
        written = call.arguments.get("file_path") if call.tool != "Read" else None
        if written and os.path.realpath(str(written)) == full:
            return True
        if call.command and _START in records:
            return True
    return False


def _line(view: View, one: _Stale) -> str:
    statements = verdicts.citing(view, one.note).at_stake(one.doubt.ref.citation)
    said = shorten(" ".join(statement.text for statement in statements), _QUOTED_CHARS)
    return f"- `{one.note.id}` {one.doubt.message}. It says: “{said}”"
