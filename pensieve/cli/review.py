"""`review`, `confirm` and `pin`."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from pensieve.api import actions
from pensieve.api.client import Pensieve
from pensieve.api.context import Context
from pensieve.api.display import count, fenced, wording_of
from pensieve.cli.options import DryRun, Engine, Filtered
from pensieve.cli.output import Output, paragraphs, section
from pensieve.cli.spec import Arg, Opt
from pensieve.errors import InputError, WorkError

if TYPE_CHECKING:
    from pensieve.api.results import Evidence, Fixed, Item, Repair, Unpinned

_KINDS = {
    "broken_citation": "broken citation",
    "facts": "not yet judged",
    "stale_model": "stale model",
    "pending_model": "unwritten model",
    "due": "due for review",
}
_WITH_AN_LLM = (
    "With an LLM, --fix also confirms or corrects what is said of changed code. "
    "`pensieve install engine NAME` chooses one."
)
_OUTCOMES = {
    "merged": "Resolved the conflict in its pins.",
    "followed": "Followed `{old}` to `{new}`.",
    "corrected": "Corrected “{old}” to “{new}”",
}


def review(
    context: Filtered,
    id: Annotated[str | None, Arg("Only this note or model, with its diffs uncut.")] = None,
    fix: Annotated[bool, Opt("Settle what needs no reader, and with an LLM the rest.")] = False,
    dry_run: DryRun = False,
    engine: Engine = None,
    interactive: Annotated[bool, Opt("Settle each item with one key.")] = False,
) -> Output:
    """Show the notes that may be out of date, and how to settle each.

    --fix follows code that moved or was renamed unchanged, and resolves conflicts that are only in
    pins. An LLM engine then confirms or corrects each sentence whose code has changed.
    """
    if fix and (id or interactive):
        raise InputError("--fix takes no id, and does not go with --interactive.")
    if fix:
        return _fixed(context, Pensieve(context).fix(dry_run=dry_run, engine=engine), dry_run)
    if dry_run or engine:
        raise InputError("--dry-run and --engine go with --fix.")
    if interactive and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            f"--interactive needs a terminal. Use `{actions.REVIEW.command(context)}`."
        )
    found = Pensieve(context).review(id)
    if interactive:
        from pensieve.cli.interactive import walk

        walk(context, found.items)
        found = Pensieve(context).review()
        return Output(found, _total(len(found.items)))
    parts = [*(_item(context, item) for item in found.items), _total(len(found.items))]
    if found.moved:
        parts.append(
            f"Code has only moved to another file for {', '.join(found.moved)}. "
            f"`{actions.FIX.command(context)}` rewrites the citations."
        )
    if found.conversations:
        unread = count(found.conversations, "conversation")
        parts.append(
            f"Unread: {unread}, which the user can have read with `{context.command('capture', '--all')}`."
        )
    return Output(found, paragraphs(*parts), markdown=True)


def _total(items: int) -> str:
    return f"{count(items, 'item')} to review." if items else "Nothing to review."


def _fixed(context: Context, done: "Fixed", dry_run: bool) -> Output:
    by_note: dict[str, list[Repair]] = {}
    for repair in done.repairs:
        by_note.setdefault(repair.id, []).append(repair)
    parts = [section(id, _repair_lines(repairs)) for id, repairs in by_note.items()]
    if done.tokens:
        parts.append(f"The {done.engine} engine used {count(done.tokens, 'token')}.")
    parts.append(done.error and f"The engine stopped. {done.error}")
    if dry_run:
        parts.append("This was a dry run, so nothing was changed.")
    elif done.left:
        parts.append(
            f"Left for a reader: {', '.join(done.left)}. Run `{actions.REVIEW.command(context)}`."
        )
        if done.engine == "extractive":
            parts.append(_WITH_AN_LLM)
    else:
        parts.append(_total(0))
    return Output(
        done, paragraphs(*parts), markdown=True, exit_code=WorkError.exit_code if done.error else 0
    )


def _repair_lines(repairs: Sequence["Repair"]) -> Iterator[str]:
    for one in repairs:
        if one.outcome in _OUTCOMES:
            yield _OUTCOMES[one.outcome].format(old=one.old, new=one.new)
        elif one.outcome == "unsure":
            yield f"Unsure of “{one.old}”: {one.why}" if one.old else f"Not settled. {one.why}"
    if holding := sum(one.outcome == "holds" for one in repairs):
        yield f"{count(holding, 'statement holds', 'statements hold')}."


def confirm(
    context: Filtered, id: Annotated[str, Arg("A note's id, slug or whole title, or models/ID.")]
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
        f"`{actions.REVIEW.command(context)}` shows each change." if drifted else "",
    )
    return Output({"notes": notes}, text, markdown=True)


def pin_lines(pinned: Sequence[str], unresolved: Sequence["Unpinned"]) -> list[str]:
    """Say what was pinned in one note, and what could not be."""
    lines = [f"Pinned {', '.join(f'`{citation}`' for citation in pinned)}."] if pinned else []
    return lines + [f"Could not pin `{one.citation}`: {one.reason}." for one in unresolved]


def _item(context: Context, item: "Item") -> str:
    parts = [] if item.kind == "stale_note" else [item.why]  # A note's evidence says why.
    parts += (evidence_text(context, one) for one in item.evidence)
    commands = fenced("\n".join(item.commands), "sh") if item.commands else ""
    advice = "Run one of" if len(item.commands) > 1 else "Run"
    heading = f"## {item.id} ({_KINDS.get(item.kind) or wording_of([item.why]).topic})"
    return paragraphs(heading, *parts, commands and f"{advice}:\n{commands}")


def evidence_text(context: Context, one: "Evidence") -> str:
    """Return a place and its doubt, the words in question, and the diff or the present code."""
    place = f"`{context.shown_path(one.path)}:{one.line}`"
    quoted = "\n".join(f"> {line}".rstrip() for line in one.text.split("\n"))
    return paragraphs(f"{place} {one.why}." if one.why else place, quoted, one.change.markdown)
