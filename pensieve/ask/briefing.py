"""Putting chosen passages together as a briefing: the answer, the traps, the next step, the gap."""

import re
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from pensieve import deps
from pensieve.ask.answer import Briefing, Line, shown_in
from pensieve.bank.note import ENTRY_TYPES, Note, Passage
from pensieve.formats import fences, roles
from pensieve.search.view import View
from pensieve.select import choose, weights
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text.phrases import say
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.facts.histories import FactHistory

UNSURE = "Possibly related"
_PITFALLS, _PATH, _STEPS = 3, 2, 12
_PAST_VALUES = 2
_TROUBLE = (roles.SYMPTOM, roles.CAUSE)
_LABELS = {
    roles.REJECTED: "Alternative considered",
    roles.CAUSE: "Cause",
    roles.SYMPTOM: "Symptom",
    roles.CONTEXT: "Background",
    roles.HISTORY: "Changelog",
}


def quoted(view: View, note: Note, passage: Passage) -> Line:
    label = None if roles.of_label(passage.text) else _LABELS.get(passage.role)
    return Line(
        text=passage.text,
        source=note.id,
        label="Retired" if note.retired else note.label or label,
        path=view.bank.project_path(note.path),
        line=passage.line,
        heading=choose.heading_path(note, passage) if note.type in ENTRY_TYPES else None,
    )


def pointing_at(view: View, note: Note, text: str, label: str | None = None, line: int = 1) -> Line:
    return Line(text, note.id, label, view.bank.project_path(note.path), line)


def when_sure(ranker: Ranker, matches: Sequence[Hit]) -> Briefing:
    """The whole answer. `matches` are passages of the notes that were read, and the first answers."""
    view, best = ranker.view, matches[0]
    close = _close_to_best(ranker, matches, weights.QUOTE_SCORE_RATIO_IF_ANSWERED)
    summary = _summary(ranker, best)
    own = sorted(ranker.within(best.note), key=lambda match: match.position)
    own = _without_doubtful(ranker, own, best)
    steps = choose.steps(view.content(best.note)) if best.note.type == "pipeline" else []

    # A note with a conclusion is about one thing, so all its warnings and advice concern the question.
    if summary:
        opening, related = [summary, best], own
    else:
        opening, related = [best], _belonging_with(ranker, best, own)
    related += [match for match in close if match.signals.cover >= weights.RELATED_MIN_COVERAGE]
    step_lines = {step.line for step in steps}
    statements = [
        match
        for match in (*opening, *close)
        if match == opening[0] or not _belongs_elsewhere(ranker, match, related, step_lines)
    ]
    limit = weights.MAX_KNOWN_CHARS_IF_ANSWERED
    known = choose.within_chars(ranker, choose.distinct(view, statements), limit)

    rest = choose.distinct(view, related, known)
    warnings = [match for match in rest if match.role in roles.WARNINGS]
    warnings.sort(key=lambda match: (match != best, match.role == roles.REJECTED))
    advice = sorted((m for m in rest if m.role == roles.PATH), key=lambda match: match != best)

    def lines(chosen: Sequence[Hit]) -> list[Line]:
        return [quoted(view, match.note, match.passage) for match in chosen]

    if steps and (summary or best.passage.line not in step_lines):
        path = [quoted(view, best.note, step) for step in steps[:_STEPS]]
    else:
        path = lines(advice[:_PATH])
    return _with_fix(ranker, best, Briefing(lines(known), lines(warnings[:_PITFALLS]), path, []))


def when_unsure(ranker: Ranker, matches: Sequence[Hit]) -> Briefing:
    """The best passages, within about 1,000 characters. The last may be cut short.

    A symptom's fix is added whole.
    """
    best = matches[0]
    close = _close_to_best(ranker, matches, weights.QUOTE_SCORE_RATIO)
    known, room = [], weights.MAX_KNOWN_CHARS
    for match in choose.distinct(ranker.view, [_summary(ranker, best) or best, best, *close]):
        if room >= weights.SHORTEST_CUT:
            line = quoted(ranker.view, match.note, match.passage)
            known.append(line._replace(text=_cut(line.text, room)))
            room -= len(line.text)
    return _with_fix(ranker, best, Briefing(known, [], [], []))


def _with_fix(ranker: Ranker, best: Hit, lines: Briefing) -> Briefing:
    """Return the briefing with the fix first in its path, if it tells of a trouble without that."""
    passages = ranker.view.content(best.note).passages
    position = _trouble_at(passages, best)
    fix = None if position is None else choose.fix(passages, position)
    if fix is None or (best.note.row, passages.index(fix)) in ranker.skip:
        return lines
    line = quoted(ranker.view, best.note, fix)
    if line in shown_in(lines) or deps.certain(deps.doubts(ranker.view, best.note, fix)):
        return lines
    # A quote of the fix that was cut short gives way to the whole one.
    known = [one for one in lines.known if not _is_the_start_of(one, line)]
    return lines._replace(known=known, path=[line, *lines.path])


def _trouble_at(passages: Sequence[Passage], best: Hit) -> int | None:
    """Return the position of the symptom or cause that a match is, or that a conclusion sums up."""
    if best.role in _TROUBLE:
        return best.position
    symptoms = (at for at, passage in enumerate(passages) if passage.role == roles.SYMPTOM)
    return next(symptoms, None) if best.role in roles.CONCLUSIONS else None


def _is_the_start_of(cut: Line, whole: Line) -> bool:
    is_same_place = (cut.source, cut.line) == (whole.source, whole.line)
    return is_same_place and whole.text.startswith(cut.text.partition("…")[0])


