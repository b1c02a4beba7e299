"""Commands that other programs run."""

from typing import Annotated

from pensieve.api import for_cli
from pensieve.api.display import count
from pensieve.cli.options import Found, Layered
from pensieve.cli.output import Output
from pensieve.cli.spec import Opt
from pensieve.errors import InputError


def mcp(context: Layered) -> Output:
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


def hook(
    agent: Annotated[
        str, Opt("Who sends it: claude, codex, gemini, copilot, cursor or opencode.", "NAME")
    ] = "claude",
) -> Output:
    """Answer an agent's hook event, read from stdin.

    It calls no LLM, writes no tracked file, and always exits 0.
    """
    from pensieve.integrations.hooks import hook

    hook.main(None, agent)


def worker(context: Found) -> Output:
    """Carry out the queued refreshes."""
    for_cli.work_through_queue(context)
    return Output({})


def index(
    context: Found, rebuild: Annotated[bool, Opt("Throw the index away first.")] = False
) -> Output:
    """Warm the index now, which any command would do anyway."""
    notes = for_cli.update_index(context, rebuild=rebuild)
    return Output({"notes": notes}, f"Indexed {count(notes, 'note')}.")
