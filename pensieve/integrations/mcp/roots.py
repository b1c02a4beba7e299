"""The client's roots, which tell in which checkout of the repository the agent is working."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp.server import mcpserver
from mcp.types import ListRootsResult

from pensieve.api import for_mcp
from pensieve.api.context import Context


def annotation(context: Context) -> object:
    """Return the type of a tool's parameter that the SDK fills with the roots, at every call.

    The client is asked only if it has roots, and there is another checkout to be in.
    """

    def ask_for_roots(call: mcpserver.Context[Any, Any]) -> mcpserver.ListRoots | None:
        has_roots = call.client_capabilities and call.client_capabilities.roots is not None
        return mcpserver.ListRoots() if has_roots and for_mcp.has_other_checkouts(context) else None

    return Annotated[ListRootsResult | None, mcpserver.Resolve(ask_for_roots)]


def followed(context: Context, roots: ListRootsResult | None) -> Context:
    """Return the context for the checkout that the roots are in."""
    if roots is None:
        return context
    folders = (Path(url2pathname(urlsplit(str(root.uri)).path)) for root in roots.roots)
    return for_mcp.in_checkout_of(context, folders)
