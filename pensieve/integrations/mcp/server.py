"""The server: the API as tools, inside the scope that it was started with."""

import inspect
import json
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import types
from mcp.server import mcpserver
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from pensieve import __version__
from pensieve.api import for_mcp
from pensieve.api.context import Context
from pensieve.errors import PensieveError, did_you_mean
from pensieve.integrations.mcp.listener import CallListener
from pensieve.integrations.mcp.tool import McpTool
from pensieve.integrations.mcp.tools import TOOLS

# Copilot CLI shows only the first 160 characters or so.
_INSTRUCTIONS = (
    "This project's memory. Call `contents` first, `read` the notes whose titles bear on your "
    "task, and `ask` for the rest. Call `add_note` for what took effort to work out, and `review` "
    "after you change code. If you are told to learn this project, call `learn_project`."
)


class _Server(MCPServer[Any]):
    """Refuses unknown arguments. The SDK drops them, so a misspelt `tags` would widen a scope."""

    async def list_tools(self) -> list[types.Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
            _shorten(tool.input_schema)
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in TOOLS:
            known = [parameter.name for parameter in tool.parameters]
            if tool.name == name and (unknown := sorted(arguments.keys() - known)):
                hint = did_you_mean(unknown[0], known)
                raise ToolError(f"{name} has no argument {unknown[0]!r}. Nothing was done.{hint}")
        return await super().call_tool(name, arguments, context)


def build(context: Context) -> MCPServer[Any]:
    server = _Server(
        "pensieve", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    context = for_mcp.confined(context).for_many_calls()
    for tool in TOOLS:
        _offer(server, tool, context)
    # The same steps are a tool as well, since many clients do not show prompts.
    server.prompt("learn", description="Learn this project: write its first notes.")(
        for_mcp.learning_steps
    )
    return server


def _offer(server: _Server, tool: McpTool, context: Context) -> None:
    def call(client_roots: Any, **arguments: Any) -> types.CallToolResult:
        listener = CallListener(TOOLS)
        try:
            here = _followed(for_mcp.reporting_to(context, listener), client_roots)
            result = tool.call(here, arguments)
        except PensieveError as error:
            raise ToolError(str(error)) from None
        return _reply(result, listener.warnings)

    call.__name__ = tool.name
    call.__annotations__ = {"client_roots": _roots_parameter(context)}
    filled = inspect.Parameter("client_roots", inspect.Parameter.KEYWORD_ONLY)
    call.__signature__ = inspect.Signature([*tool.parameters, filled])  # type: ignore[attr-defined]
    server.add_tool(
        call, description=tool.description, annotations=tool.annotations, structured_output=False
    )


def _roots_parameter(context: Context) -> object:
    """Return the type of a tool's parameter that the SDK fills with the roots, at every call.

    The client is asked only if it has roots, and there is another checkout to be in.
    """

    def ask_for_roots(call: mcpserver.Context[Any, Any]) -> mcpserver.ListRoots | None:
        has_roots = call.client_capabilities and call.client_capabilities.roots is not None
        return mcpserver.ListRoots() if has_roots and for_mcp.has_other_checkouts(context) else None

    return Annotated[types.ListRootsResult | None, mcpserver.Resolve(ask_for_roots)]


def _followed(context: Context, roots: types.ListRootsResult | None) -> Context:
    """Return the context for the checkout that the roots are in."""
    if roots is None:
        return context
    folders = (Path(url2pathname(urlsplit(str(root.uri)).path)) for root in roots.roots)
    return for_mcp.in_checkout_of(context, folders)


def _reply(result: object, warnings: list[str]) -> types.CallToolResult:
    """Return a text as it is, and anything else as compact JSON, with any `warnings` added."""
    if isinstance(result, str):
        text = "\n\n".join([result, *(f"Warning: {warning}" for warning in warnings)])
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)])
    fields = json.loads(json.dumps(result, default=vars))
    if warnings:
        fields["warnings"] = warnings
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)], structured_content=fields
    )


def _shorten(schema: dict[str, Any]) -> None:
    """Drop the keys that tell a client nothing. Each conversation pays for the list."""
    for definition in schema.get("$defs", {}).values():
        definition.pop("title", None)  # The SDK hands out the same definitions each time.
        _shorten(definition)
    for argument in schema["properties"].values():
        if not argument.get("default"):
            argument.pop("default", None)
        kinds = [kind for kind in argument.pop("anyOf", ()) if kind != {"type": "null"}]
        if kinds:
            argument.update(kinds[0] if len(kinds) == 1 else {"anyOf": kinds})
