"""Writing the page to a file, but never over one that is not an earlier page."""

import os
from pathlib import Path

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.gate import is_inside
from pensieve.bank.note import is_note_file
from pensieve.errors import InputError

_MARK = b"<!-- pensieve:page -->\n"


def destination(bank: Bank, output: str | None) -> Path:
    """Return where to write the page. Raises InputError if that would replace another file."""
    if not output:
        return bank.state("view.html")
    path = Path(output).absolute()
    named = Path(os.path.normpath(path))
    if named.is_relative_to(bank.project):
        bank.gate.check(named)
    if is_note_file(path.name) and is_inside(path, bank.root):
        raise InputError(f"{output} is a place for a note. Give a name that ends in .html.")
    if path.exists() and not _is_replaceable(path):
        raise InputError(
            f"{output} exists and is not a page of Pensieve's, so it was left alone. "
            "Give another name, or delete it first."
        )
    return path


def write(path: Path, html: str) -> None:
    files.write(path, html.encode("utf-8", "replace") + _MARK, durable=False)


def _is_replaceable(path: Path) -> bool:
    """Whether the path is an empty file, or a page that Pensieve wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - len(_MARK), 0))
        return stream.read() in (b"", _MARK)
