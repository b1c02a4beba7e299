"""System 2 without an LLM: a fixed policy for spending the budget, and the answer that comes of it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pensieve.ask import briefing
from pensieve.ask.answer import Answer, Briefing, Line
from pensieve.ask.budget import CALL, READ, SEARCH, Refused
from pensieve.ask.exploration import Exploration
from pensieve.bank import roles
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.select import choose, confidence, timeline, weights
from pensieve.select.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.select.ranker import Match, best_of_each_note
from pensieve.select.timeline import Timeline
from pensieve.text.terms import terms

_POINTERS = 3


class Finding(NamedTuple):
    outcome: str
    briefing: Briefing
    sources: list[Note]


def explore(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Graph nodes and links first, then the full text, and a second search for what is missing."""
    text = run.question.text
    with suppress(Refused):
        for note in run.resume(slow_note)[:2] if slow_note else ():
            if note.type in ENTRY_TYPES:
                run.read(note)
    with suppress(Refused):  # A refused look-up does not stop what has been found from being read.
        nodes = run.match(text)
        if nodes and confidence.bears(run.question, nodes[0]) and run.view.has_links(nodes[0].note):
            run.links(nodes[0].note)
            run.budget.found(True)  # Barren links are no reason to leave the text unsearched.
        run.search(text)
    leading = _leading(run)
    if leading and confidence.outcome(run.ranker, leading) != ANSWERED:
        with suppress(Refused):
            if missing := run.question.missing(leading[0].held):
                run.search(" ".join(missing))
    return conclude(run, slow_note)


