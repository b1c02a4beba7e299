"""`ask` from end to end: a fresh model, else a route, else System 2 and what it learns."""

from typing import TYPE_CHECKING

from pensieve.ask import drift, system1
from pensieve.ask.answer import CONFIRM, Answer, Line, shown_in
from pensieve.bank.journal import Journal
from pensieve.bank.note import MODEL, SLOW, Note
from pensieve.errors import PensieveError
from pensieve.models.verdict import StaleModel, describe
from pensieve.record import Record
from pensieve.routes import store, wrong
from pensieve.search.view import Place, View
from pensieve.text.escape import one_line
from pensieve.text.phrases import say
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm


class Options(Record):
    slow: bool = False
    learn: bool = True
    remember: bool = False
    wrong: bool = False
    engine: str | None = None
    right: str | None = None
    commits: bool = True  # Whether the commit messages are searched when no note answers.
    answered_by: str = ""  # What else has the answer, so that only a sure one is worth learning.


class FirstLook(Record):
    answer: Answer | None
    hit: system1.RouteMatch | None  # The row that matched, whether or not it gave the answer.
    stale: list[StaleModel]
    draft: Note | None = None  # A fresh model of this question that no reader has written.


def ask(view: View, text: str, options: Options) -> Answer:
    question, engine = view.question(text), reader(view, options.engine)
    if options.wrong:
        take_back(view, question, options)
        options = options._replace(learn=options.remember)
    if options.right is not None:
        from pensieve.ask import confirming

        confirming.confirm(view, question, options.right)
    return with_advice(view, question, answer(view, question, options, engine), options)


def answer(
    view: View,
    question: Question,
    options: Options,
    engine: "Llm | None" = None,
    skip: set[Place] | None = None,
) -> Answer:
    """Return System 1's answer if it has one, or else System 2's.

    `skip` are the passages that are known not to answer. By default, the bank's marks say which.
    """
    skip = wrong.places(view, question) if skip is None else skip
    look = first_look(view, question, skip)
    draft = None if options.slow or engine else look.draft
    found = None if options.slow else look.answer
    # An LLM is a reader, so it is asked about a route that nobody has confirmed.
    if found is None or (engine and found.via == "route" and found.outcome != "answered"):
        options = options._replace(learn=False, remember=False) if draft else options
        found = _explore(view, question, look.hit, skip, options, engine)
    elif options.learn and options.right is None:
        count_use(view, found)
    if draft:
        found = system1.with_draft(view, found, draft)
    return found._replace(stale_models=look.stale, language=question.language)


def with_advice(view: View, question: Question, found: Answer, options: Options) -> Answer:
    """Return the answer with the commands that would make the next one surer."""
    for model in found.stale_models:
        from pensieve.models import staleness

        advice = (
            f"{describe(model.state, model.reasons)}. Run `{staleness.advice(view, model.id)}`."
        )
        found.briefing.explore.append(Line(advice, f"models/{model.id}", "Model not used"))
    found.briefing.explore.extend(_how_to_confirm(view, question, found))
    return found if options.right is None else found._replace(learned="route")


def _how_to_confirm(view: View, question: Question, answer: Answer) -> list[Line]:
    """For a partial answer, the command that confirms its first passage, if that may be learned."""
    first = next((line for line in shown_in(answer.briefing) if line.label != "Clue"), None)
    if answer.outcome != "partial" or answer.via == "model" or not first or not first.path:
        return []
    from pensieve.ask.learning import goes_by_date, obstacle

    note = view.get(first.source or "")
    if first.drift or obstacle(question, confirmed=True) or (note and goes_by_date(question, note)):
        return []
    place = f"{view.bank.shown_path(first.path)}:{first.line}"
    command = view.command("ask", one_line(question.text), "--right", place)
    phrase = "If a passage answers this, confirm it with its place: `{command}`"
    return [Line(say(question.language, phrase, command=command), None, CONFIRM)]


