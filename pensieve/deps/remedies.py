"""Which of the actions settle a doubt."""

from collections.abc import Collection, Sequence
from typing import Protocol

from pensieve.bank.meanings import (
    CONSOLIDATE,
    FOLLOW,
    FOLLOWS,
    JUDGE,
    MEANINGS,
    OVERWRITE,
    SETTLE_NOTE,
    SWEEP,
)
from pensieve.bank.note import CODE, FACT_TYPES, WAIVER, Note
from pensieve.bank.scope import Scope
from pensieve.deps import actions
from pensieve.deps.actions import FIX, REVIEW, Action
from pensieve.search.anchor import Doubt
from pensieve.search.view import View
from pensieve.text.phrases import say

_BY_REMEDY = {  # Any other takes a reader, who starts with `review`.
    CONSOLIDATE: actions.CONSOLIDATING,
    JUDGE: actions.JUDGING,
    SWEEP: actions.SWEEP,
    FOLLOW: FIX,
}


class Authored(Protocol):
    """What decides how a model is written again."""

    @property
    def id(self) -> str: ...
    @property
    def note(self) -> Note: ...
    @property
    def engine(self) -> str | None: ...
    @property
    def refreshed_at(self) -> str | None: ...
    @property
    def needs_force(self) -> bool: ...


def command(view: View, doubt: Doubt) -> str:
    """Return the command with which to start on a doubt."""
    if doubt.meaning.remedy == JUDGE and not view.scope.filters:
        own, others = (view.require(name).tags for name in (doubt.owner, doubt.target))
        if own and others and set(own).isdisjoint(others):  # No brief has both unless asked to.
            view = view.under(Scope("any", frozenset([*own, *others])))
    if doubt.meaning.remedy == OVERWRITE:
        author = view.content(view.require(doubt.owner)).meta.get("engine")
        model_id = doubt.owner.removeprefix("models/")
        return _as_last_written(model_id, author, force=True).command(view)
    return _BY_REMEDY.get(doubt.meaning.remedy, REVIEW).command(view)


def advice(view: View, doubt: Doubt, language: str) -> str:
    """Return a sentence on a doubt, for the reader of an answer."""
    notes = {"owner": f"`{doubt.owner}`", "target": f"`{doubt.target}`"}
    return say(language, doubt.wording.advice, command=command(view, doubt), **notes)


def step(view: View, doubt: Doubt) -> str:
    """Return what to do about this one doubt, or "" if its kind's hint is enough."""
    from pensieve.deps import moves  # An answer from facts need not load it.

    if doubt.meaning.remedy != FOLLOW and (place := moves.destination(view, doubt)):
        return f"It is now {place.citation}, unchanged. {FOLLOWS.format(command=FIX.command(view))}"
    return doubt.meaning.step.format(command=command(view, doubt))


def hints(view: View, names: Collection[str]) -> list[str]:
    """Return how to settle the doubts with these names, in a sentence for each way."""
    found = dict.fromkeys(one.hint for one in MEANINGS.values() if one.name in names and one.hint)
    return [hint.format(command=REVIEW.command(view), waiver=WAIVER) for hint in found]


def of_some_notes(view: View, doubts: Sequence[Doubt]) -> str:
    """Return in a few sentences how to settle the doubts of several entries, each called ID."""
    edit = actions.edit("ID", "FALSE WORDS", "TRUE WORDS").command(view)
    opening = "Correct each note or its citation"
    if any(doubt.can_be_confirmed for doubt in doubts):
        confirm = actions.confirm("ID").command(view)
        opening = (
            f"If a note is still true and its code exists, run `{confirm}`. If not, correct it"
        )
    review, retire = REVIEW.command(view), actions.retire("ID").command(view)
    return f"`{review}` shows each change. {opening} with `{edit}`, or run `{retire}`."


def correction(name: str, doubts: Sequence[Doubt]) -> Action:
    """Return the edit that can settle a note's doubts. `--old` does not reach its frontmatter."""
    is_in_the_text = all(doubt.anchor.is_in_the_text for doubt in doubts)
    return actions.edit(name) if is_in_the_text else actions.rewrite(name)


def of_note(view: View, note: Note, doubts: Sequence[Doubt]) -> list[Action]:
    """Return the ways to settle a note's doubts, the cheapest first."""
    from pensieve.code.resolving import is_pinnable
    from pensieve.deps import moves

    if note.type in FACT_TYPES:
        return [actions.replace(note, view.scope), actions.forget(note.id)]
    if not is_pinnable(note):
        return []  # One of the project's docs or an observation, which is edited like any other file.
    ways = [FIX] if any(moves.destination(view, doubt) for doubt in doubts) else []
    if all(doubt.can_be_confirmed for doubt in doubts):
        ways.append(actions.confirm(note.id))
    return [*ways, correction(note.id, doubts), actions.retire(note.id)]


def waits_for_notes(doubts: Sequence[Doubt]) -> bool:
    """Whether a model is stale only through notes that are in doubt, which a refresh would quote."""
    return bool(doubts) and all(doubt.meaning.remedy == SETTLE_NOTE for doubt in doubts)


def of_model(model: Authored, doubts: Sequence[Doubt], *, may_hold: bool = False) -> list[Action]:
    """Return the ways to settle a model's doubts: the cheapest first, and its last author's last.

    They do not depend on the engine at hand, since CI gives them for other machines.
    """
    if waits_for_notes(doubts):
        return []
    if model.refreshed_at and not doubts:  # It is fresh, so a refresh would do nothing.
        return [actions.brief(model.id)]
    ways = [actions.confirm(model.note.id)] if may_hold else []
    if _quotes_changed_code(doubts):
        ways.append(actions.edit(model.note.id))
    again = _as_last_written(model.id, model.engine, force=model.needs_force)
    return list(dict.fromkeys([*ways, actions.brief(model.id), again]))


def next_step(model: Authored, doubts: Sequence[Doubt]) -> Action:
    """Return the one way to advise for a stale model, or `review` if a change must be seen first."""
    ways = of_model(model, doubts)
    return ways[-1] if ways and not _quotes_changed_code(doubts) else REVIEW


def _as_last_written(model_id: str, author: object, *, force: bool) -> Action:
    return actions.brief(model_id) if author == "agent" else actions.refresh(model_id, force=force)


def _quotes_changed_code(doubts: Sequence[Doubt]) -> bool:
    return any(doubt.target.startswith(CODE) for doubt in doubts)
