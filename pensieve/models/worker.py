"""Carrying out queued operations. Whichever process holds the worker lock is the worker."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pensieve.bank import processes
from pensieve.bank.folder import Bank, Busy
from pensieve.engines.base import EngineError
from pensieve.engines.choice import Choice
from pensieve.errors import InputError, PensieveError
from pensieve.models import model as models
from pensieve.models import operations, pacing
from pensieve.models.definition import FOLDER
from pensieve.models.operations import (
    CANCELLED,
    DONE,
    FAILED,
    NO_EVIDENCE,
    QUEUED,
    RUNNING,
    Operation,
)
from pensieve.search.view import open_view

_MAX_ATTEMPTS = 3
_POLL_SECONDS = 0.1


def start(bank: Bank) -> None:
    """Start a background worker if there are unfinished operations and no worker is running."""
    if _unfinished(bank) and not bank.is_locked("worker"):
        processes.detach(bank, "worker")


def run_or_start(
    bank: Bank, queued: list[Operation], *, wait: bool, timeout: float | None = None
) -> list[Operation]:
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
    while _unfinished(bank) and not enough():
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


def _unfinished(bank: Bank) -> list[Operation]:
    return [operation for operation in operations.load_all(bank) if not operation.finished]


def _adopt_orphans(bank: Bank) -> None:
    """Requeue, cancel or fail running operations. We hold the lock, so their worker has died."""
    unfinished = _unfinished(bank)
    waiting = {operation.model for operation in unfinished if operation.status == QUEUED}
    for orphan in (operation for operation in unfinished if operation.status == RUNNING):
        if orphan.attempts >= _MAX_ATTEMPTS:
            message = f"Its worker died {orphan.attempts} times. The previous text is kept."
            operations.move(
                bank, orphan.id, (RUNNING,), status=FAILED, cause="worker", message=message
            )
            pacing.record(bank, FOLDER + orphan.model, engine_failed=True)
        elif orphan.model in waiting and not orphan.force:
            operations.move(
                bank,
                orphan.id,
                (RUNNING,),
                status=CANCELLED,
                message="Its worker died; a later one follows.",
            )
        else:
            operations.move(
                bank, orphan.id, (RUNNING,), status=QUEUED, message="Its worker died; trying again."
            )


def _next(bank: Bank) -> Operation | None:
    from pensieve.models.refresh import in_dependency_order

    while waiting := {op.model: op for op in _unfinished(bank) if op.status == QUEUED}:
        with open_view(bank) as view:
            first = waiting[in_dependency_order(view, list(waiting))[0]]
        attempts = first.attempts + 1
        if claimed := operations.move(bank, first.id, (QUEUED,), status=RUNNING, attempts=attempts):
            return claimed
    return None


def _run(bank: Bank, operation: Operation) -> None:
    from pensieve.models import refresh

    def wanted() -> bool:
        now = operations.get(bank, operation.id)
        return now is None or now.status == RUNNING

    status, cause = DONE, None
    try:
        if operation.automatic and (delay := _delay(bank, operation)):
            operations.move(
                bank,
                operation.id,
                (RUNNING,),
                status=CANCELLED,
                message=f"Put off: {delay.reason}.",
            )
            return
        choice = Choice(operation.engine, operation.engine_chosen)
        options = {"force": operation.force, "automatic": operation.automatic}
        message = refresh.refresh(bank, operation.model, choice, wanted=wanted, **options)
    except PensieveError as error:
        causes = {
            refresh.NoEvidence: NO_EVIDENCE,
            EngineError: "engine",
            InputError: "refused",
            PensieveError: "worker",
        }
        status, message = FAILED, str(error)
        cause = next(name for kind, name in causes.items() if isinstance(error, kind))
    pacing.record(bank, FOLDER + operation.model, engine_failed=cause in ("engine", "worker"))
    if cause is None and operation.attempts > 1:
        message += " (picked up again after its worker died)"
    operations.move(bank, operation.id, (RUNNING,), status=status, cause=cause, message=message)


def _delay(bank: Bank, operation: Operation) -> pacing.Delay | None:
    with open_view(bank) as view:
        return pacing.for_model(bank, models.require(view, operation.model))
