"""The tools for mental models."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.errors import InputError, WorkError
from pensieve.integrations.mcp.tool import tool

_Id = Annotated[str, Field(description="The model's id.")]
_LISTED = ("id", "name", "source_query", "state", "reasons", "draft")


class Citation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Annotated[str, Field(description="A passage's id, or code:PATH.")]
    quote: Annotated[str, Field(description="Its exact words.")]


class Claim(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, Field(description="One statement.")]
    citations: list[Citation] = []
    section: Annotated[str | None, Field(description="Its heading.")] = None


@tool("model list")
def list_models(context: Context) -> object:
    """List the models: cited summaries, each of which keeps one question answered."""
    found = Pensieve(context).models.list()
    return {"models": [{key: getattr(model, key) for key in _LISTED} for model in found]}


@tool("model show")
def read_model(context: Context, id: _Id) -> object:
    """Read a model. Trust it only if it is `fresh`."""
    return Pensieve(context).models.show(id)


@tool("model create", writes=True)
def create_model(
    context: Context,
    name: Annotated[str, Field(description="Its name.")] = "",
    query: Annotated[str | None, Field(description="Its question.")] = None,
    preset: Annotated[
        str | None, Field(description="Or a set: engineering, personal, support or sales.")
    ] = None,
) -> object:
    """Create a model as a draft, to write with `brief_model`."""
    models = Pensieve(context).models
    if preset is not None and query is None:
        made = models.create_preset(preset, name, engine="extractive", wait=True)
    elif preset is None and name and query is not None:
        made = [models.create(name, query, engine="extractive", wait=True)]
    else:
        raise InputError("Give a `name` and a `query`, or else a `preset`.")
    return {"created": [operation.model for operation in made]}


@tool("model refresh", writes=True, replaces=True, calls_an_llm=True)
def refresh_model(
    context: Context,
    id: _Id,
    wait: Annotated[bool, Field(description="Wait until it is written.")] = True,
) -> object:
    """Have the engine refresh a stale model. It may call an LLM."""
    models = Pensieve(context).models
    queued = models.refresh(id, wait=wait)
    if queued and queued[0].status == "failed":
        raise WorkError(queued[0].message)
    return models.show(id)


@tool("model brief")
def brief_model(
    context: Context,
    id: _Id,
    search: Annotated[list[str] | None, Field(description="More words to look for.")] = None,
    page: Annotated[int, Field(description="From `next_page`.")] = 1,
) -> object:
    """Get a model's question, rules and evidence, to write it yourself."""
    return Pensieve(context).models.brief(id, search=search or (), page=page)


@tool(writes=True, replaces=True)
def submit_model(
    context: Context,
    id: _Id,
    basis: Annotated[str, Field(description="From `brief_model`.")],
    claims: Annotated[list[Claim], Field(description="Its whole new text.")],
    structured: Annotated[
        dict[str, Any] | None, Field(description="The result, if it has a schema.")
    ] = None,
) -> object:
    """Write a model. Correct any claims that are `left_out`, and submit them all again."""
    submission: dict[str, Any] = {"basis": basis, "claims": [one.model_dump() for one in claims]}
    if structured is not None:
        submission["structured"] = structured
    return Pensieve(context).models.submit(id, submission)
