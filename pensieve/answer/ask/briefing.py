"""Making a briefing of any finder's hits, and saying what is in doubt in it and what it lacks."""

from collections.abc import Container, Iterable, Sequence

from pensieve import deps
from pensieve.answer.ask.answer import NO_ANSWER, Briefing, Remark
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import Note
from pensieve.deps import Doubt
from pensieve.deps.notes import with_doubts
from pensieve.search.ranking.confidence import PARTIAL
from pensieve.search.ranking.hit import NEXT, PITFALL, Hit
from pensieve.search.view import View
from pensieve.text.phrases import say
from pensieve.text.question import Question

SEE_ALSO = "See also"
_DIFFS = 2  # Further changes are only named.


def make(
    view: View,
    hits: Iterable[Hit],
    outcome: str,
    sources: Iterable[str] = (),
    doubts: Sequence[Doubt] = (),
    *,
    is_on_the_point: bool = True,
) -> Briefing:
    """Return the briefing that shows these hits, each with its doubts, in the part of its `via`.

    It is `partial` if a hit is in doubt, or if there are `doubts` about the answer as a whole.
    """
    marked = [with_doubts(hit, only_certain=not is_on_the_point) for hit in hits]
    known = [hit for hit in marked if hit.via not in (PITFALL, NEXT)]
    pitfalls, path = ([hit for hit in marked if hit.via == via] for via in (PITFALL, NEXT))
    named = (hit.note.id for hit in (*known, *pitfalls, *path) if is_on_the_point or hit.doubts)
    is_in_doubt = any(deps.certain(hit.doubts) for hit in marked)
    fit = PARTIAL if doubts else outcome
    return Briefing(
        view,
        PARTIAL if is_in_doubt else fit,
        fit,
        known,
        pitfalls,
        path,
        doubts=doubts,
        sources=list(dict.fromkeys(sources)),
        is_on_the_point=is_on_the_point,
        drifted=[note.id for note in view.each(dict.fromkeys(named)) if deps.doubts(view, note)],
        stopped="no_new_information" if is_in_doubt else "answered",
    )


def explained(found: Briefing, question: Question, *, hurried: bool) -> Briefing:
    """Return the briefing with lines that say what has changed, and what to do.

    Hits that may be beside the point get none. `hurried` reads less of git's history for a diff.
    """
    if not (found.is_on_the_point and (found.drifted or found.doubts)):
        return found
    from pensieve.deps import remedies  # Most answers raise no doubt.

    view = found.view
    notes = {name: view.require(name) for name in found.drifted}
    own = [hit for hit in found.hits if hit.view is view]
    shown = dict.fromkeys((notes[hit.note.id], doubt) for hit in own for doubt in hit.doubts)
    changes: list[Hit] = []
    for note, doubt in shown:
        text = f"This note {doubt.message}."
        if len(changes) < _DIFFS:
            text += f"\n{doubt.anchor.change(view, deps.SHORT, hurried=hurried).markdown}"
        changes.append(Hit.saying(view, note, text.strip(), doubt.line, doubt.wording.heading))

    of_hits = [doubt for _, doubt in shown]
    lowering = [*deps.certain(of_hits), *found.doubts]
    advice = dict.fromkeys(
        Remark(remedies.advice(view, one, question.language)) for one in lowering
    )
    elsewhere = (_elsewhere(view, note, deps.messages(of_hits)) for note in notes.values())
    explore: list[Hit | Remark] = [*advice, *found.explore, *filter(None, elsewhere)]
    return found._replace(changes=changes, explore=explore)


def _elsewhere(view: View, note: Note, told: Sequence[str]) -> Hit | None:
    """Return a line on the doubts about other parts of a quoted note, if it has any."""
    others = [text for text in deps.messages(deps.doubts(view, note)) if text not in told]
    if not others:
        return None
    text = f"Another part of this note {'; it '.join(others)}."
    return Hit.naming(view, note, text, wording_of(others).heading)


# The lines under To Explore


def pointer(hit: Hit) -> Hit:
    """Return a line that names the section of an entry's passage, in place of quoting it."""
    section = Hit.saying(hit.view, hit.note, hit.heading or hit.note.title, hit.line, SEE_ALSO)
    return section._replace(doubts=hit.doubts)


def gap(question: Question, held: Container[str]) -> list[Remark]:
    """Return a remark on the question's names and numbers that are not `held`, if there are any."""
    missing = question.missing(held)
    names = [word for word in missing if any(term.word == word for term in question.names)]
    return [not_mentioned(question, names)] if names else []


def not_mentioned(question: Question, words: Sequence[str]) -> Remark:
    names = ", ".join(f"“{word}”" for word in words)
    return Remark(say(question.language, "The passages above do not mention {names}.", names=names))


def no_answer(question: Question) -> Remark:
    return Remark(say(question.language, "No note answers this."), NO_ANSWER)