def conclude(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Read the best of what has turned up, as far as the budget goes, and answer from it."""
    leading = _leading(run)
    entries = [match for match in leading if match.note.type in ENTRY_TYPES]
    if leading and leading[0].note.type not in ENTRY_TYPES:
        found = _from_facts(run, leading, entries)
    else:
        found = _from_entries(run, entries) if entries else None
    outcome, lines, sources = found or Finding(UNKNOWN, Briefing([], [], [], []), [])

    shown = [*lines.known, *lines.pitfalls, *lines.path]
    missing = run.question.missing(_said(run, shown))
    if (outcome != ANSWERED and not lines.explore) or missing:
        lines.explore.append(briefing.gap(run.question, missing, anything=bool(shown)))
    quoted = {line.source for line in shown}
    for match in best_of_each_note(entries)[: _POINTERS + 1]:
        if (
            shown
            and match.note.id not in quoted
            and match.score >= leading[0].score * weights.CLOSE
        ):
            passage = run.ranker.passage(match)
            label = "See also" if match.note in run.read_notes else "Not read"
            heading = choose.heading_path(match.note, passage)
            lines.explore.append(
                briefing.pointing_at(run.view, match.note, heading, label, passage.line)
            )

    searched = "search" if run.budget.spent[SEARCH] else "graph"
    return Answer(
        system=2,
        via="slow" if slow_note else run.via.get(sources[0].id, searched) if sources else searched,
        outcome=outcome,
        briefing=lines,
        sources=[note.id for note in sources],
        spent=run.spent(),
        stopped=stopped(run, outcome == ANSWERED),
        trace=run.trace,
    )


def stopped(run: Exploration, answered: bool) -> str:
    if answered:
        return "answered"
    return "budget" if run.budget.ran_out else "no_new_information"


def _leading(run: Exploration) -> list[Match]:
    """What an observation says is reached through its facts, so that nothing is said twice."""
    matches = [match for match in run.matches if match.role != roles.CLAIM]
    leading = choose.from_first_bearing(run.ranker, matches)
    if not leading and matches and timeline.knows_the_subject(run.ranker, matches[0]):
        return matches
    return leading


def _read(run: Exploration, notes: Sequence[Note]) -> list[Note]:
    """Those of the notes that the budget lets it read."""
    with suppress(Refused):
        for note in dict.fromkeys(notes):
            if note not in run.read_notes:
                run.read(note)
    return [note for note in dict.fromkeys(notes) if note in run.read_notes]


def _reads_left(run: Exploration) -> int:
    return min(run.budget.limits[kind] - run.budget.spent[kind] for kind in (READ, CALL))


def _from_entries(run: Exploration, entries: Sequence[Match]) -> Finding | None:
    ranker, best = run.ranker, entries[0]
    later = choose.later_word(ranker, best, [m for m in run.matches if m.role != roles.CLAIM])
    facts = None
    if later and later.note.type not in ENTRY_TYPES:
        facts = timeline.build(ranker, [later], max(0, _reads_left(run) - 1))
        facts = facts and facts._replace(
            threads=[
                t for t in facts.threads if t not in facts.unsure or later.note.id in t.sources
            ],
            unsure=[],
        )
    rivals = [m.note for m in best_of_each_note(entries) if m.score >= best.score * weights.RIVAL]
    newer = _facts_of(run, facts) if facts else [later.note] if later else []
    read = _read(run, [best.note, *newer, *rivals])
    if best.note not in read:
        read = [note for note in rivals if note in run.read_notes]
    matches = [match for match in entries if match.note in read]
    if not choose.from_first_bearing(ranker, matches):
        return None

    outcome = confidence.outcome(ranker, entries) if matches[0] == best else PARTIAL
    lines = briefing.of_passages(ranker, matches, is_sure=outcome == ANSWERED)
    if later is None or later.note not in read:
        return Finding(outcome, lines, read)
    if facts:
        first = [
            line
            for line in briefing.of_threads(run.view, facts.threads, facts.unsure)
            if line.source in {n.id for n in read}
        ]
    else:
        first = [briefing.quoted(run.view, later.note, ranker.passage(later))]
    lines.known[:] = [*first, *(line for line in lines.known if line not in first)]
    differ = choose.differ(ranker.passage(later).text, ranker.passage(best).text)
    lines.explore.append(briefing.disagreement(run.question, later.note, best.note, differ=differ))
    return Finding(PARTIAL, lines, sorted(read, key=lambda note: note not in newer))


def _from_facts(
    run: Exploration, leading: Sequence[Match], entries: Sequence[Match]
) -> Finding | None:
    ranker = run.ranker
    rival = next((match for match in entries[:1] if confidence.bears(run.question, match)), None)
    if rival and rival.score < leading[0].score * weights.RIVAL:
        rival = None
    facts = timeline.build(ranker, leading, _reads_left(run) - bool(rival))
    if facts is None or not facts.threads:
        return _from_entries(run, entries) if rival else None
    notes = _facts_of(run, facts)
    read = _read(run, [*notes[:1], *([rival.note] if rival else []), *notes])
    known = [
        line
        for line in briefing.of_threads(run.view, facts.threads, facts.unsure)
        if line.source in {n.id for n in read}
    ]
    lines, outcome = Briefing(known, [], [], []), ANSWERED if facts.answers else PARTIAL
    if rival and rival.note in read:
        entry = briefing.of_passages(ranker, [rival], is_sure=True)
        is_newer = rival.note.date > notes[0].date
        known[:] = [*entry.known, *known] if is_newer else [*known, *entry.known]
        lines = entry._replace(known=known)
        if choose.differ(facts.threads[0].claims[0].text, ranker.passage(rival).text):
            newer, older = (rival.note, notes[0]) if is_newer else (notes[0], rival.note)
            lines.explore.append(briefing.disagreement(run.question, newer, older, differ=True))
            outcome = PARTIAL
    order = [line.source for line in known]
    sources = sorted(
        (note for note in read if note.id in order), key=lambda note: order.index(note.id)
    )
    return Finding(outcome, lines, sources) if known else None


def _facts_of(run: Exploration, facts: Timeline) -> list[Note]:
    names = [
        line.source
        for line in briefing.of_threads(run.view, facts.threads, facts.unsure)
        if line.source
    ]
    return [run.view.require(name) for name in dict.fromkeys(names)]


def _said(run: Exploration, lines: Sequence[Line]) -> set[str]:
    said: set[str] = set()
    for line in lines:
        note = run.view.require(line.source or "")
        said.update(
            terms(" ".join([line.text, line.heading or "", *(note.tags or ())]), note.language)
        )
    return said
