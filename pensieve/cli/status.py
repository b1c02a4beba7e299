import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pensieve.bank.verdict import describe
from pensieve.cli.options import Opened, Scoped
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.spec import Opt
from pensieve.text.escape import table
from pensieve.text.sentences import count

if TYPE_CHECKING:
    from pensieve.upkeep.status import Status

_BY_WORDS = "Search: by words. `pensieve install semantic` adds meaning."


def status(pensieve: Scoped) -> Output:
    """Show what the bank holds, and what needs attention."""
    found = pensieve.status()
    models = (f"`{model.id}`: {describe(model.state, model.reasons)}" for model in found.models)
    text = paragraphs(
        section("Status", _overview(found)),
        section("Models", models),
        section("To do", _to_do(found)),
    )
    return Output(found, text, markdown=True)


def _overview(found: "Status") -> Iterator[str]:
    yield f"Bank: `{found.path}`"
    if found.scope != "everything":
        yield f"Scope: {found.scope}"
    notes = f"Notes: {found.notes:,}"
    if found.types:
        kinds = (f"{number:,} {kind.replace('_', ' ')}" for kind, number in found.types.items())
        notes += f" ({', '.join(kinds)})"
    if found.retired:
        notes += f", and {found.retired} retired"
    yield notes
    yield f"Routes: {found.routes} fast, {found.slow_routes} slow"
    yield f"Engine: {found.engine}"
    yield "Search: by words and meaning" if found.semantic else _BY_WORDS


def _to_do(found: "Status") -> Iterator[str]:
    attention = [
        (
            len(found.due_for_review),
            "short-term entry is",
            "short-term entries are",
            "due for review",
            "note list --due",
        ),
        (found.unconsolidated, "fact is", "facts are", "not consolidated", "consolidate"),
        (found.dead_routes, "route is", "routes are", "not served", "route list"),
        (found.unreadable, "file is", "files are", "unreadable", "doctor"),
        (found.unfinished_operations, "refresh is", "refreshes are", "unfinished", "ops wait"),
    ]
    for number, one, many, what, how in attention:
        if number:
            yield f"{count(number, one, many)} {what}: `pensieve {how}`"
    if found.docs_not_included:
        patterns = json.dumps(found.docs_not_included, ensure_ascii=False)
        yield (
            f"Some of the project's docs are not read. In config.toml, add `{patterns}` "
            "to `include`, or to `exclude` if that is meant."
        )


def usage(
    pensieve: Opened, days: Annotated[int, Opt("--days", "How far back to look.", "N")] = 30
) -> Output:
    """Show the LLM calls and tokens spent from this checkout."""
    found = pensieve.usage(days)
    rows = [
        [
            r.day,
            r.engine,
            r.job,
            str(r.calls),
            str(r.failures),
            f"{r.input_tokens:,}",
            f"{r.output_tokens:,}",
        ]
        for r in found.rows
    ]
    calls = (
        table(["Day", "Engine", "Job", "Calls", "Failed", "In", "Out"], rows)
        if rows
        else "No LLM calls."
    )
    spent = f"{found.automatic_tokens_today:,} of {found.daily_token_cap:,} tokens"
    cap = f"Automatic work today: {spent}."
    return Output(found, paragraphs(calls, cap), markdown=True)
