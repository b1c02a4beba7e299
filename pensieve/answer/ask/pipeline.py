"""`ask` in one bank: System 1, or else System 2 and what it learns. Start reading at `answer`.

System 1 alone must start quickly, so each later step is imported when it is reached.
"""

from typing import TYPE_CHECKING

from pensieve.answer.ask import system1
from pensieve.answer.ask.answer import CLUE, Briefing, Inquiry
from pensieve.answer.ask.system1 import FirstLook
from pensieve.bank.note import Note
from pensieve.record import Record
from pensieve.search.ranking.confidence import PARTIAL

if TYPE_CHECKING:
    from pensieve.answer.ask.exploration import Exploration
    from pensieve.engines.llm import Llm


class Options(Record):
    slow: bool = False
    learn: bool = True
    remember: bool = False
    wrong: bool = False
    engine: str | None = None
    right: str | None = None
    answered_by: str = ""  # What else has the answer, so that only a sure one is worth learning.


def answer(inquiry: Inquiry, options: Options, engine: "Llm | None" = None) -> Briefing:
    """Return System 1's answer if it has one, or else System 2's."""
    look = _first_look(inquiry, options, engine)
    if found := look.answer:
        if options.learn and options.right is None:
            system1.count_use(found)
    else:
        run, found = _explore(inquiry, look.slow_note, engine)
        if options.learn and not look.draft:
            from pensieve.answer.ask.learning import learn

            learned = learn(run, found, look.slow, options.remember, options.answered_by)
            found = found._replace(learned=learned)
        if look.slow_note and not found.is_sure:
            found = _with_own_lines(found, look.slow_note)
    if look.draft:
        from pensieve.answer.ask import from_models

        found = from_models.with_draft(found, look.draft)
    return found._replace(stale_models=look.stale)


def _first_look(inquiry: Inquiry, options: Options, engine: "Llm | None") -> FirstLook:
    """Return what System 1 has, without what `--slow` or an LLM is to do afresh."""
    look = system1.first_look(inquiry)
    if options.slow:
        return look._replace(answer=None, draft=None)
    if engine is None:
        return look
    # An LLM is a reader, so it is asked about a route that nobody has confirmed.
    is_unconfirmed = look.answer and look.answer.via == "route" and not look.answer.is_sure
    return look._replace(answer=None if is_unconfirmed else look.answer, draft=None)


def _explore(
    inquiry: Inquiry, slow_note: Note | None, engine: "Llm | None"
) -> "tuple[Exploration, Briefing]":
    """Run System 2, from a slow note if there is one. Return the run, and its answer."""
    from pensieve.answer.ask import system2
    from pensieve.answer.ask.exploration import Exploration

    run = Exploration(inquiry.view, inquiry.question, inquiry.skip)
    if engine:
        from pensieve.answer.ask import llm_explorer

        return run, llm_explorer.explore(run, engine, slow_note)
    return run, system2.explore(run, slow_note)


def _with_own_lines(found: Briefing, slow_note: Note) -> Briefing:
    """Return the briefing with what a person wrote in the slow note."""
    from pensieve.answer.routes import slow_notes

    clues, points = slow_notes.own_lines(found.view, slow_note)
    if points:  # They say what is missing better than a list of words does.
        found = found._replace(explore=[*points, *found.pointers])
    if not clues:
        return found
    own = [clue._replace(caption=CLUE) for clue in clues]
    sources = [slow_note.id, *found.sources]
    return found._replace(outcome=PARTIAL, known=[*own, *found.known], sources=sources)
