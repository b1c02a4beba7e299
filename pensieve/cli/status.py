"""`status`, `usage`, `graph` and `view`: the bank as a whole."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pensieve.api import actions, for_cli
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import count, describe, table, wording_of
from pensieve.cli.options import Anywhere, Filtered, Types, WithRetired
from pensieve.cli.output import Output, json_text, paragraphs, section
from pensieve.cli.spec import Opt
from pensieve.errors import one_of

if TYPE_CHECKING:
    from pensieve.api.results import Status

_BY_WORDS = "Search: by words. `pensieve install semantic` adds meaning."
_NO_LLM = "LLM: none, so answers only quote. `pensieve install engine NAME` chooses one."
_KINDS = {"mental_model": "model", "world": "fact"}


def status(context: Filtered) -> Output:
    """Show what the bank holds, and what needs attention."""
    found = Pensieve(context).status()
    models = (f"`{model.id}`: {describe(model.state, model.reasons)}" for model in found.models)
    text = paragraphs(
        section("Status", _overview(found)),
        section("Models", models),
        section("To do", _to_do(context, found)),
    )
    return Output(found, text, markdown=True)


def _overview(found: "Status") -> Iterator[str]:
    yield f"Bank: `{found.path}`"
    if found.scope != "everything":
        yield f"Scope: {found.scope}"
    own = Counter(found.types) - Counter(found.docs)
    notes = f"Notes: {own.total():,}"
    if own:
        kinds = (f"{number:,} {_KINDS.get(kind, kind)}" for kind, number in own.items())
        notes += f" ({', '.join(kinds)})"
    yield notes
    if found.docs:
        yield f"The project's docs: {sum(found.docs.values()):,}"
    if found.retired:
        yield f"Retired, and left out of answers: {found.retired:,}"
    if routes := found.routes + found.slow_routes:
        slow = f" ({found.slow_routes} to clues only)" if found.slow_routes else ""
        yield f"Routes from a question to its note: {routes}{slow}"
    yield _NO_LLM if found.engine == "extractive" else f"LLM: {found.engine}"
    yield "Search: by words and meaning" if found.semantic else _BY_WORDS


def _to_do(context: Context, found: "Status") -> Iterator[str]:
    if number := len(found.stale_notes):
        yield f"{count(number, *wording_of(found.stale_notes).tally)}: `{actions.REVIEW.command(context)}`"
    if number := sum(model.state != "fresh" for model in found.models):
        yield f"{count(number, 'model is', 'models are')} not fresh: `{actions.REVIEW.command(context)}`"
    if number := len(found.unpinned):
        notes = count(number, "note cites", "notes cite")
        yield f"{notes} code that is not pinned, so not watched: `{context.command('pin')}`"
    if number := len(found.due_for_review):
        entries = count(number, "short-term entry is", "short-term entries are")
        yield f"{entries} due for review: `{context.command('note', 'list', '--due')}`"
    if number := found.unconsolidated:
        facts = count(number, "fact is", "facts are")
        yield f"{facts} not consolidated: `{actions.CONSOLIDATING.command(context)}`"
    if number := found.dead_routes:
        yield f"{count(number, 'route is', 'routes are')} not served: `{context.command('route', 'list')}`"
    if number := found.unreadable:
        yield f"{count(number, 'file is', 'files are')} unreadable: `{context.command('doctor')}`"
    if number := found.unfinished_operations:
        yield f"{count(number, 'refresh is', 'refreshes are')} unfinished: `{context.command('ops', 'wait')}`"
    if found.docs_not_included:
        patterns = json.dumps(found.docs_not_included, ensure_ascii=False)
        yield (
            f"Some of the project's docs are not read. In config.toml, add `{patterns}` "
            "to `include`, or to `exclude` if that is meant."
        )
    for folder, number in found.folders_left_out.items():
        pattern = json.dumps(folder, ensure_ascii=False)
        yield (
            f"`{folder}` has {number:,} docs that are not read. In config.toml, add "
            f"`{pattern}` to `include`, or to `exclude` if that is meant."
        )


def usage(
    context: Anywhere, days: Annotated[int, Opt("How far back to look.", "N")] = 30
) -> Output:
    """Show the LLM calls and tokens spent from this checkout."""
    found = Pensieve(context).usage(days)
    header = ["Day", "Engine", "Job", "Calls", "Failed", "In", "Out"]
    rows = []
    for row in found.rows:
        counts = (row.calls, row.failures, row.input_tokens, row.output_tokens)
        rows.append([row.day, row.engine, row.job, *(f"{number:,}" for number in counts)])
    calls = table(header, rows) if rows else "No LLM calls."
    spent = f"{found.automatic_tokens_today:,} of {found.daily_token_cap:,} tokens"
    cap = f"Automatic work today: {spent}."
    return Output(found, paragraphs(calls, cap), markdown=True)


def graph(
    context: WithRetired,
    format: Annotated[str, Opt("mermaid, dot or json.", "FORMAT")] = "mermaid",
    types: Types = (),
) -> Output:
    """Print the graph of entries, models and their links."""
    format = one_of(format, ("mermaid", "dot", "json"), "--format")
    found = Pensieve(context).graph(types)
    if format == "json":
        return Output(found, json_text(found))
    return Output(found, for_cli.drawing(found, format))


def view(
    context: Filtered,
    output: Annotated[
        str | None, Opt("Where to write the page. Default: .state/view.html.", "FILE")
    ] = None,
    no_open: Annotated[bool, Opt("Only write the page.")] = False,
) -> Output:
    """Browse the bank in one self-contained HTML page."""
    path = for_cli.write_page(context, output)
    if not no_open and sys.stdout.isatty():
        import webbrowser

        webbrowser.open(path.as_uri())
    return Output({"path": str(path)}, f"Wrote {path}")
