"""The tools for facts."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from pensieve.api import for_mcp
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.integrations.mcp.notes import NewTags, Personal
from pensieve.integrations.mcp.tool import tool


class Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    fact: int
    repeats: list[int] = []
    replaces: list[int] = []


@tool("retain", writes=True, replaces=True)
def retain(
    context: Context,
    text: Annotated[
        str | list[dict[str, Any]], Field(description="A fact, or `role` and `content` messages.")
    ],
    tags: NewTags = None,
    type: Annotated[str, Field(description="world, or experience for an event.")] = "world",
    at: Annotated[str | None, Field(description="Its date. Default: now.")] = None,
    document_id: Annotated[
        str | None, Field(description="Overwrites the fact stored with this key.")
    ] = None,
    append: Annotated[bool, Field(description="Add to that document instead.")] = False,
    replaces: Annotated[
        str | list[str] | None, Field(description="Ids of facts that it ends.")
    ] = None,
    personal: Personal = False,
) -> object:
    """Store one dated fact. If it ends one that comes back in `related`, repeat with `replaces`."""
    return Pensieve(context).retain(
        text,
        tags=for_mcp.tags_within_scope(context, tags),
        type=type,
        at=at,
        document_id=document_id,
        append=append,
        personal=personal,
        replaces=replaces or (),
    )


@tool("consolidate --brief")
def consolidate_brief(context: Context, personal: Personal = False) -> object:
    """Get the facts that nobody has judged, to say which repeat or replace which."""
    return Pensieve(context).consolidate_brief(personal=personal)


@tool("consolidate --submit -", writes=True, replaces=True)
def consolidate_submit(
    context: Context,
    basis: Annotated[str, Field(description="From `consolidate_brief`.")],
    verdicts: Annotated[list[Verdict], Field(description="By the facts' numbers. May be empty.")],
    personal: Personal = False,
) -> object:
    """Store your verdicts on a brief's facts."""
    submission = {"basis": basis, "verdicts": [verdict.model_dump() for verdict in verdicts]}
    return Pensieve(context).consolidate_submit(submission, refresh=False, personal=personal)
