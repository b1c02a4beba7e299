"""`retain`, `facts` and `forget`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api import inputs
from pensieve.api.client import Pensieve
from pensieve.api.display import count, shorten
from pensieve.api.inputs import read_input
from pensieve.cli.options import AllowSecret, Anywhere, DryRun, Engine, Layered, NewTags, Personal
from pensieve.cli.output import Output
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import Forgotten, ModelLoss, Retained


_BULK_BYTES = 256 << 20
_MOST_NAMED = 10


def retain(
    context: Anywhere,
    text: Annotated[Sequence[str], Arg("The fact, or - to read standard input.")] = (),
    file: Annotated[
        str | None,
        Opt("Read the text from a file. JSON and JSON Lines hold a fact a record.", "FILE"),
    ] = None,
    jsonl: Annotated[
        bool, Opt("The input is JSON Lines with text, tags, type, at, document_id.")
    ] = False,
    tags: NewTags = (),
    type: Annotated[
        str, Opt("world (how things are) or experience (what happened).", "TYPE")
    ] = "world",
    at: Annotated[
        str | None,
        Opt("The day that it speaks of, with a time if it matters. Default: now.", "DATE"),
    ] = None,
    replaces: Annotated[Sequence[str], Opt("A fact that this one ends. Repeatable.", "ID")] = (),
    skip_forgotten: Annotated[
        bool | None, Opt("Leave out facts that were forgotten. An import does by default.")
    ] = None,
    document_id: Annotated[
        str | None, Opt("Replace the fact that was stored with this key.", "KEY")
    ] = None,
    append: Annotated[
        bool, Opt("With --document-id: add these turns, and keep the earlier ones.")
    ] = False,
    extract: Annotated[bool, Opt("Have the engine split a long text into facts.")] = False,
    personal: Personal = False,
    allow_secret: AllowSecret = False,
    engine: Engine = None,
) -> Output:
    """Store a dated fact, or a conversation as a JSON list."""
    if bool(text) == (file is not None):
        raise InputError(
            "Give the text, or --file FILE, or - for standard input; one of the three."
        )
    source = "-" if text == ["-"] else file
    given = " ".join(text) if source is None else read_input(source, _BULK_BYTES)
    messages = inputs.as_messages(given)
    in_lines = jsonl or (file or "").lower().endswith((".jsonl", ".ndjson"))
    defaults = {"type": type, "at": at}
    records = None
    if not messages:
        records = inputs.as_records(given, file or "input", tags, defaults, forced=in_lines)
    is_import = records is not None
    if records is None:
        fact = {"text": messages or given, "tags": tags, **defaults}
        records = {"": fact | {"document_id": document_id, "append": append, "replaces": replaces}}
    elif document_id is not None or replaces or append:
        raise InputError(
            "Give each line its own `document_id`, `append` or `replaces`, not one flag for all."
        )
    results = Pensieve(context).retain_many(
        records,
        extract=extract,
        allow_secret=allow_secret,
        skip_forgotten=is_import if skip_forgotten is None else skip_forgotten,
        engine=engine,
        personal=personal,
    )
    return _imported(results) if is_import else Output(results[0], _retained(results[0]))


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


def facts(
    context: Layered, max_tokens: Annotated[int, Opt("The list's size limit.", "N")] = 2048
) -> Output:
    """List the facts that hold now, with their dates, newest first."""
    found = Pensieve(context).facts(max_tokens=max_tokens)
    return Output(found, found.text, markdown=True)


def forget(
    context: Anywhere,
    id: Annotated[str | None, Arg("The id of a fact or an entry.")] = None,
    tags: Annotated[
        Sequence[str],
        Opt("Forget every note with this tag. Repeat it to need all.", "TAG", flag="--tag"),
    ] = (),
    dry_run: DryRun = False,
) -> Output:
    """Delete a fact, an entry or a whole tag, and what was derived."""
    result = Pensieve(context).forget(id, tags=tags, dry_run=dry_run)
    return Output(result, _forgotten(result))


def _forgotten(result: "Forgotten") -> str:
    forgot, took = ("Would forget", "take") if result.dry_run else ("Forgot", "took")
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
    lines += (_lost(loss, dry_run=result.dry_run) for loss in result.claims)
    if result.kept:
        lines.append("A person's own words stay in these files, and may tell of the same thing:")
        lines += _some(result.kept)
    if result.in_git:
        lines.append("Git's history keeps earlier versions of these files, in every clone:")
        lines += _some(result.in_git)
        lines.append("To erase the words there too, rewrite the history, as with git filter-repo.")
    return "\n".join(lines)


def _lost(loss: "ModelLoss", *, dry_run: bool) -> str:
    lost, keeps = ("would lose", "keep") if dry_run else ("lost", "keeps")
    parts = []
    if loss.dropped:
        parts.append(f"{lost} {count(loss.dropped, 'claim')} and {keeps} {loss.kept}")
    if loss.versions:
        parts.append(f"{lost} the words from {count(loss.versions, 'version')} in its history")
    return f"{loss.id} {'; it '.join(parts) or 'no longer cites it'}."


def _some(paths: Sequence[str]) -> list[str]:
    more = [f"and {len(paths) - _MOST_NAMED:,} more"] if paths[_MOST_NAMED:] else []
    return [f"  {text}" for text in (*paths[:_MOST_NAMED], *more)]
