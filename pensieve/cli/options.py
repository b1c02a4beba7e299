"""The flags that several commands share."""

import sys
from pathlib import Path
from typing import Annotated

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.bank import files
from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Bank
from pensieve.cli.output import Console
from pensieve.cli.spec import Opt, Shared
from pensieve.errors import InputError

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


def _bank(dir: Dir = None) -> Bank:
    return Bank.find(dir, Console(dir))


Found = Annotated[Bank, Shared(_bank)]


def _context(
    bank: Found,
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
    return Context(bank).narrowed(tags or (), match, where)


Filtered = Annotated[Context, Shared(_context)]


def _scoped(context: Filtered) -> Pensieve:
    return Pensieve(context)


def _with_retired(
    context: Filtered,
    retired: Annotated[bool, Opt("--include-retired", "Also use retired notes.")] = False,
) -> Pensieve:
    return Pensieve(context._replace(retired=retired))


def _opened(bank: Found) -> Pensieve:
    return Pensieve(Context(bank))


Scoped = Annotated[Pensieve, Shared(_scoped)]
Reader = Annotated[Pensieve, Shared(_with_retired)]
Opened = Annotated[Pensieve, Shared(_opened)]


def read_input(name: str, limit: int = files.MAX_NOTE_BYTES) -> str:
    """The text of a file, or of standard input for `-`."""
    if name != "-" and Path(name).is_file():
        return files.read(Path(name), limit).text
    try:  # A pipe, as from process substitution, has no size to look at beforehand.
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"The input is larger than {limit >> 20} MiB. Split it.")
    return files.decode(data, "standard input" if name == "-" else name).text


def read_json(name: str) -> object:
    import json

    place = "standard input" if name == "-" else name
    try:
        return json.loads(read_input(name))
    except json.JSONDecodeError as error:
        raise InputError(f"{place}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply.") from None
