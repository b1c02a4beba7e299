"""The tools for facts."""

from typing import Annotated, Any

from pydantic import Field

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.integrations.mcp.notes import NewTags
from pensieve.integrations.mcp.tool import tool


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
    replaces: Annotated[
        str | list[str] | None, Field(description="Ids of facts that it ends.")
    ] = None,
) -> object:
    """Store one dated fact. If it ends one that comes back in `related`, repeat with `replaces`."""
    return Pensieve(context).retain(
        text,
        tags=context.tags_within_scope(tags or ()),
        type=type,
        at=at,
        document_id=document_id,
        replaces=replaces or (),
    )
