from typing import TYPE_CHECKING, Annotated, Any

from pensieve.api.display import count, shorten
from pensieve.api.inputs import read_json
from pensieve.cli.ops import exit_code, report
from pensieve.cli.options import Engine, Filtered, Scoped, Wait
from pensieve.cli.output import Output, an_item_a_line
from pensieve.cli.spec import Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import Consolidated, Consolidation


def consolidate(
    pensieve: Scoped,
    context: Filtered,
    brief: Annotated[
        bool,
        Opt("--brief", "Print the unjudged facts as JSON, for you to say which replace which."),
    ] = False,
    submit: Annotated[
        str | None, Opt("--submit", "JSON with your verdicts on a brief; - for stdin.", "FILE")
    ] = None,
    personal: Annotated[bool, Opt("--personal", "Do it in your own bank.")] = False,
    wait: Wait = False,
    no_refresh: Annotated[bool, Opt("--no-refresh", "Leave stale models to a watcher.")] = False,
    engine: Engine = None,
) -> Output:
    """Fold new facts into observations."""
    if brief and submit is not None:
        raise InputError("Give --brief first, and --submit once you have judged it; not both.")
    flags = ["--personal"] if personal else []
    if brief:
        found = pensieve.consolidate_brief(personal=personal)
        return Output(
            found, an_item_a_line(vars(found)) if found.facts else "No fact needs judging."
        )
    if submit is not None:
        submission: Any = read_json(submit)
        done = pensieve.consolidate_submit(
            submission, refresh=not no_refresh, wait=wait, engine=engine, personal=personal
        )
        lines = [f"- {verdict}" for verdict in done.refused]
        lines += [f"Now past: {shorten(text, 100)}" for text in done.past]
        return _output(done, lines, context.command("consolidate", "--brief", *flags))
    result = pensieve.consolidate(
        refresh=not no_refresh, wait=wait, engine=engine, personal=personal
    )
    return _output(result, [], context.command("consolidate", *flags))


def _output(result: "Consolidated", verdicts: list[str], next_command: str) -> Output:
    lines = [describe(result), *verdicts]
    if result.unfinished:
        lines.append(
            f"Still to judge: {count(result.unfinished, 'statement')}. Run `{next_command}`."
        )
    lines += report(result.operations)
    lines += [f"{skipped.id}: not refreshed: {skipped.reason}" for skipped in result.models_skipped]
    code = exit_code(result.operations, empty_is_fine=True)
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
