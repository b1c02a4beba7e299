"""Parsing a well-formed command line without Typer. Anything else is left for Typer to explain."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pensieve.cli import commands, spec
from pensieve.cli.spec import Arg, Opt, Param


def parse(arguments: Sequence[str]) -> tuple[Callable[..., Any], dict[str, Any]] | None:
    """Return a command's function and its values, or None if Typer must read the line."""
    words = iter(arguments)
    values: dict[str, Any] = {}
    try:
        name = next(words)
        if name.partition("=")[0] == "--dir":
            values["dir"] = name.partition("=")[2] if "=" in name else next(words)
            name = next(words)
        subcommand = next(words) if isinstance(commands.ALL[name], tuple) else None
        function = commands.function(name, subcommand)
        declared = [*spec.params(function), spec.JSON]
        _place(_take_options(words, declared, values), declared, values)
    except (StopIteration, LookupError, ValueError):
        return None
    is_whole = all(param.name in values for param in declared if param.required)
    return (function, values) if is_whole else None


def _take_options(
    words: Iterator[str], declared: Sequence[Param], values: dict[str, Any]
) -> list[str]:
    """Store the options in `values`, and return the other words."""
    flags = {
        flag: (param, not at)
        for param in declared
        if isinstance(param.marker, Opt)
        for at, flag in enumerate(param.marker.flag.split("/"))
    }
    plain: list[str] = []
    for word in words:
        flag, equals, attached = word.partition("=")
        is_a_sentence = len(flag.split()) > 1  # Such as "--force, when?"
        if word == "--":
            plain += words
        elif word[:1] != "-" or word == "-" or is_a_sentence:
            plain.append(word)
        else:
            param, value = flags[flag]
            if param.type is not bool:
                value = param.type(attached if equals else next(words))
            elif equals:
                raise ValueError(word)
            values[param.name] = [*values.get(param.name, ()), value] if param.repeats else value
    return plain


def _place(plain: list[str], declared: Sequence[Param], values: dict[str, Any]) -> None:
    """Store the words that are no options in `values`, as the command's arguments."""
    for param in declared:
        if not (plain and isinstance(param.marker, Arg)):
            continue
        if param.repeats:
            values[param.name], plain = plain, []
        else:
            values[param.name], plain = param.type(plain[0]), plain[1:]
    if plain:
        raise ValueError(plain)
