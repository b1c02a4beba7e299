"""`Pensieve.operations`: the queue of refreshes."""

import builtins

from pensieve.api.context import Context
from pensieve.engines.choice import choose
from pensieve.errors import InputError
from pensieve.models import operations
from pensieve.models.definition import FOLDER
from pensieve.models.operations import CANCELLED, FAILED, QUEUED, RUNNING, Operation
from pensieve.search.view import View


def run_or_start(
    context: Context, queued: list[Operation], *, wait: bool, timeout: float | None = None
) -> list[Operation]:
    """Have a worker run unfinished operations. With `wait`, block until the `queued` ones end."""
    from pensieve.models import worker

    return context.run(lambda bank: worker.run_or_start(bank, queued, wait=wait, timeout=timeout))


class Operations:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[Operation]:
        """List the operations, oldest first. This also restarts the work of a dead worker."""
        run_or_start(self._context, [], wait=False)
        return self._context.read(_visible)

    def show(self, id: str) -> Operation:
        run_or_start(self._context, [], wait=False)
        return self._require(id)

    def latest(self, model: str) -> Operation | None:
        """Return a model's latest refresh operation, or None. Unlike `list`, it starts no work."""
        newest_first = reversed(self._context.read(_visible))
        return next((op for op in newest_first if op.model == model.removeprefix(FOLDER)), None)

    def wait(self, *ids: str, timeout: float | None = None) -> builtins.list[Operation]:
        """Wait for the operations named, or for all that are unfinished."""
        if ids:
            awaited = [self._require(name) for name in ids]
        else:
            awaited = [op for op in self._context.read(_visible) if not op.finished]
        return run_or_start(self._context, awaited, wait=True, timeout=timeout)

    def cancel(self, id: str) -> Operation:
        """Stop an operation. A running one writes nothing, but its call in flight is paid for."""
        name, unfinished = self._require(id).id, (QUEUED, RUNNING)
        cancelled = self._context.run(
            lambda bank: operations.move(bank, name, unfinished, status=CANCELLED, message="")
        )
        if cancelled is None:
            raise InputError(f"{name} has ended already, so there is nothing to cancel.")
        return cancelled

    def retry(self, id: str, *, wait: bool = False, engine: str | None = None) -> Operation:
        """Queue a failed or cancelled operation again, and return the new one."""
        old = self._require(id)
        if old.status not in (FAILED, CANCELLED):
            raise InputError(
                f"{old.id} is {old.status}. Only a failed or cancelled operation can be retried."
            )
        engine = engine or (old.engine if old.engine_chosen else None)
        new = self._context.run(
            lambda bank: operations.enqueue(bank, old.model, choose(bank, engine), force=old.force)
        )
        return run_or_start(self._context, [new], wait=wait)[0]

    def _require(self, id: str) -> Operation:
        for operation in self._context.read(_visible):
            if operation.id in (id, f"op-{id}"):
                return operation
        raise InputError(f"No operation {id!r}. `pensieve ops list` shows the ids.")


def _visible(view: View) -> list[Operation]:
    found = operations.load_all(view.bank)
    return [op for op in found if not view.scope.filters or view.get(FOLDER + op.model)]
