"""The tools that fill a new bank, and keep its notes true."""

from typing import Annotated

from pydantic import Field

from pensieve.api import for_mcp
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.integrations.mcp.tool import tool


@tool("review")
def review(context: Context) -> object:
    """After you change code: list the notes and models in doubt, each with its diff and the calls
    that settle it."""
    return Pensieve(context).review()


@tool("confirm", writes=True, replaces=True)
def confirm(
    context: Context, id: Annotated[str, Field(description="A note's id, or models/ID.")]
) -> object:
    """Record that a note or a model still holds. Read its change in `review` first."""
    return Pensieve(context).confirm(id)


@tool("check")
def check(
    context: Context,
    staged: Annotated[bool, Field(description="Judge the next commit.")] = False,
    since: Annotated[
        str | None, Field(description="Also judge the changes since this commit.")
    ] = None,
) -> object:
    """Before a commit: find stale notes and broken rules."""
    report = Pensieve(context).check(staged=staged, since=since)
    return {"passed": report.passed, **vars(report)}


@tool()
def learn_project(context: Context) -> object:
    """Get the steps for "learn this project", which fill a new memory from the code."""
    return for_mcp.learning_steps()
