"""The evidence for one doubt: what the note says, beside what became of the code."""

from pensieve.bank.note import Note
from pensieve.code import diffs, verdicts
from pensieve.code.verdicts import Doubt
from pensieve.record import Record
from pensieve.search.view import View


class Evidence(Record):
    text: str  # What a note says, or why a model is stale.
    path: str  # Of the note or model, from the project's root.
    line: int = 1
    citation: str = ""
    why: str = ""  # What became of the cited code.
    diff: str = ""
    code: str = ""  # The present code, where git does not have the old text.


def of_doubt(view: View, note: Note, doubt: Doubt) -> Evidence:
    statements = verdicts.citing(view, note).at_stake(doubt.ref.citation)
    text = "\n\n".join(dict.fromkeys(statement.text for statement in statements))
    change = diffs.change(view, note, doubt, diffs.LONG)
    path = view.bank.project_path(note.path)
    return Evidence(
        text or note.lead, path, doubt.ref.line, doubt.ref.citation, doubt.message, **vars(change)
    )
