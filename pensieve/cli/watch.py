import signal
import time
from typing import TYPE_CHECKING, Annotated

from pensieve.api import for_cli
from pensieve.cli import consolidate, ops
from pensieve.cli.options import Engine, Found, Opened
from pensieve.cli.output import Output, say
from pensieve.cli.spec import Opt
from pensieve.errors import InputError, WorkError

if TYPE_CHECKING:
    from pensieve.api.results import Sync


def watch(
    context: Found,
    poll: Annotated[
        bool, Opt("--poll", "Look every second, where the file system sends no events.")
    ] = False,
    debounce: Annotated[
        float, Opt("--debounce", "How long the bank must be quiet before a pass.", "SECONDS")
    ] = 2.0,
    engine: Engine = None,
) -> Output:
    """Consolidate and refresh as notes change, until stopped."""

    if not 0 < debounce <= 3600:
        raise InputError(
            f"--debounce must be more than 0 and at most 3600 seconds; got {debounce}."
        )
    passes, standing = 0, set[str]()

    def log(message: str) -> None:
        say(f"{time.strftime('%H:%M:%S')} {message}")

    def on_pass(result: "Sync") -> None:
        nonlocal passes, standing
        passes += 1
        waiting = _waiting(result)
        for line in (*_actions(result), *(line for line in waiting if line not in standing)):
            log(line)
        standing = set(waiting)

    # SIGINT is set too, because a shell starts background jobs with it ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        for_cli.watch(context, engine, on_pass, log, poll=poll, debounce=debounce)
    except KeyboardInterrupt:
        log("Stopped")
    return Output({"passes": passes})


def sync(pensieve: Opened, engine: Engine = None) -> Output:
    """Consolidate, then refresh the stale auto-refresh models."""
    result = pensieve.sync(engine=engine)
    code = ops.exit_code(result.operations, empty_is_fine=True)
    if result.error:
        code = WorkError.exit_code
    return Output(
        result,
        "\n".join([*_actions(result), *_waiting(result)]) or "Nothing to do.",
        exit_code=code,
    )


def _actions(result: "Sync") -> list[str]:
    done = result.consolidation
    lines = [consolidate.describe(done)] if done and (done.changed or done.skipped) else []
    if result.error:
        lines.append(f"Consolidation failed: {result.error}")
    return lines + [
        ("Refreshed " if op.status == "done" else "") + ops.line(op) for op in result.operations
    ]


def _waiting(result: "Sync") -> list[str]:
    return [f"{skipped.id}: put off: {skipped.reason}" for skipped in result.skipped]
