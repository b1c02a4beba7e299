"""Running a command. This is the one place where an error becomes a message and an exit code."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from pensieve.cli import direct, output, spec
from pensieve.errors import PensieveError

_INTERRUPTED, _FAILED = 130, 3


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it, as with `>&-`.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe, or a C locale, refuses Chinese.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if parsed := direct.parse(arguments):
            return execute(*parsed)
        from pensieve.cli.typer_app import build

        build(execute)(list(arguments), prog_name="pensieve")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # As in `pensieve recall … | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def execute(function: Callable[..., output.Output], values: dict[str, Any]) -> int:
    """Run a parsed command, print its result or its error, and return the exit code."""
    as_json = bool(values.get("json"))
    code = _FAILED
    try:
        result = spec.call(function, values)
        output.show(result, as_json=as_json)
        return int(result.exit_code)
    except BrokenPipeError:
        raise
    except PensieveError as error:
        message, code = str(error), error.exit_code
    except OSError as error:
        message = f"{error.filename or 'The system reports'}: {error.strerror or error}."
    except Exception as error:
        if os.environ.get("PENSIEVE_DEBUG"):
            raise
        message = f"Unexpected {type(error).__name__}: {error}. Set PENSIEVE_DEBUG=1 to see where."
    output.say(f"Error: {message}")
    if as_json:
        output.show(output.Output({"error": message, "exit_code": code}), as_json=True)
    return code
