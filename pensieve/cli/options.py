"""The flags that several commands share, and the contexts that are made from them."""

from collections.abc import Sequence
from typing import Annotated

from pensieve.api.context import Context
from pensieve.api.display import ENGINES
from pensieve.cli.output import Console
from pensieve.cli.spec import Opt, Shared

Dir = Annotated[str | None, Opt("The bank.", "PATH", hidden=True)]
Engine = Annotated[str | None, Opt(f"{', '.join(ENGINES[:-1])} or {ENGINES[-1]}.", "ENGINE")]
Wait = Annotated[bool, Opt("Wait for the refreshes to finish.")]
DryRun = Annotated[bool, Opt("Show what would change, and change nothing.")]
AllowSecret = Annotated[bool, Opt("Store the text even if it looks like a credential.")]
NewTags = Annotated[Sequence[str], Opt("A tag to give it. Repeatable.", "TAG", flag="--tag")]
Personal = Annotated[bool, Opt("Put it in your own bank, which is read in every project.")]
Types = Annotated[Sequence[str], Opt("Only notes of this type. Repeatable.", "TYPE", flag="--type")]
Since = Annotated[
    str | None, Opt("Only notes dated on or after this: 2026-03-01, 2026-03, 7d.", "DATE")
]
Until = Annotated[str | None, Opt("Only notes dated on or before this.", "DATE")]


def _found(dir: Dir = None) -> Context:
    return Context.find(dir, Console(dir))


def _anywhere(dir: Dir = None) -> Context:
    return Context.anywhere(dir, Console(dir))


def _placed(dir: Dir = None) -> Context:
    return Context.placed(dir, Console(dir))


Found = Annotated[Context, Shared(_found)]
Anywhere = Annotated[Context, Shared(_anywhere)]  # Outside a project, only layers can be used.
Placed = Annotated[Context, Shared(_placed)]  # The bank need not exist yet.


def _filtered(
    context: Anywhere,
    tags: Annotated[
        Sequence[str], Opt("Filter by this tag. Repeatable.", "TAG", flag="--tag")
    ] = (),
    match: Annotated[
        str | None, Opt("any (default), any_strict, all, all_strict or exact.", "MODE")
    ] = None,
    where: Annotated[
        str | None, Opt("Filter by an expression: 'a and (b or c) and not d'.", "EXPR")
    ] = None,
) -> Context:
    return context.narrowed(tags, match, where)


Filtered = Annotated[Context, Shared(_filtered)]


def _layered(
    context: Filtered,
    no_layers: Annotated[
        bool, Opt("Read this project's bank alone, and none of your others.")
    ] = False,
) -> Context:
    return context._replace(layers=not no_layers)


Layered = Annotated[Context, Shared(_layered)]
_Retired = Annotated[bool, Opt("Also use retired notes.")]


def _with_retired(context: Filtered, include_retired: _Retired = False) -> Context:
    return context._replace(retired=include_retired)


def _reader(context: Layered, include_retired: _Retired = False) -> Context:
    return _with_retired(context, include_retired)


WithRetired = Annotated[Context, Shared(_with_retired)]
Reader = Annotated[Context, Shared(_reader)]  # For a question: every filter, and the layers.
