"""Which of many notes are in doubt. It is cached in `.state/` until a note or its code changes."""

import os
from collections.abc import Iterable
from zlib import crc32

from pensieve import deps
from pensieve.bank.note import Note
from pensieve.deps.notes import anchors
from pensieve.search import memo
from pensieve.search.view import View

# A second write within a tick of the clock leaves no trace. A slow clock gives whole seconds.
_SECOND, _TICK, _SLOW_TICK = 1_000_000_000, 20_000_000, 2_100_000_000  # In nanoseconds.


def in_doubt(view: View, notes: Iterable[Note]) -> dict[Note, list[str]]:
    """Return the notes that have a certain doubt, each with the `was` of all such doubts."""
    found, new = {}, {}
    prefix = f"doubts {view.scope} {'code_drift' in view.bank.config.check_ignore}"
    known = memo.results(view)
    for note in notes:
        key = f"{prefix} {note.row}"
        files, stamp, *versions = known.get(key, ["", ""])
        if not stamp or stamp != _stamp(view, files.splitlines()):
            versions = [doubt.was for doubt in deps.certain(deps.doubts(view, note))]
            each = [anchor.files(view) for anchor in anchors(view, note)]
            paths = sorted(set().union(*each))
            if all(each) and (stamp := _stamp(view, paths)):
                new[key] = ["\n".join(paths), stamp, *versions]
        if versions:
            found[note] = versions
    if new:
        memo.add(view, new)
    return found


def _stamp(view: View, paths: list[str]) -> str:
    """Return a text that changes when one of the files does, or "" if that cannot be promised."""
    try:
        stats = [os.stat(os.path.join(view.bank.project, path)) for path in paths]
    except (OSError, ValueError):  # A missing file's pins may have followed it to another.
        return ""
    for changed in (max(stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats):
        if changed > view.moment.started - (_TICK if changed % _SECOND else _SLOW_TICK):
            return ""
    versions = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    return f"{crc32(repr(versions).encode()):x}"
