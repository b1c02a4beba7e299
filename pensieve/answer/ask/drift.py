"""What doubts do to a briefing: they mark hits, lower the outcome, and are explained."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pensieve import deps
from pensieve.answer.ask.answer import Briefing, Remark
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import Note
from pensieve.deps.notes import doubts_about, is_in_doubt, with_doubts
from pensieve.search.ranking.confidence import PARTIAL
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.facts.histories import FactHistory

_DIFFS = 2  # Further changes are only named.


def marked(found: Briefing) -> Briefing:
    """Return the briefing with the doubts of its hits. If one is certain, it is at most `partial`."""
    view = found.view
    notes = view.each(dict.fromkeys(hit.note.id for hit in found.hits))
    drifted = [note.id for note in notes if deps.doubts(view, note)]
    if not drifted:
        return found

    def mark(hits: Sequence[Hit]) -> list[Hit]:
        return [with_doubts(hit, only_certain=not found.is_on_the_point) for hit in hits]

    found = found._replace(
        known=mark(found.known), pitfalls=mark(found.pitfalls), path=mark(found.path)
    )
    if not found.is_on_the_point:
        drifted = list(dict.fromkeys(hit.note.id for hit in found.hits if hit.drift))
    if any(map(is_in_doubt, found.hits)):
        stopped = "no_new_information" if found.stopped == "answered" else found.stopped
        found = found._replace(outcome=PARTIAL, stopped=stopped)
    return found._replace(drifted=drifted)


def if_judged(found: Briefing, shown: "Iterable[FactHistory]", question: Question) -> Briefing:
    """Return a briefing that gives these facts as current. Until they are judged, it is `partial`."""
    from pensieve.facts import anchors

    if doubt := anchors.unjudged(found.view, shown):
        return found.adding(*remarks(found.view, [doubt], question))._replace(outcome=PARTIAL)
    return found


def explained(found: Briefing, question: Question, *, hurried: bool) -> Briefing:
    """Return a marked briefing with lines that say what has changed, and what to do.

    Hits that may be beside the point get none. `hurried` reads less of git's history for a diff.
    """
    if not (found.drifted and found.is_on_the_point):
        return found
    view = found.view
    notes = {name: view.require(name) for name in found.drifted}
    own = [hit for hit in found.hits if hit.drift and hit.view is view]
    shown = dict.fromkeys((notes[hit.note.id], one) for hit in own for one in doubts_about(hit))
    changes: list[Hit] = []
    for note, doubt in shown:
        text = f"This note {doubt.message}."
        if len(changes) < _DIFFS:
            text += f"\n{doubt.anchor.change(view, deps.SHORT, hurried=hurried).markdown}"
        changes.append(Hit.saying(view, note, text.strip(), doubt.line, doubt.wording.heading))

    advice = remarks(view, deps.certain(doubt for _, doubt in shown), question)
    told = deps.messages(doubt for _, doubt in shown)
    elsewhere = (_elsewhere(found, note, told) for note in notes.values())
    explore: list[Hit | Remark] = [*advice, *found.explore, *filter(None, elsewhere)]
    return found._replace(changes=changes, explore=explore)


def remarks(view: View, doubts: Iterable[deps.Doubt], question: Question) -> list[Remark]:
    """Return the advice on some doubts, each sentence once."""
    from pensieve.deps import remedies  # Most answers raise none.

    advice = (remedies.advice(view, doubt, question.language) for doubt in doubts)
    return list(map(Remark, dict.fromkeys(advice)))


def _elsewhere(found: Briefing, note: Note, told: Sequence[str]) -> Hit | None:
    """Return a line on the doubts about other parts of a quoted note, if it has any."""
    others = [text for text in deps.messages(deps.doubts(found.view, note)) if text not in told]
    if not others:
        return None
    text = f"Another part of this note {'; it '.join(others)}."
    return Hit.naming(found.view, note, text, wording_of(others).heading)
