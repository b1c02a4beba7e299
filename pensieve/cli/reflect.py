import json
from typing import Annotated, Any

from pensieve.api.display import count, describe, fenced
from pensieve.api.inputs import read_json
from pensieve.cli.options import Engine, LayeredReader, Since, Until
from pensieve.cli.output import Output, paragraphs
from pensieve.cli.spec import Arg, Opt


def reflect(
    pensieve: LayeredReader,
    question: Annotated[list[str], Arg("What to sum up.", "QUESTION")],
    max_tokens: Annotated[
        int, Opt("--max-tokens", "The answer's size limit, footnotes included.", "N")
    ] = 2048,
    schema: Annotated[
        str | None,
        Opt("--schema", "Also give a result that fits this JSON Schema (needs an LLM).", "FILE"),
    ] = None,
    since: Since = None,
    until: Until = None,
    engine: Engine = None,
) -> Output:
    """Draw many notes together into one cited answer."""
    shape: Any = None if schema is None else read_json(schema)
    result = pensieve.reflect(
        " ".join(question),
        max_tokens=max_tokens,
        schema=shape,
        since=since,
        until=until,
        engine=engine,
    )
    author = f"Written by {result.engine}"
    if result.model:
        author = f"From the fresh model {result.model}, written by {result.engine}"
    if result.engine == "extractive":
        author += ": quoted, not synthesised"
    about = [author]
    if result.spent.llm_calls:
        about.append(f"{count(result.spent.llm_calls, 'LLM call')}, {result.spent.tokens:,} tokens")
    if result.dropped:
        about.append(f"{count(result.dropped, 'claim')} dropped for bad citations")
    parts = [result.text]
    if result.structured is not None:
        parts.append(fenced(json.dumps(result.structured, indent=2, ensure_ascii=False), "json"))
    if result.drifted:
        notes = ", ".join(f"`{name}`" for name in result.drifted)
        parts.append(f"The code cited in {notes} has changed. `pensieve review` shows how.")
    for model in result.stale_models:
        state = describe(model.state, model.reasons)
        parts.append(f"The model `{model.id}` was not used. {state}.")
    return Output(result, paragraphs(*parts, f"_{' · '.join(about)}_"), markdown=True)
