"""`consolidate`, and `sync` and `watch`, which also refresh the models."""

import signal
import time
from typing import TYPE_CHECKING, Annotated, Any

from pensieve.api import actions, for_cli
from pensieve.api.client import Pensieve
from pensieve.api.display import count, shorten
from pensieve.api.inputs import read_json
from pensieve.cli import ops
from pensieve.cli.options import Anywhere, Engine, Filtered, Found, Wait
from pensieve.cli.output import Output, an_item_a_line, say
from pensieve.cli.spec import Opt
from pensieve.errors import InputError, WorkError

if TYPE_CHECKING:
    from pensieve.api.results import Consolidated, Consolidation, Sync


def consolidate(
    context: Filtered,
    brief: Annotated[
        bool, Opt("Print the unjudged facts as JSON, for you to say which replace which.")
    ] = False,
    submit: Annotated[
        str | None, Opt("JSON with your verdicts on a brief; - for stdin.", "FILE")
    ] = None,
    personal: Annotated[bool, Opt("Do it in your own bank.")] = False,
    wait: Wait = False,
    no_refresh: Annotated[bool, Opt("Leave stale models to a watcher.")] = False,
    engine: Engine = None,
) -> Output:
    """Fold new facts into observations."""
    if brief and submit is not None:
        raise InputError("Give --brief first, and --submit once you have judged it; not both.")
    flags = ["--personal"] if personal else []
    if brief:
        found = Pensieve(context).consolidate_brief(personal=personal)
        return Output(
            found, an_item_a_line(vars(found)) if found.facts else "No fact needs judging."
        )
    if submit is not None:
        submission: Any = read_json(submit)
        done = Pensieve(context).consolidate_submit(
            submission, refresh=not no_refresh, wait=wait, engine=engine, personal=personal
        )
        lines = [f"- {verdict}" for verdict in done.refused]
        lines += [f"Now past: {shorten(text, 100)}" for text in done.past]
        return _output(done, lines, actions.JUDGING.given(*flags).command(context))
    result = Pensieve(context).consolidate(
        refresh=not no_refresh, wait=wait, engine=engine, personal=personal
    )
    return _output(result, [], context.command("consolidate", *flags))


def _output(result: "Consolidated", verdicts: list[str], next_command: str) -> Output:
    lines = [describe(result), *verdicts]
    if result.unfinished:
        lines.append(
            f"Still to judge: {count(result.unfinished, 'statement')}. Run `{next_command}`."
        )
    lines += ops.report(result.operations)
    lines += [f"{skipped.id}: not refreshed: {skipped.reason}" for skipped in result.models_skipped]
    code = ops.exit_code(result.operations, empty_is_fine=True)
    return Output(result, "\n".join(lines), exit_code=code)


def describe(result: "Consolidation") -> str:
    counts = {"new": result.created, "updated": result.updated, "removed": result.removed}
    changes = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    facts = count(result.facts, "fact")
    if changes:
        text = f"Consolidated {facts} by {result.engine}. Observations: {changes}."
    elif result.engine == "agent" or result.llm_calls:
        text = f"Stored the verdicts by {result.engine}. No observation changed."
    else:
        text = f"Nothing new to consolidate ({facts})."
    if result.dropped:
        text += f" Dropped {count(result.dropped, 'verdict')} that did not pass the check; those facts stand."
    if result.skipped:
        text += f" Left {count(result.skipped, 'observation')} that an LLM wrote: "
        text += "set a key, or pass --engine extractive."
    return text


def watch(
    context: Found,
    poll: Annotated[bool, Opt("Look every second, where the file system sends no events.")] = False,
    debounce: Annotated[
        float, Opt("How long the bank must be quiet before a pass.", "SECONDS")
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


def sync(context: Anywhere, engine: Engine = None) -> Output:
    """Consolidate, then refresh the stale auto-refresh models."""
    result = Pensieve(context).sync(engine=engine)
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
    lines = [describe(done)] if done and (done.changed or done.skipped) else []
    if result.error:
        lines.append(f"Consolidation failed: {result.error}")
    return lines + [
        ("Refreshed " if op.status == "done" else "") + ops.line(op) for op in result.operations
    ]


def _waiting(result: "Sync") -> list[str]:
    return [f"{skipped.id}: put off: {skipped.reason}" for skipped in result.skipped]
