"""`review`, `confirm` and `pin`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import count, fenced
from pensieve.cli.options import Filtered
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.spec import Arg

if TYPE_CHECKING:
    from pensieve.api.results import Evidence, Item, Unpinned

_KINDS = {
    "stale_note": "its code changed",
    "facts": "not yet judged",
    "stale_model": "stale model",
    "pending_model": "unwritten model",
    "due": "due for review",
}


def review(context: Filtered) -> Output:
    """List what needs a reader, and how to settle it."""
    found = Pensieve(context).review()
    total = f"{count(len(found.items), 'item')} to review." if found.items else "Nothing to review."
    text = paragraphs(*(_item(context, item) for item in found.items), total)
    return Output(found, text, markdown=True)


def confirm(
    context: Filtered, id: Annotated[str, Arg("A note's id or slug, or models/ID.")]
) -> Output:
    """Say that a stale note or model still holds."""
    done = Pensieve(context).confirm(id)
    outcome = f"Nothing that {done.id} rests on has changed, so there was nothing to confirm."
    if done.accepted or done.pinned:
        outcome = f"Confirmed {done.id}."
    accepted = (evidence_text(context, one) for one in done.accepted)
    text = paragraphs(*accepted, outcome, "\n".join(pin_lines(done.pinned, done.unresolved)))
    return Output(done, text, markdown=True)


def pin(
    context: Filtered,
    ids: Annotated[Sequence[str], Arg("The notes to pin. Default: all.", "ID")] = (),
) -> Output:
    """Tie notes to the code that they cite.

    A committed note is pinned to the code as of the commit that last changed the note.
    """
    notes = Pensieve(context).pin(*ids)
    pinned = [note for note in notes if note.pinned]
    total = count(sum(len(note.pinned) for note in notes), "citation")
    unresolved = (
        f"`{note.id}` cites `{one.citation}`: {one.reason}."
        for note in notes
        for one in note.unresolved
    )
    drifted = [f"`{note.id}` {drift}." for note in notes for drift in note.drift]
    text = paragraphs(
        f"Pinned {total} in {count(len(pinned), 'note')}." if pinned else "Nothing to pin.",
        section("Not pinned", unresolved),
        section("Changed since the note was written", drifted),
        f"`{context.command('review')}` shows each change." if drifted else "",
    )
    return Output({"notes": notes}, text, markdown=True)


def pin_lines(pinned: Sequence[str], unresolved: Sequence["Unpinned"]) -> list[str]:
    """Say what was pinned in one note, and what could not be."""
    lines = [f"Pinned {', '.join(f'`{citation}`' for citation in pinned)}."] if pinned else []
    return lines + [f"Could not pin `{one.citation}`: {one.reason}." for one in unresolved]


def _item(context: Context, item: "Item") -> str:
    parts = [item.why]
    if item.kind == "stale_note":
        parts = [evidence_text(context, one) for one in item.evidence]
    else:
        parts += (evidence_text(context, one) for one in item.evidence)
    commands = fenced("\n".join(item.commands), "sh") if item.commands else ""
    advice = "Run one of" if len(item.commands) > 1 else "Run"
    heading = f"## {item.id} ({_KINDS[item.kind]})"
    return paragraphs(heading, *parts, commands and f"{advice}:\n{commands}")


def evidence_text(context: Context, one: "Evidence") -> str:
    change = (
        fenced(one.diff, "diff") if one.diff else one.code and f"It is now:\n{fenced(one.code)}"
    )
    return paragraphs(
        _place(context, one) + (f" {one.why}." if one.why else ""), _quoted(one.text), change
    )


def _place(context: Context, one: "Evidence") -> str:
    return f"`{context.shown_path(one.path)}:{one.line}`"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
