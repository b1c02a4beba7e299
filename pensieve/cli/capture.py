import os
from typing import TYPE_CHECKING, Annotated

from pensieve.api.display import count
from pensieve.cli.options import DryRun, Engine, NewTags, Opened
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.review import pin_lines
from pensieve.cli.spec import Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import Captured, Draft


def capture(
    pensieve: Opened,
    transcript: Annotated[
        str | None, Opt("--transcript", "A Claude Code transcript, in JSON Lines.", "FILE")
    ] = None,
    tags: NewTags = None,
    engine: Engine = None,
    dry_run: DryRun = False,
) -> Output:
    """Draft notes from a conversation, with an LLM.

    They go to short-term/, each with the words of the conversation that it rests on.
    """
    if not transcript:
        raise InputError(
            "Name the conversation with --transcript FILE. Claude Code keeps them under "
            "~/.claude/projects/."
        )
    path = os.path.expanduser(transcript)
    result = pensieve.capture(path, tags=tags or (), dry_run=dry_run, engine=engine)
    skipped = section("Skipped", (f"{item.title}: {item.reason}" for item in result.skipped))
    text = paragraphs(*map(_shown, result.drafts), skipped, _tally(result))
    return Output(result, text, markdown=True)


def _shown(draft: "Draft") -> str:
    quotes = (f"> {quote.text} ({quote.role}, line {quote.line})" for quote in draft.quotes)
    place = f"`{draft.path}`" if draft.path else ""
    pins = pin_lines(draft.pinned, draft.unresolved)
    return paragraphs(f"## {draft.title} ({draft.type})", draft.text, *quotes, place, *pins)


def _tally(result: "Captured") -> str:
    if not result.drafts:
        return f"Nothing new to keep. Read by {result.engine}."
    drafts = f"{count(len(result.drafts), 'draft')}, by {result.engine}"
    if result.dry_run:
        return f"Would add {drafts}. Nothing was written."
    return f"Added {drafts}. Check each, then `pensieve note promote` or `pensieve forget` it."
