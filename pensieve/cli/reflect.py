import json
from typing import Annotated, Any

from pensieve.bank.verdict import describe
from pensieve.cli.options import Engine, Reader, read_json
from pensieve.cli.output import Output, paragraphs
from pensieve.cli.spec import Arg, Opt
from pensieve.text.escape import fenced
from pensieve.text.sentences import count


def reflect(
    pensieve: Reader,
    question: Annotated[list[str], Arg("What to sum up.", "QUESTION")],
    max_tokens: Annotated[
        int, Opt("--max-tokens", "The answer's size limit, footnotes included.", "N")
    ] = 2048,
    schema: Annotated[
        str | None,
        Opt("--schema", "Also give a result that fits this JSON Schema (needs an LLM).", "FILE"),
    ] = None,
    engine: Engine = None,
) -> Output:
    """Draw many notes together into one cited answer."""
    shape: Any = None if schema is None else read_json(schema)
    result = pensieve.reflect(
        " ".join(question), max_tokens=max_tokens, schema=shape, engine=engine
    )
    about = [
        f"From the fresh model {result.model}, written by {result.engine}"
        if result.model
        else f"Written by {result.engine}"
    ]
    about += [
        f"{count(result.spent.llm_calls, 'LLM call')}, {result.spent.tokens:,} tokens"
    ] * bool(result.spent.llm_calls)
    about += [f"{count(result.dropped, 'claim')} dropped for bad citations"] * bool(result.dropped)
    text = paragraphs(
        result.text,
        ""
        if result.structured is None
        else fenced(json.dumps(result.structured, indent=2, ensure_ascii=False), "json"),
        *(
            f"The model `{model.id}` was not used. {describe(model.state, model.reasons)}."
            for model in result.stale_models
        ),
        f"_{' · '.join(about)}_",
    )
    return Output(result, text, markdown=True)
