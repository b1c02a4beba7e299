from typing import TYPE_CHECKING, Annotated

from pensieve.api.display import bullet, fenced
from pensieve.cli.options import LayeredReader, Since, Types, Until
from pensieve.cli.output import Output, code_changed, paragraphs
from pensieve.cli.spec import Arg, Opt

if TYPE_CHECKING:
    from pensieve.api.results import RecalledNote


def recall(
    pensieve: LayeredReader,
    query: Annotated[
        list[str], Arg("Words or a whole question. It is never read as search syntax.", "QUERY")
    ],
    limit: Annotated[int, Opt("--limit", "How many notes.", "N")] = 10,
    types: Types = None,
    max_tokens: Annotated[
        int | None, Opt("--max-tokens", "Stop when the passages reach this size.", "N")
    ] = None,
    chunks: Annotated[
        bool | None, Opt("--chunks/--no-chunks", "Show the original text of extracted facts.")
    ] = None,
    since: Since = None,
    until: Until = None,
) -> Output:
    """Find the notes and passages that match a query."""
    hits = pensieve.recall(
        " ".join(query),
        limit,
        types=types or (),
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
    if hit.replaced_by:
        about.append(f"**replaced by** {', '.join(f'`{name}`' for name in hit.replaced_by)}")
    if hit.drift:
        about.append("**code changed**")
    passages = []
    for passage in hit.passages:
        place = f"_{passage.heading + ', ' if passage.heading else ''}line {passage.line}:_"
        text = place + ("\n" if passage.text.startswith("```") else " ") + passage.text
        passages.append(bullet(paragraphs(text, *code_changed(passage.drift))))
    # A fact's title is only the start of its text.
    titled = not any(
        passage.text.startswith(hit.title.removesuffix("…")) for passage in hit.passages
    )
    header = (f"## {hit.title}\n\n" if titled else "") + " · ".join(filter(None, about))
    return paragraphs(header, "\n".join(passages), *(fenced(chunk) for chunk in hit.chunks))
