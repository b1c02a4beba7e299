"""`ask --right` and `ask --wrong`: what a reader says of an answer."""

import os
from collections.abc import Iterator
from pathlib import Path

from pensieve import deps
from pensieve.answer.ask import learning, standing, system1
from pensieve.answer.ask.answer import Briefing, Inquiry
from pensieve.answer.routes import edit, wrong
from pensieve.answer.routes.table import Route
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import EVIDENCE_TYPES, Note, Passage, id_of
from pensieve.deps import remedies
from pensieve.deps.notes import with_doubts
from pensieve.deps.passages import fingerprint, fingerprint_of_model
from pensieve.errors import InputError
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.question import Question
from pensieve.text.secrets import refuse_secret
from pensieve.text.sentences import squash


def mark_on(question: Question, found: Briefing) -> wrong.Mark:
    """Return the mark that says that an answer is wrong. Raises InputError if it has no source."""
    refuse_secret(question.text)
    view, first = found.view, found.first
    if first is None:
        raise InputError(
            "The bank gives no answer to that question, so there is none to mark wrong."
        )
    if found.via == "model":
        note = view.require(found.sources[0])
        marked = fingerprint_of_model(view, note)
    else:
        note, marked = first.note, fingerprint(first.whole().passage)
    return wrong.Mark(one_line(question.text), note.id, marked, view.scope.label())


def take_back(inquiry: Inquiry, found: Briefing) -> None:
    """Record that an answer was wrong, and drop the learned row that gave it."""
    view, mark = inquiry.view, mark_on(inquiry.question, found)
    is_private = bool(Audience.of_bank_file(view, wrong.FILE).refusal([view.require(mark.entry)]))
    routed = system1.lookup(inquiry) if found.via == "route" else None

    def gave_it(row: Route) -> bool:
        # A row from another scope stays for its own readers. The mark keeps it from this one.
        if routed is None or not row.holds_questions or row.scope != mark.scope:
            return False
        return row.keywords == routed.route.keywords and view.find(row.entry) == routed.hit.note

    with view.bank.writing():
        wrong.add(view.bank, mark, is_private=is_private)
        if routed:
            edit.drop(view.bank, gave_it)


def confirm(view: View, question: Question, place: str) -> None:
    """Learn a confirmed route to the passage at `place`, which is `PATH:LINE`."""
    hit = sound_passage(view, question, place)
    try:
        route = learning.route_to(hit, question, confirmed=True)
    except learning.NotLearned as error:
        raise InputError(f"Nothing was learned: {error}") from None
    with view.bank.writing():
        wrong.drop(view.bank, lambda mark: hit.place in wrong.places(view, question, [mark]))
        if not learning.put_route(view, question, route):
            raise InputError("Nothing was learned: a route to that passage could not be served.")


def sound_passage(view: View, question: Question, place: str) -> Hit:
    """Return the passage at `place`. Raises InputError if it may not be confirmed."""
    hit = _passage_at(view, question, place)
    if doubts := deps.certain(with_doubts(hit).doubts):
        raise InputError(
            f"Nothing was learned: that passage {doubts[0].message}. "
            f"Settle it first, with `{remedies.command(view, doubts[0])}`."
        )
    for doubt in standing.Vouched(hit.note, hit.passage).doubts(view):
        why = doubt.beneath or doubt
        cause = why.wording.cause.format(owner="that passage")
        step = "" if why.outdates else f" Settle it first, with `{remedies.command(view, why)}`."
        raise InputError(f"Nothing was learned: {cause}.{step}")
    if reason := system1.obstacle(question, confirmed=True):
        raise InputError(f"Nothing was learned: {reason}")
    return hit


def _passage_at(view: View, question: Question, place: str) -> Hit:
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
    lines = view.text(note).rstrip("\n").split("\n")
    if not 1 <= line <= len(lines):
        raise InputError(f"{path} has no line {line}: it ends at line {len(lines)}.")
    passages = view.content(note).passages
    start = _start_of(passages, line, lines[line - 1])
    # A long paragraph is several passages with one line. The question says which is meant.
    places = [(note.row, at) for at, passage in enumerate(passages) if passage.line == start]
    return Ranker(view, question, by_meaning=False).judge(places)[0]


def _start_of(passages: tuple[Passage, ...], line: int, text: str) -> int:
    """Return the first line of the passage that a line is in, or that it is the heading of."""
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
    for note in view.each([*_ids_at(view.bank, path), id_of(path)]):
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
