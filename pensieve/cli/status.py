from typing import Annotated

from pensieve.bank.verdict import describe
from pensieve.cli.options import Opened, Scoped
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.spec import Opt
from pensieve.text.escape import table
from pensieve.text.sentences import count

_BY_WORDS = "Search: by words. `pensieve install semantic` adds meaning."


def status(pensieve: Scoped) -> Output:
    """Show what the bank holds, and what needs attention."""
    found = pensieve.status()
    kinds = ", ".join(
        f"{number:,} {kind.replace('_', ' ')}" for kind, number in found.types.items()
    )
    overview = [f"Bank: `{found.path}`", *[f"Scope: {found.scope}"] * (found.scope != "everything")]
    overview += [
        f"Notes: {found.notes:,}"
        + f" ({kinds})" * bool(kinds)
        + f", and {found.retired} retired" * bool(found.retired)
    ]
    overview += [
        f"Routes: {found.routes} fast, {found.slow_routes} slow",
        f"Engine: {found.engine}",
        "Search: by words and meaning" if found.semantic else _BY_WORDS,
    ]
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
    text = paragraphs(
        section("Status", overview),
        section(
            "Models",
            (f"`{model.id}`: {describe(model.state, model.reasons)}" for model in found.models),
        ),
        section(
            "To do",
            (
                f"{count(n, one, many)} {what}: `pensieve {how}`"
                for n, one, many, what, how in attention
                if n
            ),
        ),
    )
    return Output(found, text, markdown=True)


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
    cap = f"Automatic work today: {found.automatic_tokens_today:,} of {found.daily_token_cap:,} tokens."
    return Output(found, paragraphs(calls, cap), markdown=True)
