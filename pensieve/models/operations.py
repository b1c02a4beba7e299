"""The queue of refreshes: one JSON file per operation, in `.state/ops/`."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.engines.choice import Choice
from pensieve.errors import WorkError
from pensieve.models.definition import FOLDER
from pensieve.record import Record
from pensieve.text import dates

QUEUED, RUNNING, DONE, FAILED, CANCELLED = "queued", "running", "done", "failed", "cancelled"
NO_EVIDENCE = "no_evidence"
RETRIED = ("engine", "worker")  # The causes of failure after which automatic work tries again.
_KEPT = 100


class NoEvidence(WorkError):
    """Raised when there is no evidence to write a model from."""


class Operation(Record):
    id: str
    model: str
    status: str
    engine: str
    created_at: str
    force: bool = False
    automatic: bool = False
    engine_chosen: bool = False
    attempts: int = 0
    finished_at: str | None = None
    message: str = ""
    cause: str | None = None  # Why it failed: no_evidence, refused, engine or worker.

    @property
    def finished(self) -> bool:
        return self.status not in (QUEUED, RUNNING)


def load_all(bank: Bank) -> list[Operation]:
    """Return all stored operations, oldest first."""
    found = []
    for path in sorted(bank.root.glob(".state/ops/*.json")):
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads(bank.state_to_read(f"ops/{path.name}").read_bytes())
            # Skip operations that came with a clone or a copy: they would spend the user's tokens.
            if stored["place"] == _place(bank):
                found.append((stored["order"], Operation(**stored["operation"])))
    return [operation for _, operation in sorted(found, key=lambda entry: entry[0])]


def unfinished(bank: Bank) -> list[Operation]:
    return [operation for operation in load_all(bank) if not operation.finished]


def get(bank: Bank, operation_id: str) -> Operation | None:
    return next((operation for operation in load_all(bank) if operation.id == operation_id), None)


def enqueue(
    bank: Bank, model_id: str, choice: Choice, *, force: bool = False, automatic: bool = False
) -> Operation:
    """Queue a refresh. If one is already queued for the model, merge this request into it."""
    choice.require_readable(bank, f"{FOLDER}{model_id}.md")
    with bank.lock("ops"):
        operations = load_all(bank)
        waiting = next(
            (op for op in operations if op.model == model_id and op.status == QUEUED), None
        )
        if waiting and automatic:
            return waiting
        for old in [op for op in operations if op.finished][:-_KEPT]:
            bank.state(f"ops/{old.id}.json").unlink(missing_ok=True)
        operation = waiting or Operation(
            f"op-{os.urandom(4).hex()}", model_id, QUEUED, choice.name, dates.now()
        )
        settings = {"engine": choice.name, "engine_chosen": choice.explicit, "automatic": automatic}
        return _save(bank, operation, force=force or operation.force, **settings)


def move(bank: Bank, operation_id: str, when: tuple[str, ...], **changes: Any) -> Operation | None:
    """Update an operation only if its status is in `when`, so just one process wins a race."""
    with bank.lock("ops"):
        operation = get(bank, operation_id)
        return _save(bank, operation, **changes) if operation and operation.status in when else None


def cancel(bank: Bank, operation_id: str, message: str) -> Operation | None:
    """Cancel an operation, or return None if it has ended already."""
    return move(bank, operation_id, (QUEUED, RUNNING), status=CANCELLED, message=message)


def _save(bank: Bank, operation: Operation, **changes: Any) -> Operation:
    operation = operation._replace(**changes)
    if operation.finished:
        operation = operation._replace(finished_at=dates.now())
    stored = {
        "place": _place(bank),
        "order": [operation.created_at, time.time()],
        "operation": vars(operation),
    }
    files.write(bank.state(f"ops/{operation.id}.json"), json.dumps(stored).encode())
    return operation


def _place(bank: Bank) -> int:
    return (bank.root / ".state").stat().st_ino
