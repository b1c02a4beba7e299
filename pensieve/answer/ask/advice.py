"""The last lines of an answer: what is in doubt, and what would make the next one surer."""

from typing import TYPE_CHECKING

from pensieve.answer.ask import briefing, standing, system1
from pensieve.answer.ask.answer import CONFIRM, Briefing, Remark
from pensieve.search.ranking.confidence import PARTIAL
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.escape import one_line
from pensieve.text.phrases import say
from pensieve.text.question import Question

if TYPE_CHECKING:
    from pensieve.models.states import StaleModel


def added(project: View, question: Question, found: Briefing) -> Briefing:
    """Return the briefing with its doubts explained, and commands that make the next one surer."""
    found = briefing.explained(found, question, hurried=found.system == 1)
    found = found.adding(*(_not_used(project, model) for model in found.stale_models))
    if (first := found.first) and _is_worth_confirming(question, found, first):
        place = f"{project.bank.shown_path(first.path)}:{first.line}"
        command = project.command("ask", one_line(question.text), "--right", place)
        phrase = "If a passage answers this, confirm it with its place: `{command}`"
        found = found.adding(Remark(say(question.language, phrase, command=command), CONFIRM))
    return found


def _not_used(view: View, model: "StaleModel") -> Hit:
    """Return a line on why a model did not answer, and what to run."""
    from pensieve.models import staleness, states

    state = states.describe(model.state, model.reasons)
    text = f"{state}. Run `{staleness.advice(view, model.id)}`."
    note = view.get(f"models/{model.id}") or view.require(model.id)
    return Hit.naming(view, note, text, "Model not used")


def _is_worth_confirming(question: Question, found: Briefing, first: Hit) -> bool:
    """Whether a reader's word on the first hit could be learned, and would make it an answer."""
    if found.outcome != PARTIAL or found.via == "model" or first.doubts:
        return False
    if system1.obstacle(question, confirmed=True) or system1.goes_by_date(question, first.note):
        return False
    if first.is_of_an_entry:
        return True
    return standing.Vouched(first.note, first.whole().passage).holds(found.view)
