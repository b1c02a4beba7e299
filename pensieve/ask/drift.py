"""Marking the lines of a briefing that the project's code no longer bears out."""

from pensieve import deps
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.bank.note import CODE_CHANGED, Note
from pensieve.deps import Doubt
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.phrases import say

LABEL = "Code drift"  # Of the pitfall that says what became of the code.
_DIFFS = 2  # Further changes are only named.


class Marked(Record):
    briefing: Briefing
    drifted: list[str]  # The quoted notes that have a doubt, on any passage.
    is_in_doubt: bool  # Whether a quoted passage has one.


def marked(view: View, answer: Answer, *, hurried: bool = False, explain: bool = True) -> Answer:
    """Return the answer with such lines marked. If it has one, it is at most `partial`.

    Without `explain`, as for passages that may be beside the point, no line is added.
    """
    found = marked_lines(view, answer.briefing, hurried=hurried, explain=explain)
    answer = answer._replace(briefing=found.briefing, drifted=found.drifted)
    if not found.is_in_doubt:
        return answer
    if explain:
        phrase = "Check the marked passages against the code. `{command}` settles them."
        advice = say(answer.language, phrase, command=view.command("review"))
        found.briefing.explore.insert(0, Line(advice, None))
    stopped = "no_new_information" if answer.stopped == "answered" else answer.stopped
    return answer._replace(outcome="partial", stopped=stopped)


def if_sound(view: View, answer: Answer | None) -> Answer | None:
    """Return the answer with its lines marked, or None if that would make it less sure."""
    if answer is None:
        return None
    found = marked(view, answer, hurried=True)
    return found if found.outcome == answer.outcome else None


def marked_lines(view: View, lines: Briefing, *, hurried: bool, explain: bool = True) -> Marked:
    sources = dict.fromkeys(line.source or "" for line in shown_in(lines))
    notes = filter(None, map(view.get, sources))
    drifted = {note.id: note for note in notes if deps.doubts(view, note)}
    if not drifted:
        return Marked(lines, [], False)
    doubts = {
        line: deps.doubts_at(view, drifted[line.source], line.text, line.line or 0)
        for line in shown_in(lines)
        if line.source in drifted
    }

    def mark(part: list[Line]) -> list[Line]:
        return [with_doubts(line, doubts.get(line, [])) for line in part]

    shown = [(drifted[line.source or ""], one) for line, own in doubts.items() for one in own]
    on_show = [doubt for _, doubt in shown]
    is_in_doubt = bool(deps.certain(on_show))
    if not explain:
        doubts = {line: deps.certain(own) for line, own in doubts.items()}
        briefing = Briefing(
            mark(lines.known), mark(lines.pitfalls), mark(lines.path), lines.explore
        )
        sources = dict.fromkeys(line.source or "" for line in doubts if doubts[line])
        return Marked(briefing, list(sources), is_in_doubt)
    notices = [
        _notice(view, note, doubt, hurried=hurried, with_change=at < _DIFFS)
        for at, (note, doubt) in enumerate(dict.fromkeys(shown))
    ]
    elsewhere = filter(None, (_elsewhere(view, note, on_show) for note in drifted.values()))
    briefing = Briefing(
        mark(lines.known),
        [*notices, *mark(lines.pitfalls)],
        mark(lines.path),
        [*lines.explore, *elsewhere],
    )
    return Marked(briefing, list(drifted), is_in_doubt)


def with_doubts(line: Line, doubts: list[Doubt]) -> Line:
    if not doubts:
        return line
    label = f"{line.label}, {CODE_CHANGED.lower()}" if line.label else CODE_CHANGED
    return line._replace(label=label, drift=tuple(deps.messages(doubts)))


def _notice(view: View, note: Note, doubt: Doubt, *, hurried: bool, with_change: bool) -> Line:
    """A line that says what became of cited code, and shows the change."""

    change = doubt.anchor.change(view, deps.SHORT, hurried=hurried) if with_change else None
    text = f"This note {doubt.message}.\n{change.markdown if change else ''}".strip()
    return Line(text, note.id, LABEL, view.bank.project_path(note.path), doubt.line)


def _elsewhere(view: View, note: Note, shown: list[Doubt]) -> Line | None:
    """A line on the doubts that concern other parts of a quoted note."""
    told = deps.messages(shown)
    others = [text for text in deps.messages(deps.doubts(view, note)) if text not in told]
    if not others:
        return None
    return Line(f"Another part of this note {'; it '.join(others)}.", note.id, LABEL)
