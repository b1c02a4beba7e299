"""How a tool is declared: a function whose first parameter is the call's `Context`."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from mcp.types import ToolAnnotations
from pydantic import Field

from pensieve.api.context import Context
from pensieve.record import Record


def _narrowed(
    context: Context,
    tags: Annotated[list[str] | None, Field(description="Only these tags.")] = None,
    match: Annotated[
        str | None, Field(description="any, any_strict, all, all_strict or exact.")
    ] = None,
    where: Annotated[str | None, Field(description="As in: a and (b or c).")] = None,
) -> Context:
    """Return the context under a call's own filter."""
    return context.narrowed(tags or (), match, where)


class McpTool(Record):
    function: Callable[..., Any]  # Its name and docstring are the tool's.
    command: tuple[str, ...]  # The words of the CLI command that it stands for, if any.
    annotations: ToolAnnotations
    filters: bool  # Whether it also takes the parameters of `_narrowed`.

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def parameters(self) -> list[inspect.Parameter]:
        """Those that the client gives. They are in the order of the command's arguments."""
        return _given_to(self.function) + (_given_to(_narrowed) if self.filters else [])

    def call(self, context: Context, arguments: dict[str, Any]) -> object:
        """Run the tool. The arguments that are not its function's are the filter."""
        own = {one.name: arguments.pop(one.name) for one in _given_to(self.function)}
        return self.function(_narrowed(context, **arguments), **own)


def _given_to(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())[1:]


def tool(
    command: str = "",
    *,
    filters: bool = False,
    writes: bool = False,
    replaces: bool = False,
    calls_an_llm: bool = False,
) -> Callable[[Callable[..., Any]], McpTool]:
    """Make a function a tool. It `replaces` if it may change or remove what is already stored."""
    annotations = ToolAnnotations(
        read_only_hint=not writes, destructive_hint=replaces, open_world_hint=calls_an_llm
    )
    return lambda function: McpTool(function, tuple(command.split()), annotations, filters)
