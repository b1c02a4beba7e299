"""Commands that other programs run."""

from pensieve.cli.options import Filtered, Found
from pensieve.cli.output import Output
from pensieve.errors import InputError


def mcp(context: Filtered) -> Output:
    """Serve the bank over MCP, on stdio.

    A filter given here holds for every tool call. It needs the extra `mcp`.
    """
    try:
        from pensieve.integrations.mcp import server
    except ModuleNotFoundError as error:
        raise InputError(
            f"The MCP server needs the extra `mcp` ({error}). In a clone: pip install '.[mcp]'"
        ) from None
    server.build(context).run()
    return Output(None)


def hook() -> Output:
    """Answer a Claude Code hook event, read from stdin.

    It calls no LLM, writes no tracked file of the bank, and always exits 0.
    """
    from pensieve.integrations.claude import hook

    hook.main(None, [])


def worker(context: Found) -> Output:
    """Carry out the queued refreshes."""
    from pensieve.api import background

    background.work_through_queue(context)
    return Output({})
