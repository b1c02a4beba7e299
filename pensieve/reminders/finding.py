"""What the bank has to say unasked: on a prompt, before an edit, and after a failure.

Silence is the usual answer. Nothing here uses an LLM or embeddings, or writes a tracked file.
"""

from collections.abc import Iterable, Iterator, Sequence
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

TITLE = "title"
_TITLES, _LONGEST_QUERY = 5, 1_000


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


def before_edit(view: View, path: str, replaced: Sequence[str]) -> list[Reminder]:
    from pensieve.reminders import pinned

    found = [_quoting(view, "pinned", *one) for one in pinned.describing(view, path, replaced)]
    rules = _of_file(view, path, exact=True)
    return _without_repeats([*rules, *found])


def on_failure(view: View, output: str) -> list[Reminder]:
    return _of_errors(view, output, has_failed=True)


def on_prompt(view: View, prompt: str) -> list[Reminder]:
    requests = list(map(view.question, prompts.requests(prompt)))
    found = _routed(view.own, requests)
    if not found or prompts.own_words(prompt) != prompt:
        found += _of_errors(view, prompt, has_failed=False)
    found += _of_each_bank(view, requests, heard={reminder.layer for reminder in found})
    for path in prompts.paths(prompt):
        found += _of_file(view, _from_the_root(view, path), exact=False)
    for symbol in prompts.symbols(prompt):
        found += _of_symbol(view, symbol)
    return _without_repeats(found)


def unlisted_titles(views: Sequence[View], prompt: str) -> list[Reminder]:
    """Return the titles nearest to a prompt, of the entries that did not fit in the contents."""
    from pensieve.contents import lines, nearest

    found = []
    for line in nearest.unlisted(views, prompts.own_words(prompt)[:_LONGEST_QUERY], _TITLES):
        bank, note = line.view.bank, line.note
        text = lines.marked(line.text, lines.mark(line))
        path = bank.project_path(note.path)
        path = (bank.project / path).as_posix() if bank.name else path
        found.append(Reminder(TITLE, text, line.id, note.title, path, 1, layer=bank.name or None))
    return found


def _without_repeats(found: Iterable[Reminder]) -> list[Reminder]:
    """Put the project's first. A list's item is a repeat after the list, as is a layer's copy."""

    def repeats(reminder: Reminder, other: Reminder) -> bool:
        is_comparable = reminder.id == other.id or reminder.layer != other.layer
        return is_comparable and reminder.text in other.text

    kept: list[Reminder] = []
    for reminder in sorted(found, key=lambda reminder: reminder.layer is not None):
        if not any(repeats(reminder, other) for other in kept):
            kept.append(reminder)
    return kept


def _routed(view: View, requests: Iterable[Question]) -> list[Reminder]:
    for request in requests:
        answer = pipeline.first_look(view, request, wrong.places(view, request)).answer
        if answer and answer.outcome == "answered":
            pipeline.count_use(view, answer)
            return _of_briefing(view, answer.briefing)
    return []


def _of_each_bank(
    view: View, requests: Iterable[Question], heard: set[str | None]
) -> list[Reminder]:
    """The answer of each bank that has not been `heard`, to the first request that it answers."""
    banks = [None, *view.layers]
    found: dict[str | None, list[Reminder]] = {name: [] for name in heard}
    for request in requests:
        if len(found) < len(banks):
            for name, lines in _briefings(view, request, is_answered=None in found):
                found.setdefault(name, _of_briefing(view, lines))
    return [reminder for name in banks for reminder in found.get(name, ())]


def _briefings(
    view: View, request: Question, *, is_answered: bool
) -> Iterator[tuple[str | None, Briefing]]:
    """Yield a bank's name and its briefing: first from the layers' routes, then from a search."""
    from pensieve.reminders import unasked

    skip = pipeline.marked_wrong(view, request)
    if view.layers:
        from pensieve.ask import layer_routes

        confirmed = layer_routes.confirmed(view, request, skip)
        for answer in filter(None, [confirmed, *layer_routes.answers(view, request, skip)]):
            yield view.layer_of_id(answer.sources[0]), answer.briefing
    ranker = Ranker(view, request, by_meaning=False, skip=skip)
    candidates = ranker.glance() if is_answered else ranker.search(notes=2)
    for matches in unasked.passages(ranker, candidates, is_answered=is_answered).values():
        lines = drift.marked_lines(view, briefing.when_sure(ranker, matches), hurried=True).briefing
        yield view.layer_of(matches[0].note), lines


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
    layer = view.layer_of_id(source)
    return Reminder(kind, line.text, source, title, path, at, line.label, line.drift, layer)
