"""The source paths that people write: as an argument, or as patterns in a note's `paths:`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from pensieve.bank.folder import Bank
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.errors import InputError
from pensieve.search.view import View


def project_path(bank: Bank, path: str) -> str:
    """Convert a path typed from the working folder or the project's root to one from that root."""
    if not path.strip() or not path.isprintable():
        raise InputError("Name a source file, such as src/app.py.")
    full = Path(os.path.realpath(path))
    if full.is_relative_to(bank.project) and (full.exists() or not (bank.project / path).exists()):
        return full.relative_to(bank.project).as_posix()
    if os.path.isabs(path):
        raise InputError(f"{path} is outside the project, {bank.project}.")
    return PurePosixPath(path.replace("\\", "/")).as_posix()


def notes_for(view: View, path: str) -> list[Note]:
    """Return the entries in scope whose `paths:` match `path`, given from the project's root."""
    entries = (note for note in view.with_key("paths") if note.type in ENTRY_TYPES)
    return [note for note in entries if covers(view.content(note).meta.get("paths"), path)]


def covers(declared: object, path: str) -> bool:
    """Whether the `declared` patterns match `path`, with folders and `!` as in `.gitignore`."""
    parts = path.split("/")
    places = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
    is_covered = False
    for pattern in _patterns(declared):
        if any(_matches(pattern.removeprefix("!"), place) for place in places):
            is_covered = not pattern.startswith("!")
    return is_covered


def _patterns(declared: object) -> Iterator[str]:
    for item in declared if isinstance(declared, list) else [declared]:
        if isinstance(item, str):
            for pattern in re.findall(r"(?:\{[^{}]*\}|[^,])+", item):
                yield pattern.strip().replace("\\", "/")


def _matches(pattern: str, place: str) -> bool:
    pattern = pattern.rstrip("/")
    if "/" not in pattern:  # A bare name matches in any folder.
        place = place.rpartition("/")[2]
    pattern = pattern.removeprefix("./").removeprefix("/")
    from pensieve.search import globs  # Most banks declare no paths, and need not load it.

    return globs.matches(pattern, place)
