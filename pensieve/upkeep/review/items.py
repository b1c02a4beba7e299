"""`review`: the one list of what needs a reader, each item with the commands that settle it."""

from collections.abc import Iterator

from pensieve import deps
from pensieve.bank.meanings import MOVED
from pensieve.bank.note import ENTRY_TYPES, MODEL, Note
from pensieve.code.resolving import is_pinnable
from pensieve.deps import diffs, moves, remedies
from pensieve.facts import brief
from pensieve.models import model as models
from pensieve.models import staleness
from pensieve.models.model import Model
from pensieve.notes import entries
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.sentences import count
from pensieve.upkeep.review import confirm, evidence
from pensieve.upkeep.review.evidence import Evidence

_NEWEST_FACTS = 3


class Item(Record):
    kind: str  # stale_note, facts, stale_model, pending_model or due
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

    Notes and facts come first, since settling them may make a model fresh.
    """
    stale = list(filter(None, (_stale_note(view, note, page) for note in deps.anchored(view))))
    listed = {item.id for item in stale}
    unwritten = filter(None, (_model(view, model) for model in models.load_all(view)))
    due = filter(None, (_due(view, one) for one in view.notes(ENTRY_TYPES) if one.id not in listed))
    moved = _moved(view, deps.anchored(view))
    return Review([*stale, *_unjudged_facts(view), *unwritten, *due], moved=moved)


def review_one(view: View, note: Note) -> Review:
    """Return what needs a reader in one note or model, with its diffs uncut."""
    if note.type == MODEL:
        item = _model(view, models.load(view, note))
    else:
        item = _stale_note(view, note, None, diffs.WHOLE) or _due(view, note)
    return Review([item] if item else [], moved=_moved(view, [note]))


def _moved(view: View, notes: list[Note]) -> tuple[str, ...]:
    """Return the ids of the notes whose citations `--fix` would follow to a moved file."""
    return tuple(
        note.id
        for note in filter(is_pinnable, notes)
        if any(notice.state == MOVED for notice in deps.notices(view, note))
    )


def _stale_note(
    view: View, note: Note, page: Audience | None, lines: int = deps.LONG
) -> Item | None:
    doubts = deps.distinct(deps.certain(deps.doubts(view, note)))
    if not doubts:
        return None
    why = deps.worded(f"It {'; it '.join(deps.messages(doubts))}.", doubts)
    actions = remedies.of_note(note, doubts)
    if is_pinnable(note) and any(moves.destination(view, doubt) for doubt in doubts):
        actions.insert(0, remedies.FIX)
    commands = [action.command(view) for action in actions]
    shown = evidence.of_note(view, note, doubts, page, lines)
    return Item("stale_note", note.id, why, shown, commands)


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
    yield Item("facts", "facts", why, shown, [remedies.JUDGING.command(view)])


def _model(view: View, model: Model) -> Item | None:
    freshness, name = staleness.of(view, model), model.note.id
    if freshness.is_fresh:
        why = "It is a draft, quoted by its words, and waits for a reader to write it."
        commands = [remedies.brief(model).command(view)]
        return Item("pending_model", name, why, [], commands) if model.is_a_draft else None
    why = f"{freshness}."
    if remedies.waits_for_notes(freshness.doubts):
        why += " Settle the notes first."
    may_hold = not (model.is_a_draft or confirm.obstacle(view, freshness))
    actions = remedies.of_model(model, freshness.doubts, may_hold=may_hold)
    commands = [action.command(view) for action in actions if model.definition]
    shown = list(evidence.of_model(view, freshness))
    return Item(f"{freshness.state}_model", name, why, shown, commands)


def _due(view: View, note: Note) -> Item | None:
    if not entries.info(note).due:
        return None
    why = f"It has been in short-term/ for {entries.REVIEW_DAYS} days or more."
    shown = [Evidence.of(Hit.saying(view, note, note.lead))]
    commands = [view.bank.command("note", verb, note.id) for verb in ("promote", "retire")]
    return Item("due", note.id, why, shown, commands)
