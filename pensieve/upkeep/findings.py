"""What `check` and `doctor` report."""

from pensieve.bank.note import Note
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


def finding(
    view: View, kind: str, note: Note, line: int, message: str, severity: str = ERROR
) -> Finding:
    """A finding on a line of a note."""
    return Finding(kind, note.id, view.bank.project_path(note.path), line, severity, message)
