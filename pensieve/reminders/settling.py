"""At the end of a turn: asking the agent to settle the notes that its own changes made stale.

The hooks log which pins are stale as a conversation starts, and compare them at each stop. So it
does not matter which tool changed the code.
"""

import os
from collections.abc import Iterator
from zlib import crc32

from pensieve.bank import templates
from pensieve.bank.note import Note
from pensieve.code import verdicts
from pensieve.code.pin_check import UNCHECKED
from pensieve.code.verdicts import Doubt
from pensieve.record import Record
from pensieve.reminders.conversation import Conversation
from pensieve.search import memo
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_LISTED, _QUOTED_CHARS = 8, 300


class _Stale(Record):
    note: Note
    doubt: Doubt
    key: str


def record_start(view: View, conversation: Conversation, changed: str | None = None) -> None:
    """Log once which pins are stale, but for those in a file that the agent has `changed`."""
    if str(view.bank.root) not in conversation.stale_at_start():
        own = {one.key for one in _stale(view, changed)} if changed else set()
        conversation.record_start(view.bank.root, sorted(_stale_keys(view) - own))


def request(view: View, conversation: Conversation, *, is_elsewhere: bool) -> str:
    """Return a request to settle the notes that went stale since the start, or "". None is repeated.

    `is_elsewhere` says that a command in the agent's working folder would not find this bank.
    """
    root = str(view.bank.root)
    before = set(conversation.stale_at_start()[root])
    if _stale_keys(view) <= before:
        return ""
    own = [
        one
        for one in _stale(view)
        if one.key not in before and not (one.doubt.now and one.doubt.now.state == UNCHECKED)
    ]
    new = conversation.claim_settling([f"{root} {one.key}" for one in own])
    own = [one for one in own if f"{root} {one.key}" in new]
    if not own:
        return ""
    lines = [_line(view, one) for one in own[:_LISTED]]
    if own[_LISTED:]:
        lines.append(f"- and {len(own) - _LISTED} more")
    if is_elsewhere:
        lines.append(f"Run the commands below in {view.bank.project}.")
    notes = count(len({one.note for one in own}), "note")
    return templates.render("claude/settle.txt", notes=notes, listing="\n".join(lines)).strip()


def _stale_keys(view: View) -> set[str]:
    """Return the keys of the stale pins. They are remembered until a note or pinned file changes."""

    def work_out() -> list[str]:
        return [one.key for one in _stale(view)]

    pinned = sorted({file for files in view.pinned_files().values() for file in files})
    try:
        stats = [os.stat(os.path.join(view.bank.project, file)) for file in pinned]
    except (OSError, ValueError):  # A missing file's pins may have followed it to another.
        return set(work_out())
    versions = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    checksum = crc32(repr((str(view.scope), pinned, versions)).encode())
    return set(memo.remembered(view, f"stale pins {checksum}", work_out))


def _stale(view: View, file: str | None = None) -> Iterator[_Stale]:
    """Yield the stale pins in one file, or in all."""
    for note in view.pinning(file):
        for doubt in verdicts.distinct(verdicts.of_note(view, note)):
            if (pin := doubt.pin) and file in (None, pin.file):
                yield _Stale(note, doubt, f"{note.id} {pin.digest}")


def _line(view: View, one: _Stale) -> str:
    statements = verdicts.citing(view, one.note).at_stake(one.doubt.ref.citation)
    said = shorten(" ".join(statement.text for statement in statements), _QUOTED_CHARS)
    return f"- `{one.note.id}` {one.doubt.message}. It says: “{said}”"
