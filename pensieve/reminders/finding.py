"""What the bank has to say unasked: on a prompt, before an edit, and after a failure.

Silence is the usual answer. Nothing here uses an LLM or embeddings, or writes a tracked file.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pensieve.ask import briefing, drift, pipeline
from pensieve.ask.answer import Briefing, Line
from pensieve.bank.note import Note, Passage
from pensieve.code import verdicts
from pensieve.record import Record
from pensieve.reminders import prompts
from pensieve.routes import wrong
from pensieve.search.view import View
from pensieve.select.ranker import Ranker
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.code.concerns import Concern


class Reminder(Record):
    """One passage of a note."""

    kind: str  # answer, maxim, decision, pitfall, next, pinned, error or fix
    text: str
    id: str
    title: str
    path: str  # From the project's root.
    line: int
    label: str | None = None  # Such as "Symptom" or "Alternative considered".
    drift: Sequence[str] = ()  # How the code that it rests on has changed, if it has.


def before_edit(view: View, path: str, replaced: Sequence[str]) -> list[Reminder]:
    from pensieve.reminders import pinned

    found = [_quoting(view, "pinned", *one) for one in pinned.describing(view, path, replaced)]
    rules = _of_file(view, path, exact=True)
    return _without_repeats([*rules, *found])


def on_failure(view: View, output: str) -> list[Reminder]:
    return _of_errors(view, output, has_failed=True)


def on_prompt(view: View, prompt: str) -> list[Reminder]:
    requests = list(map(view.question, prompts.requests(prompt)))
    found = _routed(view, requests)
    if not found or prompts.own_words(prompt) != prompt:
        found += _of_errors(view, prompt, has_failed=False)
    found = found or _searched(view, requests)
    for path in prompts.paths(prompt):
        found += _of_file(view, _from_the_root(view, path), exact=False)
    for symbol in prompts.symbols(prompt):
        found += _of_symbol(view, symbol)
    return _without_repeats(found)


def _without_repeats(found: Iterable[Reminder]) -> list[Reminder]:
    """One item of a list is a repeat if the whole list has been given."""
    kept: list[Reminder] = []
    for reminder in found:
        if not any(reminder.id == other.id and reminder.text in other.text for other in kept):
            kept.append(reminder)
    return kept


def _routed(view: View, requests: Iterable[Question]) -> list[Reminder]:
    for request in requests:
        answer = pipeline.first_look(view, request, wrong.places(view, request)).answer
        if answer and answer.outcome == "answered":
            pipeline.count_use(view, answer)
            return _of_briefing(view, answer.briefing)
    return []


def _searched(view: View, requests: Iterable[Question]) -> list[Reminder]:
    from pensieve.reminders import unasked

    for request in requests:
        ranker = Ranker(view, request, by_meaning=False, skip=wrong.places(view, request))
        if matches := unasked.passages(ranker):
            lines = briefing.when_sure(ranker, matches)
            return _of_briefing(view, drift.marked_lines(view, lines, hurried=True).briefing)
    return []


def _of_briefing(view: View, lines: Briefing) -> list[Reminder]:
    parts = {"answer": lines.known, "pitfall": lines.pitfalls, "next": lines.path}
    return [_reminder(view, kind, line) for kind, part in parts.items() for line in part]


def _of_file(view: View, path: str, *, exact: bool) -> list[Reminder]:
    from pensieve.code import concerns

    return _of_concerns(view, concerns.of_file(view, path, exact=exact))


def _of_symbol(view: View, symbol: str) -> list[Reminder]:
    from pensieve.code import concerns

    return _of_concerns(view, concerns.of_symbol(view, symbol))


def _of_concerns(view: View, concerns: Iterable["Concern"]) -> list[Reminder]:
    return [_quoting(view, c.kind, c.note, c.passage) for c in concerns if c.is_binding]


def _of_errors(view: View, text: str, *, has_failed: bool) -> list[Reminder]:
    from pensieve.reminders import error_lines, known_errors

    found = []
    lines = error_lines.in_text(text, has_failed=has_failed)
    for known in known_errors.holding(view, lines):
        found.append(_quoting(view, "error", known.note, known.error))
        found += [_quoting(view, "fix", known.note, remedy) for remedy in known.remedies]
    return found


def _quoting(view: View, kind: str, note: Note, passage: Passage) -> Reminder:
    line = briefing.quoted(view, note, passage)
    return _reminder(view, kind, drift.with_doubts(line, verdicts.of_passage(view, note, passage)))


def _from_the_root(view: View, path: str) -> str:
    return path.removeprefix(f"{view.bank.project.as_posix()}/").removeprefix("./").lstrip("/")


def _reminder(view: View, kind: str, line: Line) -> Reminder:
    note = view.get(line.source or "")
    path = line.path or (view.bank.project_path(note.path) if note else "")
    title = note.title if note and not note.lead.startswith(note.title.rstrip("…")) else ""
    source, at = line.source or "", line.line or 1
    return Reminder(kind, line.text, source, title, path, at, line.label, line.drift)
