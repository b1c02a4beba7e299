"""A note's anchors, the doubts about it and its hits, and the notes that rest on it."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING
from zlib import crc32

from pensieve.bank.meanings import INFORMS, MEANINGS, REPLACED, Worded
from pensieve.bank.note import FACT_TYPES, Note, Passage
from pensieve.search.anchor import Anchor, Doubt, certain, distinct, doubts_of
from pensieve.search.manifest import is_recent, version_of
from pensieve.search.view import View

if TYPE_CHECKING:
    from pensieve.search.ranking.hit import Hit


class Unreplaced(Anchor):
    """That no note names this one in its `replaces` and, if it is a fact, that it is not all past."""

    kind = "note"
    note: Note

    def doubts(self, view: View) -> Iterator[Doubt]:
        for successor in view.successors(self.note.id):
            yield Doubt(self, REPLACED, successor.id)
        if self.note.type in FACT_TYPES:
            from pensieve.deps import ended  # A bank with no facts need not load their fold.

            yield from ended.as_a_whole(view, self.note)


def anchors(view: View, note: Note) -> Iterator[Anchor]:
    """Yield all that a note's own words rest on."""
    if view.content(note).code_refs:
        from pensieve.deps import citations  # A hook whose notes cite no code need not load it.

        yield from citations.anchors(view, note)


def anchored(view: View, *, with_versions: bool = False) -> list[Note]:
    """Return the notes for which `anchors` may yield something, in order of id.

    `with_versions` asks only for those that have recorded a version of what they rest on.
    """
    return view.pinning() if with_versions else view.citing_code()


def doubts(view: View, note: Note, passage: Passage | None = None) -> list[Doubt]:
    """Return the doubts about a note, line by line, or those that bear on one passage, each once."""
    found = [doubt for doubt in _raised(view, note) if doubt.meaning.effect != INFORMS]
    if passage is None:
        return found
    return [doubt for doubt in distinct(found) if doubt.anchor.bears_on(view, passage)]


def doubts_left(view: View, note: Note, text: str) -> list[Doubt]:
    """Return the certain doubts that a note would have with this text, each once."""
    from pensieve.formats.parse import parse

    draft = view.with_draft(note, text, parse(note.path, text).content)
    return distinct(certain(doubts(draft, note)))


def doubts_at(view: View, note: Note, words: str, line: int = 0) -> list[Doubt]:
    """Return the doubts of the passages that contain `words`, or else of the one at `line`."""
    if not doubts(view, note):
        return []
    passages, holding = view.content(note).passages, view.content(note).passages_with(words)
    starts = max((passage.line for passage in passages if passage.line <= line), default=0)
    at_the_line = [passage for passage in holding or passages if passage.line == starts]
    meant = at_the_line or holding or passages
    return distinct(doubt for passage in meant for doubt in doubts(view, note, passage))


def is_in_doubt(hit: "Hit") -> bool:
    """Whether a doubt keeps a hit from being an answer."""
    return bool(certain(_bearing_on(hit)))


def with_doubts(hit: "Hit", *, only_certain: bool = False) -> "Hit":
    """Return the hit with its doubts, which also show in its label."""
    found = _bearing_on(hit)
    return hit._replace(doubts=tuple(certain(found) if only_certain else found))


def notices(view: View, note: Note) -> list[Doubt]:
    """Return what has changed under a note and does not put it in doubt, such as a renamed file."""
    return distinct(doubt for doubt in _raised(view, note) if doubt.meaning.effect == INFORMS)


def in_doubt(view: View, notes: Iterable[Note]) -> dict[Note, list[str]]:
    """Return the notes that have a certain doubt, each with the `was` of all such doubts, worded.

    This is for many notes at once. It is cached in `.state/` until a note or its code changes.
    """
    found: dict[Note, list[str]] = {}
    new = {}
    prefix = f"in doubt {view.scope} {'code_drift' in view.bank.config.check_ignore}"
    known = view.memo.results
    for note in notes:
        key = f"{prefix} {note.row}"
        files, stamp, *raised = known.get(key, ["", ""])
        if not stamp or stamp != _stamp(view, files.splitlines()):
            sure = certain(_of_its_anchors(view, note))
            raised = [f"{one.anchor.kind}\n{one.state}\n{one.was}" for one in sure]
            each = [anchor.files(view) for anchor in anchors(view, note)]
            paths = sorted(set().union(*each))
            if all(each) and (stamp := _stamp(view, paths)):
                new[key] = ["\n".join(paths), stamp, *raised]
        if raised and _is_in_force(view, note):  # Not cached, since a verdict changes no note.
            parts = (line.split("\n") for line in raised)
            found[note] = [
                Worded.of(was, MEANINGS[kind, state].wording) for kind, state, was in parts
            ]
    if new:
        view.memo.add(new)
    return found


def dependents(view: View, ids: Collection[str]) -> list[Note]:
    """Return the derived notes that rest on any of these, at any remove. Some may be withheld."""
    found: dict[Note, None] = {}
    while new := [note for note in view.drawing_on(ids) if note not in found]:
        found.update(dict.fromkeys(new))
        ids = [note.id for note in new]
    return list(found)


def _bearing_on(hit: "Hit") -> list[Doubt]:
    """Return the doubts that bear on a hit's words, each once."""
    if hit.is_of_a_passage:
        return doubts(hit.view, hit.note, hit.passage)
    note = hit.view.get(hit.note.id)  # A claim may cite a source file, which is no note.
    return doubts_at(hit.view, note, hit.text, hit.line) if note else []


def _raised(view: View, note: Note) -> list[Doubt]:
    """Return all that a note's anchors raise, unless it was replaced and so speaks of the past."""
    found = _of_its_anchors(view, note)
    return found if found and _is_in_force(view, note) else []


def _is_in_force(view: View, note: Note) -> bool:
    return view.moment.once(("in force", view, note.row), lambda: Unreplaced(note).holds(view))


def _of_its_anchors(view: View, note: Note) -> list[Doubt]:
    return view.moment.once(("doubts", note.row), lambda: doubts_of(view, anchors(view, note)))


def _stamp(view: View, paths: list[str]) -> str:
    """Return a text that changes when one of the files does, or "" if that cannot be promised."""
    try:
        stats = [os.stat(os.path.join(view.bank.project, path)) for path in paths]
    except (OSError, ValueError):  # A missing file's pins may have followed it to another.
        return ""
    if any(is_recent(version_of(stat)[0], view.moment.started) for stat in stats):
        return ""
    versions = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    return f"{crc32(repr(versions).encode()):x}"
