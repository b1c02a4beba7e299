"""`ops`: the queue of refreshes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.cli.options import Anywhere, Engine, Filtered, Wait
from pensieve.cli.output import Output, say
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import WorkError

if TYPE_CHECKING:
    from pensieve.api.results import Operation


Id = Annotated[str, Arg("The operation's id.")]


def list_(context: Filtered) -> Output:
    """List recent operations, oldest first."""
    found = Pensieve(context).operations.list()
    lines = (f"{op.id}  {op.created_at}  {op.status:9}  {op.model}" for op in found)
    return Output({"operations": found}, "\n".join(lines) or "No operations.")


def show(context: Filtered, id: Id) -> Output:
    """Print one operation, and why it failed if it did."""
    operation = Pensieve(context).operations.show(id)
    return Output(
        operation, "\n".join(f"{key}: {value}" for key, value in vars(operation).items() if value)
    )


def wait(
    context: Filtered,
    ids: Annotated[Sequence[str], Arg("Default: all that are unfinished.", "ID")] = (),
    timeout: Annotated[
        float | None, Opt("Give up after this long, with exit code 3.", "SECONDS")
    ] = None,
) -> Output:
    """Wait for operations to finish."""
    found = Pensieve(context).operations.wait(*ids, timeout=timeout)
    code = exit_code(found) if all(op.finished for op in found) else WorkError.exit_code
    return Output(
        {"operations": found},
        "\n".join(report(found)) if found else "Nothing to wait for.",
        exit_code=code,
    )


def cancel(context: Anywhere, id: Id) -> Output:
    """Cancel an operation. The model keeps its text."""
    operation = Pensieve(context).operations.cancel(id)
    return Output(operation, line(operation))


def retry(context: Anywhere, id: Id, wait: Wait = False, engine: Engine = None) -> Output:
    """Queue a failed or cancelled operation again."""
    operation = Pensieve(context).operations.retry(id, wait=wait, engine=engine)
    return Output(operation, "".join(report([operation])), exit_code=exit_code([operation]))


def report(operations: Sequence["Operation"]) -> list[str]:
    """Print the failures on stderr, and return a line for each other operation."""
    for operation in operations:
        if operation.status == "failed":
            say(line(operation))
    return [line(operation) for operation in operations if operation.status != "failed"]


def line(operation: "Operation") -> str:
    if operation.status == "done":
        return f"{operation.model}: {operation.message}"
    if operation.status == "failed":
        return f"{operation.model}: not written. {operation.message}"
    return f"{operation.model}: {operation.status} ({operation.id}). {operation.message}".rstrip()


def exit_code(operations: Sequence["Operation"], *, empty_is_fine: bool = False) -> int:
    """Return 3 if one failed. With `empty_is_fine`, a model with no evidence is no failure."""
    failed = (
        op
        for op in operations
        if op.status == "failed" and not (empty_is_fine and op.cause == "no_evidence")
    )
    return WorkError.exit_code if any(failed) else 0
