"""The operations that settle doubts. Advice on a doubt is made of these, which `remedies.py` picks."""

from typing import Protocol

from pensieve.bank.note import Note
from pensieve.bank.scope import Scope
from pensieve.record import Record


class Reader(Protocol):
    """Whoever is to run an action: a view, or a front end's context."""

    def command(self, *words: str, scoped: bool = True) -> str: ...


class Action(Record):
    """An operation with its arguments, as the words of a command."""

    words: tuple[str, ...]
    takes_a_scope: bool = True

    def given(self, *more: str) -> "Action":
        return self._replace(words=(*self.words, *more))

    def command(self, reader: Reader) -> str:
        """Return it as the reader would run it: as a command line, or over MCP as a call."""
        return reader.command(*self.words, scoped=self.takes_a_scope)

    def for_anyone(self) -> str:
        """Return it as a command line for a committed file, so with no reader's folder or scope."""
        return " ".join(["pensieve", *self.words])


REVIEW = Action(("review",))
FIX = REVIEW.given("--fix")
SWEEP = Action(("doctor", "--fix"))  # For a dead route, and for what a merge has brought back.
CONSOLIDATING = Action(("consolidate",), takes_a_scope=False)
JUDGING = Action(("consolidate", "--brief"))


def confirm(name: str) -> Action:
    return Action(("confirm", name))


def edit(name: str, old: str = "TEXT", new: str = "TEXT") -> Action:
    return Action(("note", "edit", name, "--old", old, "--new", new), takes_a_scope=False)


def rewrite(name: str) -> Action:
    return Action(("note", "edit", name, "--body", "FRONTMATTER AND TEXT"), takes_a_scope=False)


def retire(name: str) -> Action:
    return Action(("note", "retire", name), takes_a_scope=False)


def replace(fact: Note, scope: Scope) -> Action:
    """Return the call that retains a fact's successor, with those of its tags that are in scope."""
    own = (tag for tag in fact.tags or () if not scope.filters or tag in scope.named_tags())
    tags = (word for tag in own for word in ("--tag", tag))
    return Action(("retain", "TEXT", "--replaces", fact.id, *tags), takes_a_scope=False)


def forget(name: str) -> Action:
    return Action(("forget", name), takes_a_scope=False)


def brief(model_id: str) -> Action:
    return Action(("model", "brief", model_id))


def refresh(model_id: str, *, force: bool) -> Action:
    return Action(("model", "refresh", model_id, *(["--force"] if force else [])))
