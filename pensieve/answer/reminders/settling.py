"""At the end of a turn: asking the agent to settle the notes that its own changes made stale.

The hooks log which pins are stale as a conversation starts, and compare them at each stop. So it
does not matter which tool changed the code.
"""

from collections.abc import Iterator

from pensieve import deps
from pensieve.answer.reminders.conversation import Conversation
from pensieve.bank import templates
from pensieve.bank.meanings import DAMAGED, UNCHECKED
from pensieve.bank.note import Note
from pensieve.deps import Doubt
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten

_LISTED, _QUOTED_CHARS = 8, 300


class _Stale(Record):
    note: Note
    doubt: Doubt
    key: str


def record_start(view: View, conversation: Conversation, changed: str | None = None) -> None:
    """Log which pins are stale, but for those in a file that the agent has `changed`."""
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
        if one.key not in before and one.doubt.state not in (DAMAGED, UNCHECKED)
    ]
    new = conversation.claim_settling([f"{root} {one.key}" for one in own])
    own = [one for one in own if f"{root} {one.key}" in new]
    if not own:
        return ""
    from pensieve.deps import remedies  # Most turns leave nothing to settle.

    lines = [_line(view, one) for one in own[:_LISTED]]
    if own[_LISTED:]:
        lines.append(f"- and {len(own) - _LISTED} more")
    if is_elsewhere:
        lines.append(f"Run the commands below in {view.bank.project}.")
    notes = count(len({one.note for one in own}), "note")
    listing = "\n".join(lines)
    advice = remedies.of_some_notes(view, [one.doubt for one in own])
    return templates.render(
        "claude/settle.txt", notes=notes, listing=listing, advice=advice
    ).strip()


def _in_doubt(view: View) -> dict[Note, list[str]]:
    return deps.in_doubt(view, deps.anchored(view, with_versions=True))


def _stale_keys(view: View) -> set[str]:
    stale = _in_doubt(view).items()
    return {f"{note.id} {was}" for note, versions in stale for was in versions if was}


def _stale(view: View, file: str | None = None) -> Iterator[_Stale]:
    """Yield the stale pins in one file, or in all."""
    for note in _in_doubt(view):
        for doubt in deps.distinct(deps.certain(deps.doubts(view, note))):
            if doubt.was and (file is None or file in doubt.anchor.files(view)):
                yield _Stale(note, doubt, f"{note.id} {doubt.was}")


def _line(view: View, one: _Stale) -> str:
    from pensieve.code.citing import Citing  # Most turns leave nothing to settle.

    statements = Citing.of(view, one.note).at_stake(one.doubt.target)
    said = shorten(
        " ".join(statement.text for statement in statements) or one.note.lead, _QUOTED_CHARS
    )
    return f"- `{one.note.id}` {one.doubt.message}. It says: “{said}”"
