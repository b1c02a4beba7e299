from typing import TYPE_CHECKING, Annotated

from pensieve.cli.ops import exit_code, report
from pensieve.cli.options import AllowSecret, Engine, Found, NewTags, Opened, Wait, read_input
from pensieve.cli.output import Output
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError
from pensieve.text.sentences import count

if TYPE_CHECKING:
    from pensieve.facts.consolidate import Consolidation

_BULK_BYTES = 256 << 20


def retain(
    pensieve: Opened,
    text: Annotated[list[str] | None, Arg("The fact, or - to read standard input.", "TEXT")] = None,
    file: Annotated[
        str | None,
        Opt("--file", "Read the text from a file. A .jsonl file holds one fact a line.", "FILE"),
    ] = None,
    jsonl: Annotated[
        bool, Opt("--jsonl", "The input is JSON Lines with text, tags, type, at, document_id.")
    ] = False,
    tags: NewTags = None,
    type: Annotated[
        str, Opt("--type", "world (how things are) or experience (what happened).", "TYPE")
    ] = "world",
    at: Annotated[
        str | None, Opt("--at", "The day that it speaks of. Default: today.", "DATE")
    ] = None,
    document_id: Annotated[
        str | None, Opt("--document-id", "Replace the fact that was stored with this key.", "KEY")
    ] = None,
    extract: Annotated[
        bool, Opt("--extract", "Have the engine split a long text into facts.")
    ] = False,
    allow_secret: AllowSecret = False,
    engine: Engine = None,
) -> Output:
    """Store a fact."""
    if bool(text) == (file is not None):
        raise InputError(
            "Give the text, or --file FILE, or - for standard input; one of the three."
        )
    source = "-" if text == ["-"] else file
    if jsonl or (file or "").lower().endswith((".jsonl", ".ndjson")):
        from pensieve.facts.retain import from_json_lines

        if document_id is not None:
            raise InputError(
                "--document-id would make each line replace the last. Give each line its own document_id."
            )
        lines = " ".join(text or ()) if source is None else read_input(source, _BULK_BYTES)
        records = from_json_lines(lines, file or "input", tags or (), {"type": type, "at": at})
        results = pensieve._retain(list(records), extract, allow_secret, engine)
        new = sum(result.created for result in results)
        summary = f"Retained {count(new, 'fact')}" + (
            f"; {len(results) - new:,} already there." if new < len(results) else "."
        )
        return Output({"results": results, "created": new}, summary)
    result = pensieve.retain(
        " ".join(text or ()) if source is None else read_input(source),
        tags=tags or (),
        type=type,
        at=at,
        document_id=document_id,
        extract=extract,
        allow_secret=allow_secret,
        engine=engine,
    )
    return Output(
        result,
        f"{'Replaced' if result.replaced else 'Retained' if result.created else 'Already there:'} {result.id}",
    )


def forget(
    pensieve: Opened, bank: Found, id: Annotated[str, Arg("The id of a fact or an entry.", "ID")]
) -> Output:
    """Delete a fact or an entry, and what was derived from it."""
    result = pensieve.forget(id)
    derived = [count(len(result.observations), "observation")] * bool(result.observations)
    derived += [count(result.routes, "route")] * bool(result.routes)
    lines = [
        f"Forgot {result.id}"
        + (f" and took it out of {' and '.join(derived)}." if derived else ".")
    ]
    if result.models:
        lines += [f"Now stale, and still quoting it until refreshed: {', '.join(result.models)}."]
        lines += [
            "Run `pensieve model refresh --stale`. Model history and git history keep the old words."
        ]
    return Output(result, "\n".join(lines), changed=bank)


def consolidate(
    pensieve: Opened,
    wait: Wait = False,
    no_refresh: Annotated[bool, Opt("--no-refresh", "Leave stale models to a watcher.")] = False,
    engine: Engine = None,
) -> Output:
    """Fold new facts into observations."""
    result = pensieve.consolidate(refresh=not no_refresh, wait=wait, engine=engine)
    lines = [describe(result), *report(result.operations)]
    lines += [f"{skipped.id}: not refreshed: {skipped.reason}" for skipped in result.models_skipped]
    return Output(
        result, "\n".join(lines), exit_code=exit_code(result.operations, empty_is_fine=True)
    )


def describe(result: "Consolidation") -> str:
    counts = {"new": result.created, "updated": result.updated, "removed": result.removed}
    changes = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    text = (
        f"Consolidated {count(result.facts, 'fact')} by {result.engine}. Observations: {changes}."
    )
    text = text if changes else f"Nothing new to consolidate ({count(result.facts, 'fact')})."
    if result.dropped:
        text += f" Dropped {count(result.dropped, 'claim')} for bad citations."
    if result.skipped:
        text += f" Left {count(result.skipped, 'observation')} that an LLM wrote: "
        text += "set a key, or pass --engine extractive."
    return text
