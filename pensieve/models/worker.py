"""Carrying out queued operations. Whichever process holds the worker lock is the worker."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress

from pensieve.bank import processes
from pensieve.bank.folder import Bank, Busy
from pensieve.bank.note import MODEL
from pensieve.deps import open_view
from pensieve.engines.base import EngineError
from pensieve.errors import InputError, PensieveError
from pensieve.models import model as models
from pensieve.models import operations, pacing
from pensieve.models.definition import FOLDER
from pensieve.models.operations import (
    DONE,
    FAILED,
    NO_EVIDENCE,
    QUEUED,
    RUNNING,
    NoEvidence,
    Operation,
)
from pensieve.search.view import View

_MAX_ATTEMPTS = 3
_POLL_SECONDS = 0.1
_CAUSES = {
    NoEvidence: NO_EVIDENCE,
    EngineError: "engine",
    InputError: "refused",
    PensieveError: "worker",
}


def start(bank: Bank) -> None:
    """Start a background worker if there are unfinished operations and no worker is running."""
    if operations.unfinished(bank) and not bank.is_locked("worker"):
        processes.detach(bank, "worker")


def run_or_start(
    bank: Bank, queued: list[Operation], *, wait: bool, timeout: float | None = None
) -> list[Operation]:
    """Wait for the operations, or else leave them to a background worker. Returns them."""
    if wait:
        if unfinished := [operation.model for operation in queued if not operation.finished]:
            bank.listener.notice(f"Refreshing {', '.join(unfinished)}…")
        return wait_for(bank, queued, timeout)
    start(bank)
    return queued


def drain(bank: Bank, *, patience: float = 2.0, enough: Callable[[], bool] = lambda: False) -> None:
    """Run operations until the queue is empty or `enough()`, unless another worker has the lock."""
    # Check the queue again after releasing the lock: a process that queued at the last moment saw
    # the lock held, and started no worker.
    while operations.unfinished(bank) and not enough():
        with ExitStack() as stack:
            try:
                stack.enter_context(bank.lock("worker", wait=patience))
            except Busy:
                return
            _adopt_orphans(bank)
            while not enough() and (batch := _next(bank)):
                _run(bank.reloaded(), batch)


def wait_for(
    bank: Bank, awaited: Sequence[Operation], timeout: float | None = None
) -> list[Operation]:
    """Wait for operations and return them. With no timeout, run them here if no worker does."""
    deadline = None if timeout is None else time.monotonic() + timeout
    ids = [operation.id for operation in awaited]

    def current() -> list[Operation]:
        found = {operation.id: operation for operation in operations.load_all(bank)}
        return [found[name] for name in ids if name in found]

    def finished() -> bool:
        now = current()
        bank.listener.progress("Refreshing", sum(operation.finished for operation in now), len(now))
        return all(operation.finished for operation in now)

    while not finished() and (deadline is None or time.monotonic() < deadline):
        if deadline is None:
            drain(bank, patience=_POLL_SECONDS, enough=finished)
        else:
            start(bank)
            time.sleep(_POLL_SECONDS * 5)
    start(bank)
    return current()


def _adopt_orphans(bank: Bank) -> None:
    """Requeue or fail the running operations. We hold the lock, so their worker has died."""
    for orphan in (op for op in operations.load_all(bank) if op.status == RUNNING):
        if orphan.attempts >= _MAX_ATTEMPTS:
            message = f"Its worker died {orphan.attempts} times. The previous text is kept."
            _end(bank, orphan, message, cause="worker")
        else:
            message = "Its worker died; trying again."
            operations.move(bank, orphan.id, (RUNNING,), status=QUEUED, message=message)


def _next(bank: Bank) -> list[Operation]:
    """Claim the queued operation whose model depends on the fewest others, and its companions."""
    from pensieve.models.inputs import depth

    while waiting := {op.model: op for op in operations.load_all(bank) if op.status == QUEUED}:
        with open_view(bank) as view:
            first = min(waiting.values(), key=lambda op: depth(view, op.model))
            batch = [first]
            with suppress(PensieveError):  # The refresh reports any fault.
                batch = _with_companions(view, first, waiting)
        claimed = [
            operations.move(bank, op.id, (QUEUED,), status=RUNNING, attempts=op.attempts + 1)
            for op in batch
        ]
        if any(claimed):
            return list(filter(None, claimed))
    return []


def _with_companions(
    view: View, first: Operation, waiting: Mapping[str, Operation]
) -> list[Operation]:
    """Return the operations that can share a request with `first`, which is among them.

    One whose worker has died goes alone, since it may have been the cause.
    """
    from pensieve.models import groups

    own = view.get(FOLDER + first.model)
    if own is None or first.attempts:
        return [first]
    alike = []
    for op in waiting.values():
        if (op.engine, op.automatic) == (first.engine, first.automatic) and not op.attempts:
            note = view.get(FOLDER + op.model)
            if note and (note.type, note.tags) == (MODEL, own.tags):
                alike.append(models.load(view, note))
    batches = ([waiting[model.id] for model in group] for group in groups.of(view, alike))
    return next((batch for batch in batches if first in batch), [first])


def _run(bank: Bank, batch: Sequence[Operation]) -> None:
    from pensieve.models.refresh import refresh

    due = []
    for operation in batch:
        if operation.automatic and (delay := _delay(bank, operation)):
            operations.cancel(bank, operation.id, f"Put off: {delay.reason}.")
        else:
            due.append(operation)
    outcomes = refresh(bank, due) if due else {}
    for operation in due:
        outcome = outcomes[operation.model]
        if isinstance(outcome, PensieveError):
            cause = next(name for kind, name in _CAUSES.items() if isinstance(outcome, kind))
            _end(bank, operation, str(outcome), cause)
        else:
            again = " (picked up again after its worker died)" if operation.attempts > 1 else ""
            _end(bank, operation, outcome + again, cause=None)


def _end(bank: Bank, operation: Operation, message: str, cause: str | None) -> None:
    """Record that a running operation is done or, if there is a `cause`, has failed."""
    pacing.record(bank, FOLDER + operation.model, engine_failed=cause in operations.RETRIED)
    status = FAILED if cause else DONE
    operations.move(bank, operation.id, (RUNNING,), status=status, cause=cause, message=message)


def _delay(bank: Bank, operation: Operation) -> pacing.Delay | None:
    with suppress(PensieveError), open_view(bank) as view:  # The refresh reports any fault.
        return pacing.for_model(bank, models.require(view, operation.model))
    return None
