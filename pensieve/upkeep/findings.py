"""What `check` and `doctor` report."""

from pensieve.bank.note import Note, id_of, is_note_file
from pensieve.deps import Doubt, remedies
from pensieve.record import Record
from pensieve.search.view import View

ERROR, WARNING, INFO = "error", "warning", "info"


class Finding(Record):
    kind: str
    id: str
    path: str  # From the project's root.
    line: int
    severity: str
    message: str
    code_path: str = ""  # For a stale note, the changed code's file and line.
    code_line: int = 0


def finding(
    view: View, kind: str, note: Note, line: int, message: str, severity: str = ERROR
) -> Finding:
    """Return a finding on a line of a note."""
    return Finding(kind, note.id, view.bank.project_path(note.path), line, severity, message)


def on_file(
    view: View, kind: str, name: str, message: str, severity: str = ERROR, line: int = 1
) -> Finding:
    """Return a finding on one of the bank's files, or with no `name` on the bank itself."""
    note_id = id_of(name) if is_note_file(name) else ""
    return Finding(kind, note_id, view.bank.project_path(name), max(line, 1), severity, message)


def of_doubt(view: View, note: Note, doubt: Doubt, remark: str = "") -> Finding:
    """Return a doubt about a note as a finding, with the step that settles it."""
    message = " ".join(filter(None, [f"{doubt.message}.", remedies.step(view, doubt), remark]))
    severity = ERROR if doubt.fails else INFO
    return finding(view, doubt.meaning.name, note, doubt.line, message, severity)
