"""The tools that look things up."""

from typing import Annotated

from pydantic import Field

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.integrations.mcp.notes import see
from pensieve.integrations.mcp.tool import tool

_Question = Annotated[str, Field(description="In any language.")]
_Tags = Annotated[list[str] | None, Field(description="Only notes with these tags.")]
_Match = Annotated[str | None, Field(description="any, any_strict, all, all_strict or exact.")]
_Where = Annotated[str | None, Field(description="Tags, as in: a and (b or c).")]


@tool("contents")
def contents(
    context: Context,
    topic: Annotated[str | None, Field(description="One part of a large bank.")] = None,
    page: Annotated[int, Field(description="Of a long list.")] = 1,
    tags: _Tags = None,
    match: _Match = None,
    where: _Where = None,
) -> object:
    """Call this first, unless you were given it: the titles of all that this project has learned."""
    scoped = Pensieve(context).scoped(tags or (), match=match, where=where)
    return scoped.contents(topic, page=page).text


@tool("read")
def read(
    context: Context,
    names: Annotated[str | list[str], Field(description="Ids, titles or parts of titles.")],
) -> object:
    """Read the notes whose titles bear on your task, with the verdict on their code."""
    notes = Pensieve(context).read(*([names] if isinstance(names, str) else names or [""]))
    for note in notes:
        see(context, note.id)
    return "\n\n".join(note.text for note in notes)


@tool("ask", writes=True)
def ask(
    context: Context,
    question: _Question,
    learn: Annotated[bool, Field(description="Learn from a repeated question.")] = True,
    wrong: Annotated[bool, Field(description="Its last answer was wrong.")] = False,
    right: Annotated[
        str | None, Field(description="The path:line of a passage that answers it.")
    ] = None,
    tags: _Tags = None,
    match: _Match = None,
    where: _Where = None,
) -> object:
    """Search this project's memory for what no title covers. Rely on it if `answered`; if
    `partial`, judge the passages yourself. A line with `drift` may be false: its code changed."""
    scoped = Pensieve(context).scoped(tags or (), match=match, where=where)
    return scoped.ask(question, learn=learn, wrong=wrong, right=right)


@tool("recall")
def recall(
    context: Context,
    query: Annotated[str, Field(description="Words, or a question.")],
    limit: Annotated[int, Field(description="How many notes.")] = 10,
    tags: _Tags = None,
    match: _Match = None,
    where: _Where = None,
) -> object:
    """Search the notes."""
    scoped = Pensieve(context).scoped(tags or (), match=match, where=where)
    return {"results": scoped.recall(query, limit)}


@tool("reflect", calls_an_llm=True)
def reflect(
    context: Context,
    question: _Question,
    max_tokens: Annotated[int, Field(description="The answer's size limit.")] = 2048,
    since: Annotated[str | None, Field(description="Only notes from this date on.")] = None,
    until: Annotated[str | None, Field(description="Only notes up to this date.")] = None,
    tags: _Tags = None,
    match: _Match = None,
    where: _Where = None,
) -> object:
    """Draw many notes into one cited answer. It may call an LLM."""
    scoped = Pensieve(context).scoped(tags or (), match=match, where=where)
    return scoped.reflect(question, max_tokens=max_tokens, since=since, until=until)


@tool("why")
def why(
    context: Context,
    path: Annotated[str | list[str], Field(description="A file, a folder or PATH::SYMBOL.")],
) -> object:
    """Get the rules, decisions and pitfalls that concern code, before you change it."""
    return Pensieve(context).why(*([path] if isinstance(path, str) else path or [""]))
