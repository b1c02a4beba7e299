"""`review`: the one list of what needs a reader, each item with the commands that settle it."""

from collections.abc import Iterator

from pensieve import deps
from pensieve.bank.meanings import MOVED, STALE_NOTE
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.code.resolving import is_pinnable
from pensieve.deps import actions, diffs, remedies
from pensieve.facts import brief
from pensieve.notes import entries
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.sentences import count
from pensieve.upkeep import survey
from pensieve.upkeep.review import evidence
from pensieve.upkeep.review.evidence import Evidence
from pensieve.upkeep.survey import Standing

_NEWEST_FACTS = 3


class Item(Record):
    kind: str  # stale_note, broken_citation, facts, stale_model, pending_model or due
    id: str
    why: str
    evidence: list[Evidence]
    commands: list[str]  # Alternatives, the cheapest first.


class Review(Record):
    items: list[Item]
    conversations: int = 0  # How many wait for `capture --all`.
    moved: tuple[str, ...] = ()  # The notes that cite code in a file that has only moved.


def review(view: View, page: Audience | None = None) -> Review:
    """Return what needs a reader, to be shown now, or else to be saved in a `page`.

    Notes and facts come first, since settling them may make a model fresh. Observations
    are left out: they only render facts.
    """
    standings = survey.of_notes(view)
    of_notes = [item for one in standings if (item := _item(one, page))]
    of_models = [item for one in survey.of_models(view) if (item := _item(one, page))]
    listed = {item.id for item in of_notes}
    due = filter(None, (_due(view, one) for one in view.notes(ENTRY_TYPES) if one.id not in listed))
    return Review([*of_notes, *_unjudged_facts(view), *of_models, *due], moved=_moved(standings))


def review_one(view: View, note: Note) -> Review:
    """Return what needs a reader in one note or model, with its diffs uncut."""
    standing = survey.of(view, note)
    item = _item(standing, None, diffs.WHOLE) or _due(view, note)
    return Review([item] if item else [], moved=_moved([standing]))


def _moved(standings: list[Standing]) -> tuple[str, ...]:
    """Return the ids of the notes whose citations `--fix` would follow to a moved file."""
    return tuple(
        one.note.id
        for one in standings
        if is_pinnable(one.note) and any(doubt.state == MOVED for doubt in one.doubts)
    )


def _item(standing: Standing, page: Audience | None, lines: int = deps.LONG) -> Item | None:
    """Return an item on the gravest kind of thing that needs a reader in a note, if any does."""
    view, note, freshness = standing.view, standing.note, standing.freshness
    if freshness and not freshness.is_fresh:
        kind, why = f"{freshness.state}_model", f"{freshness}."
        shown = list(evidence.of_model(freshness))
        if remedies.waits_for_notes(freshness.doubts):
            why += " Settle the notes first."
    elif stale := deps.certain(standing.failing):
        kind, why = STALE_NOTE, deps.worded(f"It {'; it '.join(deps.messages(stale))}.", stale)
        shown = evidence.of_note(view, note, stale, page, lines)
    elif doubts := standing.failing:
        kind, why = doubts[0].meaning.name, "Some of its claims are not what its sources say."
        shown = evidence.of_lines(view, note, doubts)
    elif freshness and freshness.model.is_a_draft:
        kind, shown = "pending_model", []
        why = "It is a draft, quoted by its words, and waits for a reader to write it."
    else:
        return None
    return Item(kind, note.id, why, shown, [action.command(view) for action in standing.actions()])


def _unjudged_facts(view: View) -> Iterator[Item]:
    """Yield one item for all the facts that no reader has compared with the others."""
    waiting = brief.waiting(view)
    if not waiting:
        return
    facts = count(len({statement.source for statement in waiting}), "fact")
    why = f"No reader has judged {count(len(waiting), 'statement')} in {facts}. They may replace others."
    shown = [
        Evidence.of(Hit.saying(view, view.require(one.source), one.text, one.line))
        for one in reversed(waiting[-_NEWEST_FACTS:])
    ]
    yield Item("facts", "facts", why, shown, [actions.JUDGING.command(view)])


def _due(view: View, note: Note) -> Item | None:
    if not entries.info(note).due:
        return None
    why = f"It has been in short-term/ for {entries.REVIEW_DAYS} days or more."
    shown = [Evidence.of(Hit.saying(view, note, note.lead))]
    commands = [
        view.bank.command("note", "promote", note.id),
        actions.retire(note.id).command(view),
    ]
    return Item("due", note.id, why, shown, commands)
