"""The MCP server: the API as tools, inside the scope that it was started with."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field

from pensieve import __version__
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.errors import PensieveError, did_you_mean

_P = ParamSpec("_P")
_INSTRUCTIONS = (
    "This project's memory. Use `ask` before exploring the code, and `retain` for what you learn."
)

_Question = Annotated[str, Field(description="In any language.")]
_Tags = Annotated[list[str] | None, Field(description="Narrow the scope to these tags.")]
_Match = Annotated[
    str | None, Field(description="How tags match: any, any_strict, all, all_strict or exact.")
]
_Where = Annotated[str | None, Field(description="A tag filter, such as: a and (b or c).")]
_ModelId = Annotated[str, Field(description="The model's id.")]


class CitationInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Annotated[str, Field(description="A passage's id, or code:PATH for a source file.")]
    quote: Annotated[str, Field(description="Words copied exactly from its text.")]


class ClaimInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, Field(description="One statement.")]
    citations: Annotated[list[CitationInput], Field(description="What it rests on.")] = []
    section: Annotated[str | None, Field(description="The heading to put it under.")] = None


class _Server(MCPServer[Any]):
    """Refuses unknown arguments. The SDK drops them, so a misspelt `tags` would widen a scope."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema["additionalProperties"] = False
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                hint = did_you_mean(unknown[0], known)
                raise ToolError(f"{name} has no argument {unknown[0]!r}. Nothing was done.{hint}")
        return await super().call_tool(name, arguments, context)

    def offer(
        self, *, writes: bool = False, replaces: bool = False, calls_an_llm: bool = False
    ) -> Callable[[Callable[_P, Any]], None]:
        """A decorator that adds a function as a tool, with these facts as its annotations."""

        def register(function: Callable[_P, Any]) -> None:
            @wraps(function)
            def call(*args: _P.args, **kwargs: _P.kwargs) -> dict[str, Any]:
                try:
                    return dict(json.loads(json.dumps(function(*args, **kwargs), default=vars)))
                except PensieveError as error:
                    raise ToolError(str(error)) from None

            hints = ToolAnnotations(
                read_only_hint=not writes, destructive_hint=replaces, open_world_hint=calls_an_llm
            )
            self.tool(annotations=hints)(call)

        return register


