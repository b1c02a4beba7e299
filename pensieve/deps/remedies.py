"""What to run in order to settle a doubt."""

from collections.abc import Collection, Sequence
from typing import Protocol

from pensieve.bank.meanings import CONSOLIDATE, JUDGE, MEANINGS, MOVED, OVERWRITE, SETTLE_NOTE
from pensieve.bank.note import CODE, FACT_TYPES, WAIVER, Note
from pensieve.bank.scope import Scope
from pensieve.record import Record
from pensieve.search.anchor import Doubt
from pensieve.search.view import View
from pensieve.text.phrases import say


class Action(Record):
    """An operation with its arguments, as the words of a command."""

    words: tuple[str, ...]
    takes_a_scope: bool = True

    def command(self, view: View) -> str:
        """Return it as the reader would run it: as a command line, or over MCP as a call."""
        return view.bank.command(*self.words, scope=view.scope if self.takes_a_scope else None)


REVIEW = Action(("review",))
FIX = Action(("review", "--fix"))
SWEEP = Action(("doctor", "--fix"))  # For a dead route, and for what a merge has brought back.
JUDGING = Action(("consolidate", "--brief"))
_BY_REMEDY = {CONSOLIDATE: Action(("consolidate",), takes_a_scope=False), JUDGE: JUDGING}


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
        return _refresh(doubt.owner, force=True).command(view)
    return _BY_REMEDY.get(doubt.meaning.remedy, REVIEW).command(view)


def advice(view: View, doubt: Doubt, language: str) -> str:
    """Return a sentence on a doubt, for the reader of an answer."""
    notes = {"owner": f"`{doubt.owner}`", "target": f"`{doubt.target}`"}
    return say(language, doubt.wording.advice, command=command(view, doubt), **notes)


def step(view: View, doubt: Doubt) -> str:
    """Return what to do about this one doubt, or "" if its kind's hint is enough."""
    from pensieve.deps import moves  # An answer from facts need not load it.

    follows = f"`{FIX.command(view)}` rewrites the citation."
    if doubt.state == MOVED:
        return follows
    if place := moves.destination(view, doubt):
        return f"It is now {place.citation}, unchanged. {follows}"
    return doubt.meaning.step.format(command=command(view, doubt))


def hints(view: View, names: Collection[str]) -> list[str]:
    """Return how to settle the doubts with these names, in a sentence for each way."""
    found = dict.fromkeys(one.hint for one in MEANINGS.values() if one.name in names and one.hint)
    return [hint.format(command=REVIEW.command(view), waiver=WAIVER) for hint in found]


def confirm(name: str) -> Action:
    return Action(("confirm", name))


def edit(name: str, old: str = "TEXT", new: str = "TEXT") -> Action:
    return Action(("note", "edit", name, "--old", old, "--new", new), takes_a_scope=False)


def correction(name: str, doubts: Sequence[Doubt]) -> Action:
    """Return the edit that can settle a note's doubts. `--old` does not reach its frontmatter."""
    if all(doubt.anchor.is_in_the_text for doubt in doubts):
        return edit(name)
    return Action(("note", "edit", name, "--body", "FRONTMATTER AND TEXT"), takes_a_scope=False)


def retire(name: str) -> Action:
    return Action(("note", "retire", name), takes_a_scope=False)


def of_note(view: View, note: Note, doubts: Sequence[Doubt]) -> list[Action]:
    """Return the ways to settle a note's doubts, the cheapest first."""
    from pensieve.code.resolving import is_pinnable
    from pensieve.deps import moves

    if note.type in FACT_TYPES:
        replace = Action(("retain", "TEXT", "--replaces", note.id))
        return [replace, Action(("forget", note.id), takes_a_scope=False)]
    if not is_pinnable(note):
        return []  # One of the project's docs or an observation, which is edited like any other file.
    actions = [FIX] if any(moves.destination(view, doubt) for doubt in doubts) else []
    if all(doubt.can_be_confirmed for doubt in doubts):
        actions.append(confirm(note.id))
    return [*actions, correction(note.id, doubts), retire(note.id)]


def waits_for_notes(doubts: Sequence[Doubt]) -> bool:
    """Whether a model is stale only through notes that are in doubt, which a refresh would quote."""
    return bool(doubts) and all(doubt.meaning.remedy == SETTLE_NOTE for doubt in doubts)


def brief(model: Authored) -> Action:
    return Action(("model", "brief", model.id))


def refresh(model: Authored) -> Action:
    return _refresh(model.id, force=model.needs_force)


def _refresh(model_id: str, *, force: bool) -> Action:
    return Action(("model", "refresh", model_id, *(["--force"] if force else [])))


def of_model(model: Authored, doubts: Sequence[Doubt], *, may_hold: bool) -> list[Action]:
    """Return the ways to settle a model's doubts, the cheapest first."""
    if waits_for_notes(doubts):
        return []
    if model.refreshed_at and not doubts:  # It is fresh, so a refresh would do nothing.
        return [brief(model)]
    actions = [confirm(model.note.id)] if may_hold else []
    if _quotes_changed_code(doubts):
        actions.append(edit(model.note.id))
    return [*actions, brief(model), refresh(model)]


def next_step(model: Authored, doubts: Sequence[Doubt]) -> Action:
    """Return the one action to advise for a stale model. Its last author's way is preferred."""
    if waits_for_notes(doubts) or _quotes_changed_code(doubts):
        return REVIEW
    return brief(model) if model.engine == "agent" else refresh(model)


def _quotes_changed_code(doubts: Sequence[Doubt]) -> bool:
    return any(doubt.target.startswith(CODE) for doubt in doubts)
