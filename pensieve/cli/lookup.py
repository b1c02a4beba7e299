"""`contents`, `read`, `recall`, `reflect` and `why`: the other ways to look something up."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pensieve.api.client import Pensieve, read_notes
from pensieve.api.display import bullet, count, describe, fenced, wording_of
from pensieve.api.inputs import read_json
from pensieve.cli.options import Engine, Layered, Reader, Since, Types, Until
from pensieve.cli.output import Output, paragraphs, say, section, sourced, structured, warnings
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import Commit, Mention, RecalledNote


def contents(
    context: Reader,
    topic: Annotated[
        str | None, Arg("A section, tag or folder of a large bank, or any words.")
    ] = None,
    page: Annotated[int, Opt("A further page of a long list.", "N")] = 1,
) -> Output:
    """List what the bank knows, by title."""
    found = Pensieve(context).contents(topic, page=page)
    return Output(found, found.text, markdown=True)


def read(
    context: Reader,
    names: Annotated[
        Sequence[str], Arg("A note's id or title, or an unmistakable part of either.", "NAME")
    ],
) -> Output:
    """Print notes by title, and say whether their code has changed."""
    notes, fault = read_notes(context, names)
    text = paragraphs(*(note.text for note in notes))
    if not fault:
        return Output({"notes": notes}, text, markdown=True)
    say(f"Error: {fault}")
    code = InputError.exit_code
    data = {"notes": notes, "error": fault, "exit_code": code}
    return Output(data, text, markdown=True, exit_code=code)


def recall(
    context: Reader,
    query: Annotated[
        Sequence[str], Arg("Words or a whole question. It is never read as search syntax.")
    ],
    limit: Annotated[int, Opt("How many notes.", "N")] = 10,
    types: Types = (),
    max_tokens: Annotated[int | None, Opt("Stop when the passages reach this size.", "N")] = None,
    chunks: Annotated[bool | None, Opt("Show the original text of extracted facts.")] = None,
    since: Since = None,
    until: Until = None,
) -> Output:
    """Find the notes and passages that match a query."""
    hits = Pensieve(context).recall(
        " ".join(query),
        limit,
        types=types,
        max_tokens=max_tokens,
        chunks=chunks,
        since=since,
        until=until,
    )
    return Output(
        {"results": hits}, paragraphs(*map(_hit, hits)) or "No note matches.", markdown=True
    )


def _hit(hit: "RecalledNote") -> str:
    about = [f"`{hit.id}`", hit.type, hit.date, ", ".join(hit.tags)]
    if hit.retired:
        about.append("retired")
    elif hit.label:
        about.append(f"**{hit.label.lower()}**")
    if hit.replaced_by:
        about.append(f"**replaced by** {', '.join(f'`{name}`' for name in hit.replaced_by)}")
    if hit.drift:
        about.append(f"**{wording_of(hit.drift).label.lower()}**")
    passages = []
    for passage in hit.passages:
        place = f"_{passage.heading + ', ' if passage.heading else ''}line {passage.line}:_"
        text = place + ("\n" if passage.text.startswith("```") else " ") + passage.text
        passages.append(bullet(paragraphs(text, *warnings(passage.drift))))
    # A fact's title is only the start of its text.
    titled = not any(
        passage.text.startswith(hit.title.removesuffix("…")) for passage in hit.passages
    )
    header = (f"## {hit.title}\n\n" if titled else "") + " · ".join(filter(None, about))
    return paragraphs(header, "\n".join(passages), *(fenced(chunk) for chunk in hit.chunks))


def reflect(
    context: Reader,
    question: Annotated[Sequence[str], Arg("What to sum up.")],
    max_tokens: Annotated[int, Opt("The answer's size limit, footnotes included.", "N")] = 2048,
    schema: Annotated[
        str | None, Opt("Also give a result that fits this JSON Schema (needs an LLM).", "FILE")
    ] = None,
    since: Since = None,
    until: Until = None,
    engine: Engine = None,
) -> Output:
    """Draw many notes together into one cited answer."""
    shape: Any = None if schema is None else read_json(schema)
    result = Pensieve(context).reflect(
        " ".join(question),
        max_tokens=max_tokens,
        schema=shape,
        since=since,
        until=until,
        engine=engine,
    )
    is_quoted = result.engine == "extractive"
    about = ["Quoted, not synthesised" if is_quoted else f"Written by {result.engine}"]
    if result.model:
        about.append(f"kept in the up-to-date model {result.model}")
    if result.spent.llm_calls:
        about.append(f"{count(result.spent.llm_calls, 'LLM call')}, {result.spent.tokens:,} tokens")
    if result.dropped:
        about.append(f"{count(result.dropped, 'claim')} dropped for bad citations")
    parts = [result.text, structured(result.structured)]
    if result.drifted:
        from pensieve.api import actions

        notes = ", ".join(f"`{name}`" for name in result.drifted)
        cause = wording_of(result.drifted).of_some.format(notes=notes)
        parts.append(f"{cause} `{actions.REVIEW.command(context)}` shows how.")
    for model in result.stale_models:
        state = describe(model.state, model.reasons)
        parts.append(f"The model `{model.id}` was not used. {state}.")
    return Output(result, paragraphs(*parts, f"_{' · '.join(about)}_"), markdown=True)


def why(
    context: Layered,
    path: Annotated[Sequence[str], Arg("Source files, folders, PATH::SYMBOL or a symbol.")],
) -> Output:
    """Show the notes and commits about a file or a definition."""
    found = Pensieve(context).why(*map(os.path.expanduser, path))
    text = paragraphs(
        section("Rules", (_mention(one) for one in found.decisions if one.type == "maxim")),
        section("Decisions", (_mention(one) for one in found.decisions if one.type != "maxim")),
        section("Pitfalls", map(_mention, found.pitfalls)),
        section("Other notes", map(_mention, found.notes)),
        section("Models", (f"`{model.id}` {model.name} ({model.state})" for model in found.models)),
        section("Commits", map(_commit, found.history)),
    )
    text = text or f"No note cites {' or '.join(found.paths)}."
    if not found.history and context.is_in_git:
        text = paragraphs(text, "Found no commit that gave a reason.")
    return Output(found, text, markdown=True)


def _mention(mention: "Mention") -> str:
    titled = sourced(f"**{mention.title}**", mention.id)
    return paragraphs(titled, mention.text, *warnings(mention.drift))


def _commit(commit: "Commit") -> str:
    about = f"`{commit.commit}`, {commit.date}{', since undone' if commit.undone else ''}"
    return paragraphs(f"{commit.subject} ({about})", commit.text and fenced(commit.text))
