"""What the bank has to say unasked: on a prompt, before an edit, and after a failure.

Silence is the usual answer. Nothing here uses an LLM or embeddings, or writes a tracked file.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from pensieve import deps
from pensieve.ask import briefing, drift, pipeline
from pensieve.ask.answer import Answer, Briefing, Line
from pensieve.bank.note import Note, Passage
from pensieve.record import Record
from pensieve.reminders import prompts
from pensieve.routes import wrong
from pensieve.search.view import Place, View
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text.question import Question

TITLE = "title"
_LONGEST_QUERY = 1_000


class Reminder(Record):
    """One passage of a note, or its title."""

    kind: str  # answer, maxim, decision, pitfall, next, pinned, error, fix or title
    text: str
    id: str
    title: str
    path: str  # From the project's root. In a layer it is absolute.
    line: int
    label: str | None = None  # Such as "Symptom" or "Alternative considered".
    drift: Sequence[str] = ()  # How the code that it rests on has changed, if it has.
    layer: str | None = None  # The bank that it is from, unless that is the project's.


class Look(Record):
    """What is known of a request before any search."""

    answer: Answer | None  # System 1's.
    skip: set[Place]  # The passages that are marked as wrong answers to it.


def before_edit(view: View, path: str, replaced: Sequence[str]) -> list[Reminder]:
    from pensieve.reminders import pinned

    found = [_quoting(view, "pinned", *one) for one in pinned.describing(view, path, replaced)]
    return [*_of_file(view, path, exact=True), *found]


def on_failure(view: View, output: str) -> list[Reminder]:
    return _of_errors(view, output, has_failed=True)


def on_words(
    view: View, prompt: str, look_at: Callable[[Question], Look] | None = None
) -> list[Reminder]:
    """Return a sure answer to a prompt, and what concerns the errors and symbols that it names."""
    requests = list(map(view.question, prompts.requests(prompt)))
    look_at = cache(look_at or partial(_first_look, view))
    found = _routed(view, map(look_at, requests))
    if not found or prompts.own_words(prompt) != prompt:
        found += _of_errors(view, prompt, has_failed=False)
    for request in requests:
        found = found or _searched(view, request, look_at(request).skip)
    for symbol in prompts.symbols(prompt):
        found += _of_symbol(view, symbol)
    return found


def paths_in(view: View, prompt: str) -> list[str]:
    """Return the files that a prompt names, from the project's root."""
    root = f"{view.bank.project.as_posix()}/"
    return [
        path.removeprefix(root).removeprefix("./").lstrip("/") for path in prompts.paths(prompt)
    ]


def on_paths(view: View, paths: Sequence[str]) -> list[Reminder]:
    """Return the rules and pitfalls that concern files. A path may be only the end of one."""
    return [reminder for path in paths for reminder in _of_file(view, path, exact=False)]


def rules_for(view: View, paths: Sequence[str]) -> list[Reminder]:
    """Return the maxims whose `paths` cover any of these."""
    from pensieve.code import concerns

    return _of_concerns(view, (one for path in paths for one in concerns.rules_for(view, path)))


def unlisted_titles(views: Sequence[View], prompt: str) -> list[Reminder]:
    """Return the titles nearest to a prompt, of the entries that did not fit in the contents."""
    from pensieve.contents import lines, unlisted

    found = []
    for line in unlisted.nearest_to(views, prompts.own_words(prompt)[:_LONGEST_QUERY]):
        bank, note = line.view.bank, line.note
        text = lines.marked(line.text, lines.mark(line))
        path = bank.given_path(bank.project_path(note.path))
        found.append(Reminder(TITLE, text, line.id, note.title, path, 1, layer=bank.name or None))
    return found


def without_repeats(found: Iterable[Reminder]) -> list[Reminder]:
    """Drop a list's item that comes after the list, and one bank's copy of another's passage."""

    def repeats(reminder: Reminder, other: Reminder) -> bool:
        is_comparable = reminder.id == other.id or reminder.layer != other.layer
        return is_comparable and reminder.text in other.text

    kept: list[Reminder] = []
    for reminder in found:
        if not any(repeats(reminder, other) for other in kept):
            kept.append(reminder)
    return kept


def _first_look(view: View, request: Question) -> Look:
    skip = wrong.places(view, request)
    answer = pipeline.first_look(view, request, skip).answer
    if answer and answer.outcome == "answered":
        pipeline.count_use(view, answer)
    return Look(answer, skip)


def _routed(view: View, looks: Iterable[Look]) -> list[Reminder]:
    for look in looks:
        if look.answer and look.answer.outcome == "answered":
            return _of_briefing(view, look.answer.briefing)
    return []


def _searched(view: View, request: Question, skip: set[Place]) -> list[Reminder]:
    from pensieve.reminders import unasked

    ranker = Ranker(view, request, by_meaning=False, skip=skip)
    matches = unasked.passages(ranker, ranker.by_words(notes=2))
    if not matches:
        return []
    lines = drift.marked_lines(view, briefing.when_sure(ranker, matches), hurried=True)
    return _of_briefing(view, lines.briefing)


def _of_briefing(view: View, lines: Briefing) -> list[Reminder]:
    parts = {"answer": lines.known, "pitfall": lines.pitfalls, "next": lines.path}
    return [_reminder(view, kind, line) for kind, part in parts.items() for line in part]


def _of_file(view: View, path: str, *, exact: bool) -> list[Reminder]:
    from pensieve.code import concerns

    return _of_concerns(view, concerns.by_path(view, path, exact=exact))


def _of_symbol(view: View, symbol: str) -> list[Reminder]:
    from pensieve.code import concerns

    return _of_concerns(view, concerns.of_symbol(view, symbol))


def _of_concerns(view: View, concerns: Iterable[Hit]) -> list[Reminder]:
    return [_quoting(view, c.via, c.note, c.passage) for c in concerns if c.via != "other"]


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
    return _reminder(view, kind, drift.with_doubts(line, deps.doubts(view, note, passage)))


def _reminder(view: View, kind: str, line: Line) -> Reminder:
    note = view.get(line.source or "")
    path = line.path or (view.bank.project_path(note.path) if note else "")
    title = note.title if note and not note.lead.startswith(note.title.rstrip("…")) else ""
    return Reminder(
        kind, line.text, line.source or "", title, path, line.line or 1, line.label, line.drift
    )