def first_look(view: View, question: Question, skip: set[Place]) -> FirstLook:
    """System 1: a confirmed route, a fresh model, or any other route. It calls no LLM."""
    stale: list[StaleModel] = []
    model = None
    hit = system1.lookup(view, question, store.load(view, system1.may_concern(question)), skip)
    if view.has_any([MODEL]) and not (hit and hit.is_confirmed(view)):
        from pensieve.models import matching

        model, stale = matching.for_question(view, question)
        model = model if model and (model.row, 0) not in skip else None
        if model is None and hit and hit.note.type == MODEL and not hit.route.slow:
            model, unserved = matching.first_fresh(view, [hit.note])
            stale = stale or unserved
    if model and view.content(model).meta.get("engine") != "extractive":
        return FirstLook(_from_model(view, model), None, stale)
    if hit is None or hit.route.slow or hit.note.type in (SLOW, MODEL):
        return FirstLook(None, hit, stale, model)
    answer = drift.if_sound(view, system1.from_route(view, question, hit, skip))
    return FirstLook(answer, hit, stale, model)


def _from_model(view: View, model: Note) -> Answer:
    return drift.marked(view, system1.from_model(view, model), hurried=True)


def count_use(view: View, answer: Answer) -> None:
    """Note that a row was used, which decides what goes first when MEMORY.md is full."""
    Journal(view.bank, "questions").add(route=answer.sources[0])


def _explore(
    view: View,
    question: Question,
    hit: system1.RouteMatch | None,
    skip: set[Place],
    options: Options,
    engine: "Llm | None",
) -> Answer:
    from pensieve.ask import learning, system2
    from pensieve.ask.exploration import Exploration

    slow_hit = hit if hit and hit.note.type == SLOW else None
    slow_note = slow_hit.note if slow_hit else None
    run = Exploration(view, question, skip)
    run.searches_commits = options.commits
    if engine:
        from pensieve.ask import llm_explorer

        answer, quote = llm_explorer.explore(run, engine, slow_note)
    else:
        answer, quote = system2.explore(run, slow_note), ""
    answer = answer._replace(language=question.language)
    answer = drift.marked(view, answer, explain=run.is_on_the_point)
    obstacle = "words alone do not show the answer. If a passage has it, confirm that with --right."
    is_in_doubt = answer.outcome != "answered" and any(
        line.drift for line in shown_in(answer.briefing)
    )
    if is_in_doubt:
        obstacle = "the code that the answer cites has changed."
    elif options.answered_by and answer.outcome != "answered":
        obstacle = f"the answer is from {options.answered_by}, and MEMORY.md is committed."
    elif options.learn and (
        learning.is_repeat(view, question, answer) or options.remember or slow_hit
    ):
        try:
            answer = answer._replace(learned=learning.learn(run, answer, quote, slow_hit))
        except learning.NotLearned as error:
            obstacle = str(error)
        except PensieveError as error:
            view.bank.warn(f"Nothing was learned: {error}")
    if options.remember and not answer.learned:
        view.bank.listener.notice(f"Nothing was learned: {obstacle}")
    if slow_note and answer.outcome != "answered":
        return _with_own_lines(view, answer, slow_note)
    return answer


def _with_own_lines(view: View, answer: Answer, slow_note: Note) -> Answer:
    """Add what a person wrote in the slow note."""
    from pensieve.ask.briefing import pointing_at
    from pensieve.routes import slow_notes

    clues, points = slow_notes.own_lines(view, slow_note)
    lines = answer.briefing
    lines.known[:0] = [pointing_at(view, slow_note, clue.text, "Clue", clue.line) for clue in clues]
    if points:  # They say what is missing better than a list of words does.
        own = [pointing_at(view, slow_note, point.text, None, point.line) for point in points]
        lines.explore[:] = [*own, *(line for line in lines.explore if line.source)]
    if not clues:
        return answer
    return answer._replace(outcome="partial", sources=[slow_note.id, *answer.sources])


def take_back(view: View, question: Question, options: Options) -> None:
    """Mark the question's present answer as wrong."""
    from pensieve.ask import learning

    given = answer(view, question, Options(options.slow, learn=False))
    hit = first_look(view, question, wrong.places(view, question)).hit
    learning.unlearn(view, question, given, hit)


def reader(view: View, name: str | None) -> "Llm | None":
    """Return the engine with this name, if there is one and it is an LLM."""
    if name is None:
        return None
    from pensieve.engines.choice import choose

    return choose(view.bank, name).llm(view.bank)
