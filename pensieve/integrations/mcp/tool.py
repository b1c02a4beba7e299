"""How a tool is declared: a function whose first parameter is the call's `Context`."""

import inspect
from collections.abc import Callable
from typing import Any

from mcp.types import ToolAnnotations

from pensieve.record import Record


class Tool(Record):
    function: Callable[..., Any]  # Its name and docstring are the tool's.
    command: tuple[str, ...]  # The words of the CLI command that it stands for, if any.
    annotations: ToolAnnotations

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """Those that the client gives. They are in the order of the command's arguments."""
        return list(inspect.signature(self.function).parameters.values())[1:]


def tool(
    command: str = "", *, writes: bool = False, replaces: bool = False, calls_an_llm: bool = False
) -> Callable[[Callable[..., Any]], Tool]:
    """Make a function a tool. It `replaces` if it may change or remove what is already stored."""
    annotations = ToolAnnotations(
        read_only_hint=not writes, destructive_hint=replaces, open_world_hint=calls_an_llm
    )
    return lambda function: Tool(function, tuple(command.split()), annotations)
