"""`capture`."""

import os
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.api.display import count, fenced
from pensieve.cli.options import DryRun, Engine, Found, NewTags
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.review import pin_lines
from pensieve.cli.spec import Opt
from pensieve.errors import InputError, WorkError

if TYPE_CHECKING:
    from pensieve.api.results import CaptureBrief, Captured, Draft, TranscriptQuote


def capture(
    context: Found,
    all: Annotated[bool, Opt("This project's conversations that have not been read.")] = False,
    transcript: Annotated[str | None, Opt("Of Claude Code, Codex or Gemini CLI.", "FILE")] = None,
    tags: NewTags = (),
    engine: Engine = None,
    dry_run: DryRun = False,
    page: Annotated[int, Opt("With no LLM: the part of FILE to print.", "N")] = 1,
    done: Annotated[str | None, Opt("With --all: count that page as read.", "RECEIPT")] = None,
) -> Output:
    """Draft notes from past conversations.

    An LLM's drafts go to short-term/, each with the words that it rests on. With no LLM, it prints
    the rules, the contents and a page of what was said, for the calling agent to write the notes.
    """
    if all == bool(transcript):
        raise InputError("Give --all, or name one conversation with --transcript FILE.")
    if (all and page != 1) or (transcript and done is not None):
        raise InputError("--page goes with --transcript, and --done with --all.")
    bank = Pensieve(context)
    if transcript:
        path = os.path.expanduser(transcript)
        result = bank.capture(path, tags=tags, dry_run=dry_run, engine=engine, page=page)
    else:
        result = bank.capture_all(tags=tags, dry_run=dry_run, engine=engine, done=done)
    if result.brief:
        return Output(result, _briefing(result, result.brief))
    skipped = section("Skipped", (f"{item.title}: {item.reason}" for item in result.skipped))
    text = paragraphs(*map(_shown, result.drafts), skipped, *result.damaged, _tally(result))
    if result.error:
        left = count(result.waiting, "conversation")
        text += f"\n\nThe engine stopped. {result.error} Run this again for the {left} left."
    return Output(result, text, markdown=True, exit_code=WorkError.exit_code if result.error else 0)


def _shown(draft: "Draft") -> str:
    quotes = (f"> {quote.text} ({quote.role}, line {quote.line})" for quote in draft.quotes)
    place = f"`{draft.path}`" if draft.path else ""
    place += f" It supersedes {draft.replaces}." if draft.replaces else ""
    pins = pin_lines(draft.pinned, draft.unresolved)
    return paragraphs(f"## {draft.title} ({draft.type})", draft.text, *quotes, place.strip(), *pins)


def _tally(result: "Captured") -> str:
    if result.grown:
        return (
            f"This run is over. More has since been said in {count(result.grown, 'conversation')}, "
            "which may be the one that is running this. Stop here: a later run reads what was added."
        )
    if not result.tokens:
        return "" if result.error else "No conversation of this project is left to read."
    reader = f"by {result.engine} in {count(result.tokens, 'token')}"
    if not result.drafts:
        return f"Nothing new to keep. Read {reader}."
    drafts = f"{count(len(result.drafts), 'draft')}, {reader}"
    if result.dry_run:
        return f"Would add {drafts}. Nothing was written."
    return f"Added {drafts}. Check each, then `pensieve note promote` or `pensieve forget` it."


def _briefing(result: "Captured", brief: "CaptureBrief") -> str:
    """Return a brief as markdown, with the step that follows it at the end."""
    contents = "\n".join(f"- {title}" for title in brief.contents) or "No notes yet."
    parts = ["## Rules", brief.rules.strip(), "## Contents", contents]
    for _, messages in groupby(brief.messages, key=lambda one: one.transcript):
        parts.append(_conversation(list(messages)))
    parts += result.damaged
    if brief.receipt:
        parts.append(
            f"Unread: {count(result.waiting, 'conversation')}, with this page's. When its notes are "
            f"written, or if it has none, count it as read and get the next: `{brief.next}`"
        )
    elif brief.next:
        parts.append(f"Part {brief.page} of {brief.pages}. For the next part, run `{brief.next}`.")
    return "\n\n".join(parts)


def _conversation(messages: list["TranscriptQuote"]) -> str:
    """Return one conversation in a fence, with the date wherever that changes."""
    said, day = [], messages[0].date
    for one in messages:
        remark = " (read before)" if one.is_recap else ""
        if one.date and one.date != day:
            remark, day = f" ({one.date})", one.date
        said.append(f"{one.role.capitalize()}{remark}: {one.text}")
    heading = ", ".join(filter(None, ["## Conversation", messages[0].date]))
    return "\n".join([heading, fenced("\n\n".join(said), "")])
