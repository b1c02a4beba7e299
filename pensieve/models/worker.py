"""Carrying out queued operations. Whichever process holds the worker lock is the worker."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pensieve.bank import processes
from pensieve.bank.folder import Bank, Busy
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
            while not enough() and (operation := _next(bank)):
                _run(bank.reloaded(), operation)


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


def _next(bank: Bank) -> Operation | None:
    """Claim the queued operation whose model depends on the fewest others."""
    from pensieve.models.inputs import in_dependency_order

    while waiting := {op.model: op for op in operations.load_all(bank) if op.status == QUEUED}:
        with open_view(bank) as view:
            first = waiting[in_dependency_order(view, list(waiting))[0]]
        attempts = first.attempts + 1
        if claimed := operations.move(bank, first.id, (QUEUED,), status=RUNNING, attempts=attempts):
            return claimed
    return None


def _run(bank: Bank, operation: Operation) -> None:
    from pensieve.models.refresh import refresh

    try:
        if operation.automatic and (delay := _delay(bank, operation)):
            operations.cancel(bank, operation.id, f"Put off: {delay.reason}.")
            return
        message = refresh(bank, operation)
    except PensieveError as error:
        cause = next(name for kind, name in _CAUSES.items() if isinstance(error, kind))
        _end(bank, operation, str(error), cause)
        return
    if operation.attempts > 1:
        message += " (picked up again after its worker died)"
    _end(bank, operation, message, cause=None)


def _end(bank: Bank, operation: Operation, message: str, cause: str | None) -> None:
    """Record that a running operation is done or, if there is a `cause`, has failed."""
    pacing.record(bank, FOLDER + operation.model, engine_failed=cause in operations.RETRIED)
    status = FAILED if cause else DONE
    operations.move(bank, operation.id, (RUNNING,), status=status, cause=cause, message=message)


def _delay(bank: Bank, operation: Operation) -> pacing.Delay | None:
    with open_view(bank) as view:
        return pacing.for_model(bank, models.require(view, operation.model))
