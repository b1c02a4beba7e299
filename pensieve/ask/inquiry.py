"""One System 2 run from start to finish: explore, answer, learn."""

from typing import TYPE_CHECKING

from pensieve.ask import learning, system2
from pensieve.ask.answer import Answer, Line
from pensieve.ask.exploration import Exploration
from pensieve.ask.system1 import Hit
from pensieve.bank.note import SLOW
from pensieve.errors import PensieveError
from pensieve.routes import slow_notes
from pensieve.search.view import View

if TYPE_CHECKING:
    from pensieve.engines.llm import LlmEngine


def inquire(
    view: View,
    text: str,
    hit: Hit | None,
    *,
    learn: bool,
    remember: bool,
    engine: "LlmEngine | None",
) -> Answer:
    """`hit` is the row that System 1 matched and did not answer from, if there is one."""
    slow_hit = hit if hit and hit.route.slow and hit.note.type == SLOW else None
    slow_note = slow_hit.note if slow_hit else None
    run = Exploration(view, text)
    if engine:
        from pensieve.ask import llm_explorer

        answer, quote = llm_explorer.explore(run, engine, slow_note)
    else:
        system2.explore(run, slow_note)
        answer = system2.conclude(run, slow_note)
        quote = next((line.text.partition("\n")[0] for line in answer.briefing.known), "")

    if learn and (learning.is_repeat(view, run.question, answer) or remember or slow_hit):
        try:
            answer = answer._replace(
                learned=learning.learn(view, run.question, answer, quote, slow_hit)
            )
        except PensieveError as error:
            view.bank.warn(f"Nothing was learned: {error}")
    if slow_note and answer.outcome != "answered":
        clues, open_points = slow_notes.own_lines(view, slow_note)
        answer.briefing.known[:0] = [Line(*clue, "Clue") for clue in clues]
        if open_points:  # They say what is missing better than a list of words does.
            answer.briefing.explore[:] = [
                *(Line(*point) for point in open_points),
                *(line for line in answer.briefing.explore if line.source),
            ]
        if clues:
            answer = answer._replace(outcome="partial", sources=[slow_note.id, *answer.sources])
    return answer
