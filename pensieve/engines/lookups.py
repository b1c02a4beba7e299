"""Looking things up for an LLM that cannot call tools."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from pensieve.engines.base import Tool, ToolRefused

_READS = 3  # Such a model tends to have a small context window too.


def best_notes(question: str, tools: Sequence[Tool]) -> list[object]:
    """Run each query tool on the question, then `read` and return the top notes that they list.

    The tools keep their own scope and budget, just as when the LLM calls them.
    """
    listings = [_listed(tool, question) for tool in tools if tool.argument == "query"]
    by_rank = chain.from_iterable(zip_longest(*listings))
    names = list(dict.fromkeys(filter(None, by_rank)))
    read = next(tool for tool in tools if tool.name == "read")
    notes = []
    for name in names[:_READS]:
        with suppress(ToolRefused):
            notes.append(read.run(name))
    return notes


def _listed(tool: Tool, question: str) -> list[str]:
    try:
        listing = tool.run(question)
    except ToolRefused:
        return []
    return [entry["id"] for entry in listing] if isinstance(listing, list) else []
