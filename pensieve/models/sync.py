"""Automatic upkeep: consolidate, then refresh the stale models that asked for it."""

from pensieve.bank.folder import Bank
from pensieve.bank.scope import Scope
from pensieve.deps import open_view
from pensieve.engines.base import AGENT, EngineError
from pensieve.engines.choice import Choice
from pensieve.errors import InputError
from pensieve.facts.consolidate import Consolidation, consolidate, locked_view
from pensieve.models import guards, operations, pacing, staleness, worker
from pensieve.models import model as models
from pensieve.models.operations import Operation
from pensieve.record import Record
from pensieve.search.view import View


class Skipped(Record):
    id: str
    reason: str
    retry_in_seconds: float | None = None  # None when only a person can unblock it.


class Sync(Record):
    consolidation: Consolidation | None
    operations: list[Operation]
    skipped: list[Skipped]
    error: str | None = None  # Why consolidation failed.


class Consolidated(Consolidation):
    operations: list[Operation]
    models_skipped: list[Skipped]


class SubmittedVerdicts(Consolidated):
    refused: list[str]  # Each verdict that failed the check, with the reason.
    past: list[str]  # The statements that the other verdicts ended.


def consolidate_now(
    bank: Bank, choice: Choice, *, refresh: bool, wait: bool, scope: Scope | None = None
) -> Consolidated:
    """Consolidate a scope and, with `refresh`, refresh its stale models that opted in."""
    scope = scope or bank.default_scope()
    with locked_view(bank, scope) as view:
        result, is_awaited = consolidate(view, choice), _is_awaited(view)
    if not refresh:
        return _without_refreshes(result)
    return _then_refresh(bank, scope, result, choice, is_awaited=is_awaited, wait=wait)


def submit_verdicts(
    bank: Bank, scope: Scope, submission: object, choice: Choice, *, refresh: bool, wait: bool
) -> SubmittedVerdicts:
    """Store the calling agent's verdicts, and consolidate with them. `choice` is for the models."""
    from pensieve.facts import brief

    with locked_view(bank, scope) as view:
        with bank.writing():
            judged = brief.submit(view, submission)
        result = consolidate(view, Choice(AGENT, explicit=True), just_read=judged.read)
        if not judged.read:
            result = result._replace(unfinished=len(brief.waiting(view)))
        is_awaited = _is_awaited(view)
    result = result._replace(dropped=len(judged.refused))
    if refresh:
        done = _then_refresh(bank, scope, result, choice, is_awaited=is_awaited, wait=wait)
    else:
        done = _without_refreshes(result)
    return SubmittedVerdicts(**vars(done), refused=judged.refused, past=judged.past)


def _is_awaited(view: View) -> bool:
    """Whether any model is refreshed after a consolidation."""
    definitions = filter(None, (model.definition for model in models.load_all(view)))
    return any(definition.refresh_after_consolidation for definition in definitions)


def _without_refreshes(result: Consolidation) -> Consolidated:
    return Consolidated(**vars(result), operations=[], models_skipped=[])


def _then_refresh(
    bank: Bank, scope: Scope, result: Consolidation, choice: Choice, *, is_awaited: bool, wait: bool
) -> Consolidated:
    # Checking staleness would index the new observations, so skip it if no model opted in.
    queued, skipped = _queue_stale(bank, scope, choice) if is_awaited else ([], [])
    started = worker.run_or_start(bank, queued, wait=wait)
    return Consolidated(**vars(result), operations=started, models_skipped=skipped)


def _queue_stale(bank: Bank, scope: Scope, choice: Choice) -> tuple[list[Operation], list[Skipped]]:
    """Queue the stale models that opted in. Returns the operations, and the models that must wait."""
    queued, skipped = [], []
    with open_view(bank, scope) as view:
        for model in models.load_all(view):
            wants = model.definition and model.definition.refresh_after_consolidation
            if not wants or staleness.of(view, model).is_fresh:
                continue
            try:
                guards.require_refreshable(view, model, choice, force=False, automatic=True)
                choice.require_readable(bank, model.note.path)
            except InputError as error:
                skipped.append(Skipped(model.id, str(error)))
                continue
            if delay := pacing.for_model(bank, model):
                skipped.append(Skipped(model.id, delay.reason, round(delay.seconds, 1)))
            else:
                queued.append(operations.enqueue(bank, model.id, choice, automatic=True))
    return queued, skipped


def sync(bank: Bank, choice: Choice, scope: Scope | None = None) -> Sync:
    """Consolidate, refresh stale models, and finish any operations that a dead worker left."""
    scope = scope or bank.default_scope()
    consolidation, error = None, None
    if not pacing.for_job(bank, pacing.CONSOLIDATE):
        try:
            with locked_view(bank, scope) as view:
                consolidation = consolidate(view, choice, automatic=True)
        except EngineError as failure:
            error = str(failure)
        if error or (consolidation and consolidation.llm_calls):
            pacing.record(bank, pacing.CONSOLIDATE, engine_failed=bool(error))
    queued, skipped = _queue_stale(bank, scope, choice)
    ours = {operation.id for operation in queued}
    done = worker.wait_for(
        bank, [op for op in operations.load_all(bank) if op.id in ours or not op.finished]
    )
    if delay := pacing.for_job(bank, pacing.CONSOLIDATE):
        skipped.append(Skipped(pacing.CONSOLIDATE, delay.reason, round(delay.seconds, 1)))
    return Sync(consolidation, done, skipped, error)
