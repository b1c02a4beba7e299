"""Putting chosen passages together as a briefing: the answer, the traps, the next step, the gap."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pensieve.ask.answer import Briefing, Line
from pensieve.bank.note import ENTRY_TYPES, Note, Passage
from pensieve.code import verdicts
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import choose, weights
from pensieve.select.ranker import Match, Ranker
from pensieve.text.languages import is_chinese
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.facts.statements import FactHistory

UNSURE = "Possibly related"
_PITFALLS, _PATH, _STEPS = 3, 2, 12
_PAST_VALUES = 2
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


def of_passages(ranker: Ranker, matches: Sequence[Match], *, is_sure: bool) -> Briefing:
    """`matches` are passages of the notes that were read. The first is the answer."""
    view, best = ranker.view, matches[0]
    share = weights.QUOTE_SCORE_RATIO_IF_ANSWERED if is_sure else weights.QUOTE_SCORE_RATIO
    close = [
        match for match in choose.varied(view, matches)[1:] if match.score >= best.score * share
    ]
    close = [match for match in close if not match.signals.is_aside or best.signals.is_aside]
    close = [match for match in close if match.signals.links < weights.CONTENTS_LINK_SHARE]
    close = _without_doubtful(ranker, close, best)
    conclusion = choose.conclusion(ranker, best.note)
    summary = conclusion if conclusion and _without_doubtful(ranker, [conclusion], best) else None
    own = sorted(ranker.within(best.note), key=lambda match: match.position)
    own = _without_doubtful(ranker, own, best)
    steps = choose.steps(view.content(best.note)) if best.note.type == "pipeline" else []

    # A note with a conclusion is about one thing, so all its warnings and advice concern the question.
    is_on_the_point = is_sure or best.signals.cover >= weights.RELATED_MIN_COVERAGE
    if not is_on_the_point:
        opening, related, steps = [summary or best, best], [], []
    elif summary:
        opening, related = [summary, best], own
    else:
        opening, related = [best], [m for m in own if _stands_beside(ranker, m, best)]
    related += [match for match in close if match.signals.cover >= weights.RELATED_MIN_COVERAGE]
    step_lines = {step.line for step in steps}
    statements = [
        match
        for match in (*opening, *close)
        if match == opening[0] or not _belongs_elsewhere(ranker, match, related, step_lines)
    ]
    limit = weights.MAX_KNOWN_CHARS_IF_ANSWERED if is_sure else weights.MAX_KNOWN_CHARS
    known = choose.within_chars(ranker, choose.distinct(view, statements), limit)

    rest = choose.distinct(view, related, known)
    warnings = [match for match in rest if match.role in roles.WARNINGS]
    warnings.sort(key=lambda match: (match != best, match.role == roles.REJECTED))
    advice = sorted((m for m in rest if m.role == roles.PATH), key=lambda match: match != best)

    def lines(chosen: Sequence[Match]) -> list[Line]:
        return [quoted(view, match.note, ranker.passage(match)) for match in chosen]

    if steps and (summary or ranker.passage(best).line not in step_lines):
        path = [quoted(view, best.note, step) for step in steps[:_STEPS]]
    else:
        path = lines(advice[:_PATH])
    return Briefing(lines(known), lines(warnings[:_PITFALLS]), path, [])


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
        for claim in sorted(earlier, key=lambda claim: claim.until, reverse=True)[:_PAST_VALUES]:
            if fact := view.get(claim.citations[0].id):
                line = view.content(fact).passages[0].line
                past.append(
                    pointing_at(view, fact, cited_text.wording(claim, emphasis=""), None, line)
                )
    return present + past


def gap(question: Question, missing: Sequence[str], *, anything: bool) -> Line:
    """What the notes leave uncovered, in the question's own words."""
    if missing and is_chinese(question.text):
        named = "、".join(f"“{word}”" for word in missing)
        if anything:
            return Line(f"以上内容没有提到{named}。", None)
        return Line(f"没有笔记回答这个问题（查找了{named}）。", None)
    named = ", ".join(f"“{word}”" for word in missing)
    if not anything:
        return Line(f"No note answers this ({named})." if named else "No note answers this.", None)
    if named:
        return Line(f"The passages above do not mention {named}.", None)
    return Line("These passages hold the question's words, but may not answer it.", None)


def disagreement(question: Question, newer: Note, older: Note, *, differ: bool) -> Line:
    if is_chinese(question.text):
        verb = "不一致" if differ else "可能不一致"
        return Line(f"`{newer.id}` 比 `{older.id}` 新，两者{verb}。请确认哪个有效。", None)
    verb = "differ" if differ else "may differ"
    return Line(
        f"`{newer.id}` is newer than `{older.id}`, and they {verb}. Check which holds.", None
    )


def _without_doubtful(ranker: Ranker, matches: Sequence[Match], best: Match) -> list[Match]:
    """If the best passage is sound, leave out those whose code has changed.

    One from the same note stays if it covers the question as well as the best does.
    """

    def is_in_doubt(match: Match) -> bool:
        return verdicts.is_in_doubt(ranker.view, match.note, ranker.passage(match))

    def is_as_good(match: Match) -> bool:
        return match.note == best.note and match.signals.cover >= best.signals.cover

    if is_in_doubt(best):
        return list(matches)
    return [match for match in matches if is_as_good(match) or not is_in_doubt(match)]


def _stands_beside(ranker: Ranker, match: Match, best: Match) -> bool:
    """In the answer's own section or one below it, and either next to it or on the question."""
    own, other = ranker.passage(best).headings, ranker.passage(match).headings
    in_section = other[: len(own)] == own and len(other) <= len(own) + 1
    is_next = abs(match.position - best.position) == 1
    return in_section and (is_next or match.signals.cover >= weights.RELATED_MIN_COVERAGE)


def _belongs_elsewhere(
    ranker: Ranker, match: Match, related: Sequence[Match], step_lines: set[int]
) -> bool:
    if match not in related:
        return match.role == roles.REJECTED
    is_step = match.note == related[0].note and ranker.passage(match).line in step_lines
    return is_step or match.role in (*roles.WARNINGS, roles.PATH)
