"""`ask` from end to end: a fresh model, else a route, else System 2 and what it learns."""

from typing import TYPE_CHECKING

from pensieve.ask import drift, system1
from pensieve.ask.answer import CONFIRM, Answer, Line, shown_in
from pensieve.bank.journal import Journal
from pensieve.bank.note import MODEL, SLOW, Note
from pensieve.errors import InputError, PensieveError
from pensieve.models.verdict import StaleModel, describe, waits_for_notes
from pensieve.record import Record
from pensieve.routes import store, wrong
from pensieve.search.view import Place, View
from pensieve.text.escape import one_line
from pensieve.text.phrases import say
from pensieve.text.question import Question
from pensieve.text.secrets import refuse_secret

if TYPE_CHECKING:
    from pensieve.engines.base import Engine


class Options(Record):
    slow: bool = False
    learn: bool = True
    remember: bool = False
    wrong: bool = False
    engine: str | None = None
    right: str | None = None


class FirstLook(Record):
    answer: Answer | None
    hit: system1.RouteMatch | None  # The row that matched, whether or not it gave the answer.
    stale: list[StaleModel]
    draft: Note | None = None  # A fresh model of this question that no reader has written.


def ask(view: View, text: str, options: Options) -> Answer:
    question = view.question(text)
    engine = None if options.engine is None else _llm(view, options.engine)
    if options.wrong:
        _take_back(view, question, options)
        options = options._replace(learn=options.remember)
    if options.right is not None:
        from pensieve.ask import confirming

        confirming.confirm(view, question, options.right)
    skip = marked_wrong(view, question)
    look = first_look(view.own, question, skip)
    answer = _answer(view, question, look, skip, options, engine)
    if options.right is not None:
        answer = answer._replace(learned="route")
    elif options.learn and answer.system == 1:
        count_use(view, answer)
    for model in look.stale:
        note = view.get(f"models/{model.id}")
        by_agent = note is not None and view.content(note).meta.get("engine") == "agent"
        command = view.command("model", "brief" if by_agent else "refresh", model.id)
        command = view.command("review") if waits_for_notes(model.reasons) else command
        advice = f"{describe(model.state, model.reasons)}. Run `{command}`."
        answer.briefing.explore.append(Line(advice, f"models/{model.id}", "Model not used"))
    answer.briefing.explore.extend(_how_to_confirm(view, question, answer))
    answer = answer._replace(stale_models=look.stale, language=question.language)
    if not view.layers:
        return answer
    from pensieve.ask import across_banks

    return across_banks.labelled(view, answer)


def marked_wrong(view: View, question: Question) -> set[Place]:
    """The passages that are marked as wrong answers to a question, here or in their own layer."""
    places = wrong.places(view, question)
    if view.layers:
        from pensieve.ask import layer_routes

        places |= layer_routes.marked_wrong(view, question)
    return places


def _answer(
    view: View,
    question: Question,
    look: FirstLook,
    skip: set[Place],
    options: Options,
    engine: "Engine | None",
) -> Answer:
    """System 1's answer if it has one, or else System 2's. A draft model only adds to either."""
    draft = None if options.slow or engine else look.draft
    answer = None if options.slow else look.answer
    if view.layers and not options.slow:
        from pensieve.ask import across_banks

        answer = across_banks.at_once(view, question, answer, skip)
    # An LLM is a reader, so it is asked about a route that nobody has confirmed.
    if answer is None or (engine and answer.via == "route" and answer.outcome != "answered"):
        options = options._replace(learn=False, remember=False) if draft else options
        answer = _explore(view, question, look.hit, skip, options, engine)
    if draft is None:
        return answer
    return system1.with_draft(view.own, answer, draft)


def _how_to_confirm(view: View, question: Question, answer: Answer) -> list[Line]:
    """For a partial answer, the command that confirms its first passage, if that may be learned."""
    first = next((line for line in shown_in(answer.briefing) if line.label != "Clue"), None)
    if answer.outcome != "partial" or answer.via == "model" or not first or not first.path:
        return []
    from pensieve.ask.learning import goes_by_date, obstacle

    note = view.get(first.source or "")
    if first.drift or obstacle(question, confirmed=True) or (note and goes_by_date(question, note)):
        return []
    is_in_a_layer = view.layer_of_id(first.source or "")
    place = f"{first.source if is_in_a_layer else view.bank.shown_path(first.path)}:{first.line}"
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
    answer = _if_sound(view, system1.from_route(view, question, hit, skip))
    return FirstLook(answer, hit, stale, model)


def _if_sound(view: View, answer: Answer | None) -> Answer | None:
    """The route's own passage is sound, but the briefing may quote another that is not."""
    marked = answer and drift.marked(view, answer, hurried=True)
    return marked if marked and answer and marked.outcome == answer.outcome else None


def _from_model(view: View, model: Note) -> Answer:
    return drift.marked(view, system1.from_model(view, model), hurried=True)


def count_use(view: View, answer: Answer) -> None:
    """Note that a row was used, which decides what goes first when MEMORY.md is full."""
    if not view.layer_of_id(answer.sources[0]):
        Journal(view.bank, "questions").add(route=answer.sources[0])


def _explore(
    view: View,
    question: Question,
    hit: system1.RouteMatch | None,
    skip: set[Place],
    options: Options,
    engine: "Engine | None",
) -> Answer:
    from pensieve.ask import learning, system2
    from pensieve.ask.exploration import Exploration

    slow_hit = hit if hit and hit.note.type == SLOW else None
    slow_note = slow_hit.note if slow_hit else None
    run = Exploration(view, question, skip)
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
    elif layer := learning.leading_layer(view, answer):
        obstacle = f"the answer is from the bank {layer}, and MEMORY.md is committed."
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
    if view.layers and not engine:
        from pensieve.ask import across_banks

        answer = across_banks.with_other_banks(run.ranker, answer, run.matches)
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


def _take_back(view: View, question: Question, options: Options) -> None:
    """The answer that was just given is the one that the same files give again."""
    from pensieve.ask import learning

    refuse_secret(question.text)
    skip = marked_wrong(view, question)
    look = first_look(view.own, question, skip)
    answer = _answer(view, question, look, skip, Options(options.slow, learn=False), None)
    if not learning.unlearn(view, question, answer, look.hit):
        raise InputError(
            "The bank gives no answer to that question, so there is none to mark wrong."
        )


def _llm(view: View, name: str) -> "Engine | None":
    from pensieve.engines.choice import choose

    engine = choose(view.bank, name).make(view.bank)
    return engine if engine.can_read else None
