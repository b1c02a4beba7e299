"""`Pensieve.fix`: settling what `review` lists, first with no reader, and then with an LLM."""

from functools import partial

from pensieve import deps
from pensieve.api.context import Context
from pensieve.engines.base import EngineError
from pensieve.engines.choice import Choice, choose
from pensieve.engines.llm import Llm
from pensieve.models import model as models
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.upkeep.review import cases, items
from pensieve.upkeep.review import fix as fixes
from pensieve.upkeep.review.cases import UNSURE, Repair


class Fixed(Record):
    repairs: list[Repair]
    left: list[str]  # The ids that `review` lists now.
    engine: str
    tokens: int
    error: str  # Why the engine stopped, if it did. What was done before that is kept.


def fix(context: Context, engine: str | None, *, dry_run: bool) -> Fixed:
    choice, error = context.run(lambda bank: choose(bank, engine)), ""
    repairs = context.write(lambda view: list(fixes.merge_pins(view, dry_run=dry_run)))
    repairs += context.write(
        lambda view: list(fixes.follow_moves(view, fixes.editable_notes(view), dry_run=dry_run))
    )
    llm = context.run(partial(choice.llm, automatic=True))
    try:
        if llm:
            context.read(lambda view: _read(context, view, choice, llm, repairs, dry_run))
    except EngineError as failure:
        error = str(failure)
    left = context.read(lambda view: items.review(view, Audience(view)).items)
    return Fixed(
        repairs, [one.id for one in left], choice.name, llm.ledger.tokens if llm else 0, error
    )


def _read(
    context: Context, view: View, choice: Choice, llm: Llm, repairs: list[Repair], dry_run: bool
) -> None:
    """Have the LLM read each stale note and claim, and add what comes of it to `repairs`."""
    (view,) = choice.readable([view])
    audience = Audience.of_page(view) if choice.is_repositorys else Audience(view)
    unwritten = {one.id for one in repairs if dry_run}
    stale = [
        cases.of_note(view, note, audience)
        for note in fixes.editable_notes(view)
        if note.id not in unwritten and deps.certain(deps.doubts(view, note))
    ]
    stale += (cases.of_model(view, model) for model in models.load_all(view) if model.definition)
    repairs += (Repair(one.note.id, UNSURE, why=one.obstacle) for one in stale if one.obstacle)
    for batch in cases.batches([case for case in stale if case.statements and not case.obstacle]):
        for case, verdicts in zip(batch, cases.judge(view, llm, batch), strict=True):
            settle = partial(fixes.settle, case=case, verdicts=verdicts, dry_run=dry_run)
            repairs += context.write(settle)
