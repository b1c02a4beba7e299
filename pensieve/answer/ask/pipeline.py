"""`ask` in one bank: System 1, or else System 2 and what it learns. Start reading at `answer`."""

from typing import TYPE_CHECKING

from pensieve.answer.ask import drift, system1
from pensieve.answer.ask.answer import CLUE, CONFIRM, Briefing, Inquiry, Remark
from pensieve.bank.note import SLOW, Note
from pensieve.record import Record
from pensieve.search.ranking.confidence import PARTIAL
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.phrases import say
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm
    from pensieve.models.verdict import StaleModel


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
    look = system1.first_look(inquiry)
    found = None if options.slow else look.answer
    draft = None if options.slow or engine else look.draft
    if found and engine and found.via == "route" and not found.is_sure:
        found = None  # An LLM is a reader, so it is asked about a route that nobody has confirmed.
    if found is None:
        options = options._replace(learn=False) if draft else options
        found = _explore(inquiry, look.routed, options, engine)
    elif options.learn and options.right is None:
        system1.count_use(found)
    if draft:
        from pensieve.answer.ask import from_models

        found = from_models.with_draft(found, draft)
    return found._replace(stale_models=look.stale)


def _explore(
    inquiry: Inquiry, routed: system1.Routed | None, options: Options, engine: "Llm | None"
) -> Briefing:
    """Run System 2, from the slow note that the question is routed to if there is one, and learn."""
    from pensieve.answer.ask import system2
    from pensieve.answer.ask.exploration import Exploration

    slow = routed if routed and routed.hit.note.type == SLOW else None
    slow_note = slow.hit.note if slow else None
    run = Exploration(inquiry.view, inquiry.question, inquiry.skip)
    if engine:
        from pensieve.answer.ask import llm_explorer

        found = llm_explorer.explore(run, engine, slow_note)
    else:
        found = system2.explore(run, slow_note)
    found = drift.marked(found)
    if options.learn:
        from pensieve.answer.ask import learning

        learned = learning.learn(run, found, slow, options.remember, options.answered_by)
        found = found._replace(learned=learned)
    if slow_note and not found.is_sure:
        return _with_own_lines(found, slow_note)
    return found


def _with_own_lines(found: Briefing, slow_note: Note) -> Briefing:
    """Return the briefing with what a person wrote in the slow note."""
    from pensieve.answer.routes import slow_notes

    clues, points = slow_notes.own_lines(found.view, slow_note)
    if points:  # They say what is missing better than a list of words does.
        pointers = [line for line in found.explore if isinstance(line, Hit)]
        found = found._replace(explore=[*points, *pointers])
    if not clues:
        return found
    own = [clue._replace(caption=CLUE) for clue in clues]
    sources = [slow_note.id, *found.sources]
    return found._replace(outcome=PARTIAL, known=[*own, *found.known], sources=sources)


def with_advice(project: View, question: Question, found: Briefing) -> Briefing:
    """Return the briefing with its doubts explained, and commands that make the next one surer."""
    found = drift.explained(found, question, hurried=found.system == 1)
    found = found.adding(*(_not_used(project, model) for model in found.stale_models))
    if (first := found.first) and _is_worth_confirming(question, found, first):
        place = f"{project.bank.shown_path(first.path)}:{first.line}"
        command = project.command("ask", one_line(question.text), "--right", place)
        phrase = "If a passage answers this, confirm it with its place: `{command}`"
        found = found.adding(Remark(say(question.language, phrase, command=command), CONFIRM))
    return found


def _not_used(view: View, model: "StaleModel") -> Hit:
    """Return a line on why a model did not answer, and what to run."""
    from pensieve.models import staleness, verdict

    state = verdict.describe(model.state, model.reasons)
    text = f"{state}. Run `{staleness.advice(view, model.id)}`."
    note = view.get(f"models/{model.id}") or view.require(model.id)
    return Hit.saying(view, note, text, line=0, caption="Model not used")


def _is_worth_confirming(question: Question, found: Briefing, first: Hit) -> bool:
    """Whether a reader's word on the first hit could be learned, and would make it an answer."""
    if found.outcome != PARTIAL or found.via == "model" or first.drift:
        return False
    if system1.obstacle(question, confirmed=True) or system1.goes_by_date(question, first.note):
        return False
    if first.is_of_an_entry:
        return True
    from pensieve.answer.ask import by_time

    return not by_time.awaits_a_reader(found.view, found.known)


def reader(view: View, name: str | None) -> "Llm | None":
    """Return the engine with this name, if there is one and it is an LLM."""
    if name is None:
        return None
    from pensieve.engines.choice import choose

    return choose(view.bank, name).llm(view.bank)
