"""The MCP server: the API as tools, inside the scope that it was started with."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from pensieve import __version__
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.bank.scope import clean_tags
from pensieve.errors import InputError, PensieveError
from pensieve.install.claude import memory_sync

_P = ParamSpec("_P")
_Tags = list[str] | None
_INSTRUCTIONS = (
    "This project's memory. Use `ask` before exploring the code, and `retain` for what you learn."
)


class CitationInput(BaseModel):
    """A passage's id, and words copied exactly from its text."""

    id: str
    quote: str


class ClaimInput(BaseModel):
    text: str
    citations: list[CitationInput] = []
    section: str | None = None


def build(context: Context) -> MCPServer[Any]:
    # Made explicit, the default scope is one that a tool call can only narrow.
    scope = context.effective_scope(context.bank.reloaded())
    pensieve = Pensieve(context._replace(scope=scope))
    server: MCPServer[Any] = MCPServer(
        "pensieve", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )

    def tool(*, read_only: bool) -> Callable[[Callable[_P, Any]], None]:
        def register(function: Callable[_P, Any]) -> None:
            @wraps(function)
            def call(*args: _P.args, **kwargs: _P.kwargs) -> dict[str, Any]:
                try:
                    return dict(json.loads(json.dumps(function(*args, **kwargs), default=vars)))
                except PensieveError as error:
                    raise ToolError(str(error)) from None

            # Left unsaid, a tool that writes counts as destructive. These add to a bank, or
            # replace a text with a newer one when that is what they are asked for.
            hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False)
            server.tool(annotations=hints)(call)

        return register

    def within(tags: _Tags, match: str | None, where: str | None) -> Pensieve:
        return pensieve.scoped(tags or (), match=match, where=where)

    @tool(read_only=False)
    def ask(
        question: str,
        learn: bool = True,
        wrong: bool = False,
        tags: _Tags = None,
        match: str | None = None,
        where: str | None = None,
    ) -> dict[str, Any]:
        """Get a cited briefing on this project: what is known, the pitfalls, the path and the gaps.

        Free and fast. If the answer proves wrong, ask the same again with `wrong`: that passage is
        then never again given for this question.
        """
        answer = within(tags, match, where).ask(question, learn=learn, wrong=wrong)
        if answer.learned or wrong:
            memory_sync.after_change(context.bank)
        return vars(answer)

    @tool(read_only=True)
    def recall(
        query: str,
        limit: int = 10,
        tags: _Tags = None,
        match: str | None = None,
        where: str | None = None,
    ) -> dict[str, Any]:
        """Find the notes and passages that match a query."""
        return {"results": within(tags, match, where).recall(query, limit)}

    @tool(read_only=True)
    def reflect(
        question: str,
        max_tokens: int = 2048,
        tags: _Tags = None,
        match: str | None = None,
        where: str | None = None,
    ) -> dict[str, Any]:
        """Draw many notes together into one cited answer. It may call an LLM."""
        return vars(within(tags, match, where).reflect(question, max_tokens=max_tokens))

    @tool(read_only=False)
    def retain(
        text: str | list[dict[str, Any]],
        tags: _Tags = None,
        type: str = "world",
        at: str | None = None,
        document_id: str | None = None,
        replaces: str | list[str] | None = None,
    ) -> dict[str, Any]:
        """Store a fact, or a list of `role` and `content` messages.

        `type` is world or experience. With no tags, it gets the server's. If the fact ends one of
        those that come back in `related`, call again with that id in `replaces`.
        """
        cleaned = clean_tags(tags or scope.named_tags())
        if not scope.admits(cleaned):
            raise InputError(f"Those tags are outside this server's scope: {scope}.")
        return vars(
            pensieve.retain(
                text,
                tags=cleaned,
                type=type,
                at=at,
                document_id=document_id,
                replaces=replaces or (),
            )
        )

    @tool(read_only=True)
    def why(path: str) -> dict[str, Any]:
        """Get the decisions, pitfalls and models that concern a source file."""
        return vars(pensieve.why(path))

    @tool(read_only=True)
    def list_models() -> dict[str, Any]:
        """List the mental models, each with its question and whether it is fresh."""
        keys = ("id", "name", "source_query", "state", "reasons")
        return {
            "models": [
                {key: getattr(model, key) for key in keys} for model in pensieve.models.list()
            ]
        }

    @tool(read_only=True)
    def read_model(id: str) -> dict[str, Any]:
        """Read a mental model. Trust it only if its `state` is fresh."""
        return vars(pensieve.models.show(id))

    @tool(read_only=False)
    def refresh_model(id: str, wait: bool = True) -> dict[str, Any]:
        """Refresh a stale model. It may call an LLM. To write it yourself, use `brief_model`."""
        queued = pensieve.models.refresh(id, wait=wait)
        if queued and queued[0].status == "failed":
            raise ToolError(queued[0].message)
        return vars(pensieve.models.show(id))

    @tool(read_only=True)
    def brief_model(id: str, search: list[str] | None = None) -> dict[str, Any]:
        """Get a stale model's question, rules and evidence, to write it yourself. It is free.

        Each `search` adds the evidence for other words.
        """
        return vars(pensieve.models.brief(id, search=search or ()))

    @tool(read_only=False)
    def submit_model(
        id: str, basis: str, claims: list[ClaimInput], structured: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Write a model from the claims that you drew from `brief_model`, with its `basis`.

        Mend those that come back in `left_out`, and submit the whole list again.
        """
        submission: dict[str, Any] = {
            "basis": basis,
            "claims": [claim.model_dump() for claim in claims],
        }
        if structured is not None:
            submission["structured"] = structured
        return vars(pensieve.models.submit(id, submission))

    return server
