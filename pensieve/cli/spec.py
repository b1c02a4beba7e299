"""How a command declares its arguments: as annotations that need no import of Typer.

Loading Typer takes longer than answering a question. So `direct` reads a well-formed command line,
and Typer is loaded only for help, completion and usage errors. Both work from these annotations.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, get_args, get_origin

from pensieve.record import Record

_REQUIRED = object()


class Arg(Record):
    help: str
    metavar: str = ""  # By default, the parameter's name in capitals.


class Opt(Record):
    help: str
    metavar: str | None = None
    # By default `--name` after the parameter, and `--name/--no-name` for a `bool | None`.
    flag: str = ""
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
    def repeats(self) -> bool:
        return get_origin(self.annotation) is Sequence

    @property
    def type(self) -> Any:
        """The type of one value, as `str` is of `Sequence[str]` and of `str | None`."""
        members = get_args(self.annotation)
        return members[0] if members else self.annotation


JSON = Param("json", bool, False, Opt("Print one JSON document.", flag="--json"))


def params(function: Callable[..., Any]) -> list[Param]:
    """Return a command's own parameters, followed by the shared ones."""
    own, shared = [], []
    for name, default, annotation, marker in _declared(function):
        if isinstance(marker, Shared):
            shared += params(marker.make)
        else:
            own.append(Param(name, annotation, default, _spelled(marker, name, annotation)))
    return list({param.name: param for param in own + shared}.values())


def call(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """Call a command with the parsed values, and with what its shared flags make of them."""
    arguments = {
        name: call(marker.make, values) if isinstance(marker, Shared) else values.get(name, default)
        for name, default, _, marker in _declared(function)
    }
    return function(**arguments)


def _spelled(marker: Arg | Opt, name: str, annotation: Any) -> Arg | Opt:
    """Return a marker with its default spelling filled in."""
    if isinstance(marker, Arg):
        return marker._replace(metavar=marker.metavar or name.upper())
    word = name.replace("_", "-")
    usual = f"--{word}/--no-{word}" if annotation == bool | None else f"--{word}"
    return marker._replace(flag=marker.flag or usual)


def _declared(function: Callable[..., Any]) -> Iterator[tuple[str, Any, Any, Any]]:
    """Yield each parameter's (name, default, type, marker). Importing `inspect` adds 5% a run."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = function.__defaults__ or ()
    padded = (_REQUIRED,) * (len(names) - len(defaults)) + defaults
    for name, default in zip(names, padded, strict=True):
        annotation, marker = get_args(function.__annotations__[name])
        yield name, default, annotation, marker
