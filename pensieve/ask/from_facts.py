"""System 2's answer from facts: those of a period, or a timeline."""

from collections.abc import Sequence

from pensieve.ask import briefing, by_time
from pensieve.ask.answer import Briefing, Line
from pensieve.ask.conclusion import Conclusion, notes_of, quoting
from pensieve.ask.exploration import Exploration
from pensieve.bank.note import ENTRY_TYPES
from pensieve.facts import corrections, dated, timeline
from pensieve.facts.dated import Dated
from pensieve.select import confidence, weights
from pensieve.select.confidence import ANSWERED, PARTIAL
from pensieve.select.ranker import Match


def conclude(run: Exploration, leading: Sequence[Match]) -> Conclusion | None:
    """Return the answer by date or from facts, or None to leave the question to the entries."""
    asked = dated.for_question(run.view, run.asked)
    if asked and (of_period := _from_period(run, asked, leading)):
        return of_period
    if leading and leading[0].note.type not in ENTRY_TYPES:
        return _from_timeline(run, leading, asked)
    return None


def _from_period(run: Exploration, asked: Dated, leading: Sequence[Match]) -> Conclusion | None:
    """List what is dated in the question's period, unless an entry answers its topic better."""
    if leading and leading[0].note.type in ENTRY_TYPES and (asked.has_topic or not asked.found):
        return None
    view, room = run.view, run.reads_left
    lines, in_full = by_time.of_statements(view, asked.found, room)
    entries = dated.entries(view, asked, ENTRY_TYPES)
    for note in entries[: room - len(notes_of(run, lines))]:
        lines.append(briefing.pointing_at(view, note, f"{note.title}: {note.lead} ({note.date})"))
    read = run.read_within_budget(notes_of(run, lines))
    if not read:
        return None
    run.trace.append(f"dated {' to '.join(asked.period.days)}: {asked.total + len(entries)} found")
    left_out = asked.total + len(entries) - len(read)
    explore = [by_time.more(view, run.asked, left_out)] if left_out else []
    is_whole = asked.covers and not left_out and in_full
    found = Briefing(quoting(lines, read), [], [], explore)
    return Conclusion(ANSWERED if is_whole else PARTIAL, found, read, asked.rest)


def _from_timeline(
    run: Exploration, leading: Sequence[Match], asked: Dated | None
) -> Conclusion | None:
    """Answer with a timeline. `asked` is the question's period, which has no fact on the topic."""
    entries = [match for match in leading if match.note.type in ENTRY_TYPES]
    least = leading[0].score * weights.READ_SCORE_RATIO
    rivals = [
        m for m in entries[:1] if m.score >= least and confidence.is_relevant(run.question, m)
    ]
    facts = timeline.build(run.ranker, leading, run.reads_left - len(rivals))
    if facts is None or not facts.histories:
        return None
    quoted, answers = by_time.of_timeline(run.view, run.asked, facts, asked)
    newest, *older = notes_of(run, quoted)
    read = run.read_within_budget([newest, *(rival.note for rival in rivals), *older])
    lines = Briefing(quoting(quoted, read), [], [], [])
    outcome = ANSWERED if answers else PARTIAL
    if rivals and (rival := rivals[0]).note in read:
        entry = briefing.when_sure(run.ranker, [rival])
        is_newer = rival.note.date > newest.date
        lines = entry._replace(
            known=entry.known + lines.known if is_newer else lines.known + entry.known
        )
        if corrections.differ(facts.histories[0].claims[0].text, run.ranker.passage(rival).text):
            pair = (rival.note, newest) if is_newer else (newest, rival.note)
            lines.explore.append(briefing.disagreement(run.question, *pair, differ=True))
            outcome = PARTIAL
    if asked:
        lines.explore.append(by_time.nothing_then(run.asked, asked))
    elif facts.is_unjudged and not answers:
        lines.explore.extend(briefing.unjudged(run.view, run.question, newest))
    found = Conclusion(outcome, lines, notes_of(run, lines.known), asked.rest if asked else None)
    return found if lines.known else None


def correction(run: Exploration, later: Match) -> list[Line]:
    """Return lines that quote a fact which corrects an entry, and later facts that may replace it."""
    facts = timeline.build(run.ranker, [later], max(0, run.reads_left - 1))
    if facts is None:
        return [briefing.quoted(run.view, later.note, run.ranker.passage(later))]
    own = [history for history in facts.histories if later.note.id in history.sources]
    sure = [history for history in facts.histories if history not in facts.unsure]
    newer = [history for history in sure if history.latest.date >= later.note.date]
    shown = [history for history in facts.histories if history in own or history in newer]
    return briefing.of_histories(run.view, shown)
