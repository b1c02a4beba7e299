import signal
import time
from typing import Annotated

from pensieve.cli import facts, ops
from pensieve.cli.options import Engine, Found, Opened
from pensieve.cli.output import Output, say
from pensieve.cli.spec import Opt
from pensieve.errors import InputError, WorkError
from pensieve.models.sync import Sync


def watch(
    bank: Found,
    poll: Annotated[
        bool, Opt("--poll", "Look every second, where the file system sends no events.")
    ] = False,
    debounce: Annotated[
        float, Opt("--debounce", "How long the bank must be quiet before a pass.", "SECONDS")
    ] = 2.0,
    engine: Engine = None,
) -> Output:
    """Consolidate and refresh as notes change, until stopped."""
    from pensieve.engines.choice import choose
    from pensieve.models.watcher import Watcher

    if not 0 < debounce <= 3600:
        raise InputError(
            f"--debounce must be more than 0 and at most 3600 seconds; got {debounce}."
        )
    choose(bank.reloaded(), engine)
    passes, standing = 0, set[str]()

    def log(message: str) -> None:
        say(f"{time.strftime('%H:%M:%S')} {message}")

    def on_pass(result: Sync) -> None:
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
        Watcher(bank, engine, poll=poll, debounce=debounce).run(on_pass, log)
    except KeyboardInterrupt:
        log("Stopped")
    return Output({"passes": passes})


def sync(pensieve: Opened, bank: Found, engine: Engine = None) -> Output:
    """Consolidate, then refresh the stale auto-refresh models."""
    result = pensieve.sync(engine=engine)
    code = ops.exit_code(result.operations, empty_is_fine=True)
    if result.error:
        code = WorkError.exit_code
    return Output(
        result,
        "\n".join([*_actions(result), *_waiting(result)]) or "Nothing to do.",
        exit_code=code,
        changed=bank,
    )


def _actions(result: Sync) -> list[str]:
    done = result.consolidation
    lines = [facts.describe(done)] if done and (done.changed or done.skipped) else []
    if result.error:
        lines.append(f"Consolidation failed: {result.error}")
    return lines + [
        ("Refreshed " if op.status == "done" else "") + ops.line(op) for op in result.operations
    ]


def _waiting(result: Sync) -> list[str]:
    return [f"{skipped.id}: put off: {skipped.reason}" for skipped in result.skipped]
