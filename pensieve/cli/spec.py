"""How a command declares its arguments: as annotations that need no import of Typer.

Typer loads pydantic to run any command, which takes longer than answering a question does. So a well-formed command
line is read by `direct`, and Typer is loaded only for help, completion and usage errors. Both work from these.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, get_args, get_origin

from pensieve.record import Record

_REQUIRED = object()


class Arg(Record):
    help: str
    metavar: str | None = None


class Opt(Record):
    flag: str  # `--name`, or `--name/--no-name` for a switch with three states.
    help: str
    metavar: str | None = None
    hidden: bool = False


class Shared(Record):
    """Marks shared flags: the command takes `make`'s parameters, and is passed its result."""

    make: Callable[..., Any]


class Param(Record):
    name: str
    annotation: Any
    default: Any
    marker: Arg | Opt

    @property
    def required(self) -> bool:
        return self.default is _REQUIRED

    @property
    def _bare(self) -> Any:
        members = get_args(self.annotation)
        return members[0] if type(None) in members else self.annotation

    @property
    def repeats(self) -> bool:
        return get_origin(self._bare) is list

    @property
    def type(self) -> Any:
        return str if self.repeats else self._bare


JSON = Param("json", bool, False, Opt("--json", "Print one JSON document."))


def params(function: Callable[..., Any]) -> list[Param]:
    """Return a command's own parameters, followed by the shared ones."""
    own, shared = [], []
    for name, default, annotation, marker in _declared(function):
        if isinstance(marker, Shared):
            shared += params(marker.make)
        else:
            own.append(Param(name, annotation, default, marker))
    return list({param.name: param for param in own + shared}.values())


def call(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    arguments = {
        name: call(marker.make, values) if isinstance(marker, Shared) else values.get(name, default)
        for name, default, _, marker in _declared(function)
    }
    return function(**arguments)


def _declared(function: Callable[..., Any]) -> Iterator[tuple[str, Any, Any, Any]]:
    """Yield each parameter's (name, default, type, marker). Importing `inspect` adds 5% a run."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = function.__defaults__ or ()
    padded = (_REQUIRED,) * (len(names) - len(defaults)) + defaults
    for name, default in zip(names, padded, strict=True):
        annotation, marker = get_args(function.__annotations__[name])
        yield name, default, annotation, marker