def pointers(ranker: Ranker, matches: Sequence[Hit], shown: Sequence[Line]) -> list[Line]:
    """One line for each of the best few sections that are not quoted."""
    found: list[Line] = []
    for match in matches:
        passage = match.passage
        heading = choose.heading_path(match.note, passage)
        is_new = all(heading not in (line.heading, line.text) for line in (*shown, *found))
        if is_new and not match.signals.is_aside and len(found) < weights.MAX_POINTERS:
            found.append(pointing_at(ranker.view, match.note, heading, "See also", passage.line))
    return found


def _close_to_best(ranker: Ranker, matches: Sequence[Hit], ratio: float) -> list[Hit]:
    """The further passages that score at least this ratio of the best, and are worth quoting."""
    best = matches[0]
    close = [
        match
        for match in choose.varied(ranker.view, matches)
        if match != best
        and match.score >= best.score * ratio
        and (best.signals.is_aside or not match.signals.is_aside)
        and match.signals.links < weights.CONTENTS_LINK_SHARE
    ]
    return _without_doubtful(ranker, close, best)


def _summary(ranker: Ranker, best: Hit) -> Hit | None:
    conclusion = choose.conclusion(ranker, best.note)
    return conclusion if conclusion and _without_doubtful(ranker, [conclusion], best) else None


def _cut(text: str, room: int) -> str:
    """The text up to the first space past `room` characters, with any open code block closed."""
    space = re.compile(r"\s|[，。；]").search(text, room)
    if space is None or len(text) - space.start() < weights.SHORTEST_CUT:
        return text
    start = text[: space.start()] + "…"
    fence = fences.left_open(start.split("\n"))
    return f"{start}\n{fence}" if fence else start


def of_histories(
    view: View, histories: Sequence["FactHistory"], unsure: Sequence["FactHistory"] = ()
) -> list[Line]:
    """What holds now, newest first, and then what it replaced."""
    from pensieve.claims import cited_text

    present, past = [], []
    for history in histories:
        now, *earlier = history.claims
        latest = history.latest
        now = now if now.changed else now._replace(date=latest.date)
        label = UNSURE if history in unsure else None
        text = cited_text.wording(now, emphasis="")
        present.append(pointing_at(view, view.require(latest.source), text, label, latest.line))
        if label and len(unsure) < len(histories):
            continue  # The past of something that may be unrelated would only be filler.
        for claim in sorted(earlier, key=lambda claim: claim.until, reverse=True)[:_PAST_VALUES]:
            if fact := view.get(claim.citations[0].id):
                line = view.content(fact).passages[0].line
                past.append(
                    pointing_at(view, fact, cited_text.wording(claim, emphasis=""), None, line)
                )
    return present + past


def gap(question: Question, held: Container[str]) -> list[Line]:
    """A line on the question's names and numbers that are not among the terms `held`, if any."""
    missing = question.missing(held)
    names = [word for word in missing if any(term.word == word for term in question.names)]
    return [Line(not_mentioned(question, names), None)] if names else []


def not_mentioned(question: Question, words: Sequence[str]) -> str:
    names = ", ".join(f"“{word}”" for word in words)
    return say(question.language, "The passages above do not mention {names}.", names=names)


def no_answer(question: Question) -> Line:
    return Line(say(question.language, "No note answers this."), None)


def disagreement(question: Question, newer: Note, older: Note, *, differ: bool) -> Line:
    if differ:
        phrase = "{newer} is newer than {older}, and they differ. Check which holds."
    else:
        phrase = "{newer} is newer than {older}, and they may differ. Check which holds."
    return Line(say(question.language, phrase, newer=f"`{newer.id}`", older=f"`{older.id}`"), None)


def _without_doubtful(ranker: Ranker, matches: Sequence[Hit], best: Hit) -> list[Hit]:
    """If the best passage is sound, leave out those whose code has changed.

    One from the same note stays if it covers the question as well as the best does.
    """

    def is_in_doubt(match: Hit) -> bool:
        return bool(deps.certain(deps.doubts(ranker.view, match.note, match.passage)))

    def is_as_good(match: Hit) -> bool:
        return match.note == best.note and match.signals.cover >= best.signals.cover

    if is_in_doubt(best):
        return list(matches)
    return [match for match in matches if is_as_good(match) or not is_in_doubt(match)]


def _belonging_with(ranker: Ranker, best: Hit, own: Sequence[Hit]) -> list[Hit]:
    """Return those of its note's passages that stand beside `best`, or remedy its trouble."""
    beside = [match for match in own if _stands_beside(ranker, match, best)]
    if best.role not in _TROUBLE:
        return beside
    beside = [match for match in beside if match.role != roles.PATH]  # It may fix another trouble.
    remedies = choose.remedies(ranker.view.content(best.note).passages, best.position)
    return [match for match in own if match in beside or match.passage in remedies]


def _stands_beside(ranker: Ranker, match: Hit, best: Hit) -> bool:
    """Whether `match` is in the section of `best` or a direct subsection, and belongs with it.

    It does if it is the next or previous passage, or covers enough of the question.
    """
    own, other = best.passage.headings, match.passage.headings
    in_section = other[: len(own)] == own and len(other) <= len(own) + 1
    is_next = abs(match.position - best.position) == 1
    return in_section and (is_next or match.signals.cover >= weights.RELATED_MIN_COVERAGE)


def _belongs_elsewhere(
    ranker: Ranker, match: Hit, related: Sequence[Hit], step_lines: set[int]
) -> bool:
    if match not in related:
        return match.role == roles.REJECTED
    is_step = match.note == related[0].note and match.passage.line in step_lines
    return is_step or match.role in (*roles.WARNINGS, roles.PATH)
