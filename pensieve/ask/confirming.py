"""`ask --right`: a reader says which passage answers a question."""

import os
from collections.abc import Iterator
from pathlib import Path

from pensieve import deps
from pensieve.ask import learning
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import EVIDENCE_TYPES, Note, Passage, id_of
from pensieve.errors import InputError
from pensieve.routes import wrong
from pensieve.routes.table import Route
from pensieve.search.view import View
from pensieve.select.ranker import Ranker
from pensieve.text.question import Question
from pensieve.text.sentences import squash


def confirm(view: View, question: Question, place: str) -> None:
    """Learn a confirmed route to the passage at `place`, which is `PATH:LINE`."""
    note, position = sound_passage(view, question, place)
    route = _route_to(view, question, note, position)
    with view.bank.writing():
        wrong.drop(
            view.bank, lambda mark: (note.row, position) in wrong.places(view, question, [mark])
        )
        if not learning.put_route(view, question, route):
            raise InputError("Nothing was learned: a route to that passage could not be served.")


def sound_passage(view: View, question: Question, place: str) -> tuple[Note, int]:
    """Return the note and position of the passage at `place`. Raises if it may not be confirmed."""
    note, position = _passage_at(view, question, place)
    passage = view.content(note).passages[position]
    if doubts := deps.certain(deps.doubts(view, note, passage)):
        raise InputError(
            f"Nothing was learned: that passage {doubts[0].message}. "
            f"Settle it first, with `{view.command('review')}`."
        )
    if reason := learning.obstacle(question, confirmed=True):
        raise InputError(f"Nothing was learned: {reason}")
    return note, position


def _route_to(view: View, question: Question, note: Note, position: int) -> Route:
    try:
        return learning.route_to(view, question, note, position, confirmed=True)
    except learning.NotLearned as error:
        raise InputError(f"Nothing was learned: {error}") from None


def _passage_at(view: View, question: Question, place: str) -> tuple[Note, int]:
    path, _, number = place.strip().strip("`").rpartition(":")
    if not path or not number.isdecimal():
        raise InputError(f"--right takes PATH:LINE, as a briefing prints it; got {place[:200]!r}.")
    note, line = note_at(view, path), int(number)
    if note is None:
        where = " in this scope" if view.scope.filters else ""
        raise InputError(
            f"{path} is not an entry, a fact or an included doc{where}. If the answer is in the "
            "code, write it down with `pensieve note add`."
        )
    lines = view.bank.read(note.path).text.rstrip("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise InputError(f"{path} has no line {line}: it ends at line {len(lines)}.")
    passages = view.content(note).passages
    start = _start_of(passages, line, lines[line - 1])
    # A long paragraph is several passages with one line. The question says which is meant.
    places = [(note.row, at) for at, passage in enumerate(passages) if passage.line == start]
    return note, Ranker(view, question, by_meaning=False).judge(places)[0].position


def _start_of(passages: tuple[Passage, ...], line: int, text: str) -> int:
    """The first line of the passage that a line is in, or that it is the heading of."""
    before = [passage for passage in passages if passage.line <= line]
    after = next((passage for passage in passages if passage.line > line), None)
    if after is None:
        return before[-1].line
    name = squash(text.strip("# "))
    is_its_heading = name in map(squash, after.headings) and not (
        before and before[-1].line == line
    )
    return after.line if is_its_heading or not before else before[-1].line


def note_at(view: View, path: str) -> Note | None:
    """Return the note at a path from the working folder, the project or the bank, or with that id."""
    for note in filter(None, map(view.get, [*_ids_at(view.bank, path), id_of(path)])):
        if note.type in EVIDENCE_TYPES and not note.retired:
            return note
    return None


def _ids_at(bank: Bank, path: str) -> Iterator[str]:
    for start in (Path.cwd(), bank.project):
        full = Path(os.path.realpath((start / path).parent), Path(path).name)
        if full.is_relative_to(bank.root):
            yield id_of(full.relative_to(bank.root).as_posix())
        if full.is_relative_to(bank.project):
            yield id_of(INCLUDED + full.relative_to(bank.project).as_posix())
