from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.bank.files import MAX_NOTE_BYTES
from pensieve.cli.ops import exit_code, report
from pensieve.cli.options import (
    AllowSecret,
    DryRun,
    Engine,
    Found,
    NewTags,
    Opened,
    Wait,
    read_input,
)
from pensieve.cli.output import Output
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError
from pensieve.text.sentences import count, shorten

if TYPE_CHECKING:
    from pensieve.facts.consolidate import Consolidation
    from pensieve.facts.retain import Retained
    from pensieve.upkeep.forget import Forgotten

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
        str | None,
        Opt("--at", "The day that it speaks of, with a time if it matters. Default: now.", "DATE"),
    ] = None,
    replaces: Annotated[
        list[str] | None, Opt("--replaces", "A fact that this one ends. Repeatable.", "ID")
    ] = None,
    skip_forgotten: Annotated[
        bool, Opt("--skip-forgotten", "Leave out facts that were forgotten.")
    ] = False,
    document_id: Annotated[
        str | None, Opt("--document-id", "Replace the fact that was stored with this key.", "KEY")
    ] = None,
    extract: Annotated[
        bool, Opt("--extract", "Have the engine split a long text into facts.")
    ] = False,
    allow_secret: AllowSecret = False,
    engine: Engine = None,
) -> Output:
    """Store a fact, or a conversation given as a JSON list of messages."""
    from pensieve.facts import records

    if bool(text) == (file is not None):
        raise InputError(
            "Give the text, or --file FILE, or - for standard input; one of the three."
        )
    source = "-" if text == ["-"] else file
    in_lines = jsonl or (file or "").lower().endswith((".jsonl", ".ndjson"))
    limit = _BULK_BYTES if in_lines else MAX_NOTE_BYTES
    given = " ".join(text or ()) if source is None else read_input(source, limit)
    messages = records.as_messages(given)
    if in_lines and not messages:
        if document_id is not None or replaces:
            raise InputError(
                "Give each line its own `document_id` or `replaces`, not one flag for all."
            )
        lines = records.from_json_lines(
            given, file or "input", tags or (), {"type": type, "at": at}
        )
        results = pensieve.retain_many(
            dict(lines),
            extract=extract,
            allow_secret=allow_secret,
            skip_forgotten=skip_forgotten,
            engine=engine,
        )
        return _imported(results)
    result = pensieve.retain(
        messages or given,
        tags=tags or (),
        type=type,
        at=at,
        document_id=document_id,
        replaces=replaces or (),
        extract=extract,
        allow_secret=allow_secret,
        skip_forgotten=skip_forgotten,
        engine=engine,
    )
    return Output(result, _retained(result))


def _imported(results: Sequence["Retained"]) -> Output:
    new = sum(result.created for result in results)
    skipped = sum(result.skipped for result in results)
    parts = [f"Retained {count(new, 'fact')}"]
    if known := len(results) - new - skipped:
        parts.append(f"{known:,} already there")
    if skipped:
        parts.append(f"{skipped:,} left out as forgotten")
    return Output({"results": results, "created": new, "skipped": skipped}, "; ".join(parts) + ".")


def _retained(result: "Retained") -> str:
    if result.skipped:
        return "Left out: that fact was forgotten."
    verb = "Retained" if result.created else "Already there:"
    if result.replaced:
        verb = "Replaced"
    lines = [f"{verb} {result.id}"]
    if result.replaces:
        lines.append(f"It ends {', '.join(result.replaces)}.")
    elif result.related:
        lines.append("If it ends one of these, repeat the command with --replaces ID:")
        lines += (f"  {other.id}  {shorten(other.text, 100)}" for other in result.related)
    return "\n".join(lines)


def forget(
    pensieve: Opened,
    bank: Found,
    id: Annotated[str | None, Arg("The id of a fact or an entry.", "ID")] = None,
    tags: Annotated[
        list[str] | None,
        Opt("--tag", "Forget every note with this tag. Repeat it to need all.", "TAG"),
    ] = None,
    dry_run: DryRun = False,
) -> Output:
    """Delete a fact, an entry or a whole tag, and what was derived."""
    result = pensieve.forget(id, tags=tags or (), dry_run=dry_run)
    return Output(result, _forgotten(result), changed=None if dry_run else bank)


def _forgotten(result: "Forgotten") -> str:
    forgot, took, when = "Forgot", "took", "now"
    if result.dry_run:
        forgot, took, when = "Would forget", "take", "then"
    derived = []
    if result.observations and result.id:
        derived.append(count(len(result.observations), "observation"))
    if result.routes:
        derived.append(count(result.routes, "route"))
    line = f"{forgot} {result.id or count(len(result.notes), 'note')}"
    if derived:
        line += f" and {took} it out of {' and '.join(derived)}"
    lines = [f"{line}."]
    if result.dry_run and not result.id:
        lines += (f"  {name}" for name in result.notes)
    if result.models:
        lines += [
            f"Stale {when}, and quoting it until refreshed: {', '.join(result.models)}.",
            "Run `pensieve model refresh --stale`. "
            "Model history and git history keep the old words.",
        ]
    return "\n".join(lines)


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
    facts = count(result.facts, "fact")
    if changes:
        text = f"Consolidated {facts} by {result.engine}. Observations: {changes}."
    else:
        text = f"Nothing new to consolidate ({facts})."
    if result.dropped:
        text += f" Dropped {count(result.dropped, 'verdict')} that did not pass the check."
    if result.skipped:
        text += f" Left {count(result.skipped, 'observation')} that an LLM wrote: "
        text += "set a key, or pass --engine extractive."
    return text