def build(context: Context) -> MCPServer[Any]:
    server = _Server(
        "pensieve", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    context = context.confined()
    _offer_questions(server, Pensieve(context))
    _offer_writing(server, context)
    _offer_review(server, Pensieve(context))
    _offer_models(server, Pensieve(context))
    return server


def _offer_questions(server: _Server, pensieve: Pensieve) -> None:
    def within(tags: list[str] | None, match: str | None, where: str | None) -> Pensieve:
        return pensieve.scoped(tags or (), match=match, where=where)

    @server.offer(writes=True)
    def ask(
        question: _Question,
        learn: Annotated[bool, Field(description="Let a repeated question become a route.")] = True,
        wrong: Annotated[bool, Field(description="The last answer to it was wrong.")] = False,
        right: Annotated[
            str | None, Field(description="The path:line of a passage that does answer it.")
        ] = None,
        tags: _Tags = None,
        match: _Match = None,
        where: _Where = None,
    ) -> dict[str, Any]:
        """Get a cited briefing on this project: what is known, the pitfalls, the path and the gaps.

        Free and fast. If the answer proves wrong, ask the same again with `wrong`: that passage is
        then never again given for this question. A line with `drift` cites code that has changed.
        If it is `partial` and a passage does answer, ask the same again with `right`.
        """
        return vars(within(tags, match, where).ask(question, learn=learn, wrong=wrong, right=right))

    @server.offer()
    def recall(
        query: Annotated[str, Field(description="Words, or a whole question.")],
        limit: Annotated[int, Field(description="How many notes.")] = 10,
        tags: _Tags = None,
        match: _Match = None,
        where: _Where = None,
    ) -> dict[str, Any]:
        """Find the notes and passages that match a query."""
        return {"results": within(tags, match, where).recall(query, limit)}

    @server.offer(calls_an_llm=True)
    def reflect(
        question: _Question,
        max_tokens: Annotated[int, Field(description="The answer's size limit.")] = 2048,
        tags: _Tags = None,
        match: _Match = None,
        where: _Where = None,
    ) -> dict[str, Any]:
        """Draw many notes together into one cited answer. It may call an LLM."""
        return vars(within(tags, match, where).reflect(question, max_tokens=max_tokens))

    @server.offer()
    def why(
        path: Annotated[
            str | list[str], Field(description="A source file, folder or PATH::SYMBOL, or several.")
        ],
    ) -> dict[str, Any]:
        """Get the decisions, pitfalls and models that concern a source file."""
        return vars(pensieve.why(*([path] if isinstance(path, str) else path or [""])))


def _offer_review(server: _Server, pensieve: Pensieve) -> None:
    @server.offer()
    def review() -> dict[str, Any]:
        """List what needs a reader: notes whose code changed, with the diff, and stale models."""
        return vars(pensieve.review())

    @server.offer(writes=True, replaces=True)
    def confirm(
        id: Annotated[str, Field(description="A note's id, or models/ID.")],
    ) -> dict[str, Any]:
        """Say that a note or a model still holds. Read its change in `review` first."""
        return vars(pensieve.confirm(id))


def _offer_writing(server: _Server, context: Context) -> None:
    pensieve = Pensieve(context)

    @server.offer(writes=True, replaces=True)
    def retain(
        text: Annotated[
            str | list[dict[str, Any]],
            Field(description="A fact, or a list of `role` and `content` messages."),
        ],
        tags: Annotated[
            list[str] | None, Field(description="Default: the server's. None may lie outside them.")
        ] = None,
        type: Annotated[
            str, Field(description="world (how things are) or experience (what happened).")
        ] = "world",
        at: Annotated[str | None, Field(description="The day it speaks of. Default: now.")] = None,
        document_id: Annotated[
            str | None, Field(description="Erases the fact stored earlier with this key and tags.")
        ] = None,
        replaces: Annotated[
            str | list[str] | None, Field(description="Ids of facts that this one ends.")
        ] = None,
    ) -> dict[str, Any]:
        """Store a fact. If it ends one that comes back in `related`, call again with `replaces`."""
        retained = pensieve.retain(
            text,
            tags=context.tags_within_scope(tags or ()),
            type=type,
            at=at,
            document_id=document_id,
            replaces=replaces or (),
        )
        return vars(retained)


def _offer_models(server: _Server, pensieve: Pensieve) -> None:
    @server.offer()
    def list_models() -> dict[str, Any]:
        """List the mental models, each with its question and whether it is fresh."""
        keys = ("id", "name", "source_query", "state", "reasons")
        found = pensieve.models.list()
        return {"models": [{key: getattr(model, key) for key in keys} for model in found]}

    @server.offer()
    def read_model(id: _ModelId) -> dict[str, Any]:
        """Read a mental model. Trust it only if its `state` is fresh."""
        return vars(pensieve.models.show(id))

    @server.offer(writes=True, replaces=True, calls_an_llm=True)
    def refresh_model(
        id: _ModelId, wait: Annotated[bool, Field(description="Wait until it is written.")] = True
    ) -> dict[str, Any]:
        """Refresh a stale model. It may call an LLM. To write it yourself, use `brief_model`."""
        queued = pensieve.models.refresh(id, wait=wait)
        if queued and queued[0].status == "failed":
            raise ToolError(queued[0].message)
        return vars(pensieve.models.show(id))

    @server.offer()
    def brief_model(
        id: _ModelId,
        search: Annotated[
            list[str] | None, Field(description="Other words to add the evidence for.")
        ] = None,
        page: Annotated[int, Field(description="From 2: the notes that were omitted.")] = 1,
    ) -> dict[str, Any]:
        """Get a stale model's question, rules and evidence, to write it yourself. It is free."""
        return vars(pensieve.models.brief(id, search=search or (), page=page))

    @server.offer(writes=True, replaces=True)
    def submit_model(
        id: _ModelId,
        basis: Annotated[str, Field(description="From `brief_model`.")],
        claims: Annotated[list[ClaimInput], Field(description="The whole of its new text.")],
        structured: Annotated[
            dict[str, Any] | None, Field(description="The result, if it has a response schema.")
        ] = None,
    ) -> dict[str, Any]:
        """Write a model from the claims that you drew from `brief_model`.

        Mend those that come back in `left_out`, and submit the whole list again.
        """
        submission: dict[str, Any] = {
            "basis": basis,
            "claims": [claim.model_dump() for claim in claims],
        }
        if structured is not None:
            submission["structured"] = structured
        return vars(pensieve.models.submit(id, submission))
