"""System 2 without an LLM: a fixed policy for spending the budget, and the answer that comes of it."""

from contextlib import suppress

from pensieve.ask import briefing
from pensieve.ask.answer import Answer, Line
from pensieve.ask.briefing import Reading
from pensieve.ask.budget import READ, SEARCH, Refused
from pensieve.ask.exploration import Exploration, Lead
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note

# As shares of the best note's score: a rival is read, in case it holds the answer too, and a close one is quoted.
_RIVAL, _CLOSE = 0.35, 0.55
_POINTERS = 3
_GRAPH_SUFFICES = (
    0.74  # The share of the question that a node must cover for the search to be skipped.
)


def explore(run: Exploration, slow_note: Note | None = None) -> None:
    """Look things up until there is a definite answer, nothing new turns up, or the budget refuses."""
    with suppress(Refused):
        if slow_note:
            run.resume(slow_note)
        if not any(_node_suffices(run, lead) for lead in run.match(run.question.text)[:1]):
            run.search(run.question.text)
    with suppress(Refused):  # A refused look-up does not stop what has been found from being read.
        _read_the_best(run)
        if not _definite(run) and (missing := _missing(run)):
            run.search(" ".join(missing))
            _read_the_best(run)


def conclude(run: Exploration, slow_note: Note | None = None) -> Answer:
    """The answer from what has been read."""
    read = [lead for lead in run.ranked(read=True) if lead.note != slow_note]
    best = next((lead for lead in read if lead.bearing.relevant), None)
    used = (
        [best, *(lead for lead in read if lead != best and _worth_reading(lead, best))]
        if best
        else []
    )
    close = [
        lead
        for lead in run.ranked(read=True) + run.ranked(read=False)
        if best and _is_close(lead, best)
    ]
    answered, missing = _definite(run), _missing(run)
    readings = [Reading(lead.note, run.view.content(lead.note)) for lead in used if lead in close]
    lines = briefing.compose(run.question, readings)
    if not answered or missing:
        lines.explore.append(briefing.gap(run.question, missing, anything=bool(best)))
    cited = {line.source for line in (*lines.known, *lines.pitfalls, *lines.path)}
    for lead in [
        lead for lead in close if lead.note.id not in cited and lead.note.type in ENTRY_TYPES
    ][:_POINTERS]:
        lines.explore.append(
            Line(lead.note.title, lead.note.id, "See also" if lead in used else "Not read")
        )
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


def _is_close(lead: Lead, best: Lead) -> bool:
    # A fact that scores lower may be the one that replaced the best.
    both_facts = lead.note.type in FACT_TYPES and best.note.type not in ENTRY_TYPES
    return lead.bearing.relevant and (both_facts or lead.match.score >= best.match.score * _CLOSE)


def _worth_reading(lead: Lead, best: Lead) -> bool:
    if lead.match.score >= best.match.score * _RIVAL:
        return lead.bearing.relevant or lead.bearing.scattered > 1
    return _is_close(lead, best) or (lead.bearing.relevant and not best.bearing.answers)


def _read_the_best(run: Exploration) -> None:
    while True:
        leads = sorted(run.leads.values(), key=lambda lead: (-lead.match.score, lead.note.id))
        best = next((lead for lead in leads if lead.bearing.relevant), None)
        lead = next(
            (lead for lead in run.ranked(read=False) if best and _worth_reading(lead, best)), None
        )
        if lead is None or (_definite(run) and not run.budget.allows(READ)):
            return
        run.read(lead.note)
        if (
            lead is best
            and run.view.neighbours(lead.note)
            and run.budget.allows(READ)
            and not run.budget.barren
        ):
            run.links(lead.note)
