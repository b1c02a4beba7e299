"""`capture`."""

import os
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.api.display import count, fenced
from pensieve.cli.options import DryRun, Engine, Found, NewTags
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.review import pin_lines
from pensieve.cli.spec import Opt
from pensieve.errors import InputError

if TYPE_CHECKING:
    from pensieve.api.results import CaptureBrief, Captured, Draft


def capture(
    context: Found,
    transcript: Annotated[str | None, Opt("Of Claude Code, Codex or Gemini CLI.", "FILE")] = None,
    tags: NewTags = (),
    engine: Engine = None,
    dry_run: DryRun = False,
    page: Annotated[int, Opt("With no LLM: the part to print.", "N")] = 1,
) -> Output:
    """Draft notes from a conversation.

    An LLM's drafts go to short-term/, each with the words that it rests on. With no LLM, it prints
    the conversation and the rules, for the calling agent to write the notes.
    """
    if not transcript:
        raise InputError(
            "Name the conversation with --transcript FILE. Agents keep them under "
            "~/.claude/projects/, ~/.codex/sessions/ and ~/.gemini/tmp/."
        )
    path = os.path.expanduser(transcript)
    result = Pensieve(context).capture(path, tags=tags, dry_run=dry_run, engine=engine, page=page)
    if brief := result.brief:
        flags = [word for tag in tags for word in ("--tag", tag)]
        flags += ["--engine", engine] if engine else []
        words = ("capture", "--transcript", path, *flags, "--page", str(page + 1))
        return Output(result, _briefing(brief, context.command(*words, scoped=False)))
    skipped = section("Skipped", (f"{item.title}: {item.reason}" for item in result.skipped))
    text = paragraphs(*map(_shown, result.drafts), skipped, _tally(result))
    return Output(result, text, markdown=True)


def _briefing(brief: "CaptureBrief", next_page: str) -> str:
    said = [f"{one.role.capitalize()}:\n{fenced(one.text, '')}" for one in brief.messages]
    part = f", part {brief.page} of {brief.pages}" if brief.pages > 1 else ""
    return paragraphs(
        "No LLM is chosen, so nothing was written. The notes are yours to write.",
        "## Rules",
        brief.rules.strip(),
        f"## The conversation{part}",
        *said,
        f"For the next part, run `{next_page}`." if brief.page < brief.pages else "",
    )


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
