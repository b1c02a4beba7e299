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
Personal = Annotated[
    bool, Opt("--personal", "Put it in your own bank, which is read in every project.")
]
_Retired = Annotated[bool, Opt("--include-retired", "Also use retired notes.")]
Types = Annotated[list[str] | None, Opt("--type", "Only notes of this type. Repeatable.", "TYPE")]
Since = Annotated[
    str | None,
    Opt("--since", "Only notes dated on or after this: 2026-03-01, 2026-03, 7d.", "DATE"),
]
Until = Annotated[str | None, Opt("--until", "Only notes dated on or before this.", "DATE")]


def _found(dir: Dir = None) -> Context:
    return Context.find(dir, Console(dir))


def _anywhere(dir: Dir = None) -> Context:
    return Context.anywhere(dir, Console(dir))


Found = Annotated[Context, Shared(_found)]
Anywhere = Annotated[Context, Shared(_anywhere)]  # Outside a project, only layers can be used.


def _context(
    context: Anywhere,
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


def _layered(
    context: Filtered,
    no_layers: Annotated[
        bool, Opt("--no-layers", "Read this project's bank alone, and none of your others.")
    ] = False,
) -> Context:
    return context._replace(layers=not no_layers)


Layered = Annotated[Context, Shared(_layered)]


def _scoped(context: Filtered) -> Pensieve:
    return Pensieve(context)


def _with_retired(context: Filtered, retired: _Retired = False) -> Pensieve:
    return Pensieve(context._replace(retired=retired))


def _with_layers(context: Layered, retired: _Retired = False) -> Pensieve:
    return _with_retired(context, retired)


def _opened(context: Anywhere) -> Pensieve:
    return Pensieve(context)


Scoped = Annotated[Pensieve, Shared(_scoped)]
Reader = Annotated[Pensieve, Shared(_with_retired)]
LayeredReader = Annotated[Pensieve, Shared(_with_layers)]
Opened = Annotated[Pensieve, Shared(_opened)]
