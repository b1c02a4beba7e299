"""The flags that several commands share."""

from typing import Annotated

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import ENGINES
from pensieve.cli.output import Console
from pensieve.cli.spec import Opt, Shared

Dir = Annotated[str | None, Opt("--dir", "The bank.", "PATH", hidden=True)]
Engine = Annotated[
    str | None, Opt("--engine", f"{', '.join(ENGINES[:-1])} or {ENGINES[-1]}.", "ENGINE")
]
Wait = Annotated[bool, Opt("--wait", "Wait for the refreshes to finish.")]
DryRun = Annotated[bool, Opt("--dry-run", "Show what would change, and change nothing.")]
AllowSecret = Annotated[
    bool, Opt("--allow-secret", "Store the text even if it looks like a credential.")
]
NewTags = Annotated[list[str] | None, Opt("--tag", "A tag to give it. Repeatable.", "TAG")]
Types = Annotated[list[str] | None, Opt("--type", "Only notes of this type. Repeatable.", "TYPE")]
Since = Annotated[
    str | None,
    Opt("--since", "Only notes dated on or after this: 2026-03-01, 2026-03, 7d.", "DATE"),
]
Until = Annotated[str | None, Opt("--until", "Only notes dated on or before this.", "DATE")]


def _found(dir: Dir = None) -> Context:
    return Context.find(dir, Console(dir))


Found = Annotated[Context, Shared(_found)]


def _context(
    context: Found,
    tags: Annotated[
        list[str] | None, Opt("--tag", "Filter by this tag. Repeatable.", "TAG")
    ] = None,
    match: Annotated[
        str | None, Opt("--match", "any (default), any_strict, all, all_strict or exact.", "MODE")
    ] = None,
    where: Annotated[
        str | None, Opt("--where", "Filter by an expression: 'a and (b or c) and not d'.", "EXPR")
    ] = None,
) -> Context:
    return context.narrowed(tags or (), match, where)


Filtered = Annotated[Context, Shared(_context)]


def _scoped(context: Filtered) -> Pensieve:
    return Pensieve(context)


def _with_retired(
    context: Filtered,
    retired: Annotated[bool, Opt("--include-retired", "Also use retired notes.")] = False,
) -> Pensieve:
    return Pensieve(context._replace(retired=retired))


def _opened(context: Found) -> Pensieve:
    return Pensieve(context)


Scoped = Annotated[Pensieve, Shared(_scoped)]
Reader = Annotated[Pensieve, Shared(_with_retired)]
Opened = Annotated[Pensieve, Shared(_opened)]
