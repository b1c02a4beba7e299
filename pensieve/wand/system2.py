"""System 2 without an LLM: a fixed policy for spending the budget, and the answer that comes of it."""

from contextlib import suppress

from pensieve.bank.note import Note
from pensieve.wand import briefing
from pensieve.wand.answer import Answer, Line
from pensieve.wand.briefing import Reading
from pensieve.wand.budget import READ, SEARCH, Refused
from pensieve.wand.exploration import Exploration, Lead

_RIVAL = 0.5  # A note that scores this share of the best could hold the answer too.
_GRAPH_SUFFICES = 0.74  # The share of the question that a node must cover for the search to be skipped.


def explore(run: Exploration, slow_note: Note | None = None) -> None:
    """Look things up until there is a definite answer, nothing new turns up, or the budget refuses."""
    with suppress(Refused):
        if slow_note:
            run.read(slow_note)
            run.links(slow_note, via="slow")
        if not any(_node_suffices(run, lead) for lead in run.match(run.question.text)[:1]) and run.budget.allows(
            SEARCH
        ):
            run.search(run.question.text)
        _read_the_best(run)
        if not _definite(run) and (missing := _missing(run)):
            run.search(" ".join(missing))
            _read_the_best(run)


def conclude(run: Exploration, slow_note: Note | None = None) -> Answer:
    """The answer from what has been read."""
    read = [lead for lead in run.ranked(read=True) if lead.note != slow_note]
    best = next((lead for lead in read if lead.bearing.relevant), None)
    used = [lead for lead in read if best and _worth_reading(lead, best)]
    answered = _definite(run)
    relevant = [lead for lead in used if lead.bearing.relevant]
    lines = briefing.compose(run.question, [Reading(lead.note, run.view.content(lead.note)) for lead in relevant])
    missing = _missing(run)
    if not answered or missing:
        lines.explore.append(briefing.gap(run.question, missing, anything=bool(best)))
    cited = {line.source for line in (*lines.known, *lines.pitfalls, *lines.path)}
    unread = [lead for lead in run.ranked(read=False) if best and lead.bearing.relevant and _is_rival(lead, best)]
    lines.explore.extend(
        Line(lead.note.title, lead.note.id, "Also relevant") for lead in used if lead.note.id not in cited
    )
    lines.explore.extend(Line(lead.note.title, lead.note.id, "Not read") for lead in unread[:2])
    searched = run.budget.spent[SEARCH] > 0
    return Answer(
        system=2,
        via="slow" if slow_note else best.via if best else "search" if searched else "graph",
        outcome="answered" if answered else "partial" if best else "unknown",
        briefing=lines,
        sources=[lead.note.id for lead in used],
        spent=run.spent(),
        stopped=stopped(run, answered),
        trace=run.trace,
    )


def stopped(run: Exploration, answered: bool) -> str:
    return "answered" if answered else "budget" if run.budget.ran_out else "no_new_information"


def _node_suffices(run: Exploration, lead: Lead) -> bool:
    return run.question.coverage(lead.match.node) >= _GRAPH_SUFFICES


def _definite(run: Exploration) -> bool:
    return any(lead.bearing.answers for lead in _relevant(run)[:1])


def _relevant(run: Exploration) -> list[Lead]:
    return [lead for lead in run.ranked(read=True) if lead.bearing.relevant]


def _missing(run: Exploration) -> list[str]:
    return run.question.missing(frozenset().union(*(lead.bearing.held for lead in _relevant(run))))


def _is_rival(lead: Lead, best: Lead) -> bool:
    return lead.match.score >= best.match.score * _RIVAL


def _worth_reading(lead: Lead, best: Lead) -> bool:
    if best.bearing.answers:
        return _is_rival(lead, best) and (lead.bearing.relevant or lead.bearing.words > 1)
    return lead.bearing.relevant or (_is_rival(lead, best) and lead.bearing.words > 1)


def _read_the_best(run: Exploration) -> None:
    while True:
        leads = sorted(run.leads.values(), key=lambda lead: (-lead.match.score, lead.note.id))
        best = next((lead for lead in leads if lead.bearing.relevant), None)
        lead = next((lead for lead in run.ranked(read=False) if best and _worth_reading(lead, best)), None)
        if lead is None or (_definite(run) and not run.budget.allows(READ)):
            return
        run.read(lead.note)
        if lead is best and run.view.neighbours(lead.note) and run.budget.allows(READ):
            run.links(lead.note)
