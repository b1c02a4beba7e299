"""The topics of a large bank: the sections, tags and folders that its lines fall under."""

import posixpath
from collections.abc import Sequence

from pensieve.bank.folder import INCLUDED
from pensieve.contents.lines import DOCS, Line


def by_topic(lines: Sequence[Line]) -> dict[str, list[Line]]:
    """Map each topic to its lines. A line has several, and nothing is guessed from its words."""
    views = dict.fromkeys(line.view for line in lines)
    pinned = {view: view.pinned_files() for view in views}
    found: dict[str, list[Line]] = {}
    for line in lines:
        note = line.note
        if line.section == DOCS:
            files = [note.path.removeprefix(INCLUDED)]
        else:
            files = pinned[line.view].get(note.row, [])
        names = (line.section, line.view.bank.name, *(note.tags or ()), *map(_folder, files))
        for name in filter(None, dict.fromkeys(names)):
            found.setdefault(name, []).append(line)
    return found


def named(topics: dict[str, list[Line]], name: str) -> list[Line]:
    """Return the lines of a topic, which may be typed in any case, and a folder without its slash."""
    for spelling in (name, f"{name}/"):
        for topic, lines in topics.items():
            if topic.casefold() == spelling.casefold():
                return lines
    return []


def _folder(path: str) -> str:
    folder = posixpath.dirname(path)
    return folder and f"{folder}/"
