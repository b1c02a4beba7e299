"""Anchors, doubts, and the table that says what each doubt means."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pensieve.bank.note import Passage
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import fenced

if TYPE_CHECKING:
    from pensieve.search.audience import Audience

SHORT, LONG = 12, 60  # The lines of a change that are shown in a briefing, and to a reviewer.

# What an anchor can find.
HOLDS, MOVED, CHANGED, GONE, RETIRED = "holds", "moved", "changed", "gone", "retired"
UNCHECKED = "unchecked"  # Its target cannot be read.
ABSENT = "absent"  # This checkout has left its target out.
DAMAGED = "damaged"  # Its target can be read, but its own record cannot.
UNSURE = "unsure"  # It may have changed.
FORGOTTEN = "forgotten"

# What a doubt does to the anchor's owner.
WITHHOLDS = "withholds"  # No view has it, so it is neither served nor counted.
OUTDATES = "outdates"  # A note is marked, a route is not served, a mark lapses, a model is stale.
WARNS = "warns"  # It is shown with the owner, which is still used.
INFORMS = "informs"  # Only `check` mentions it.

# What settles a doubt. `remedies.py` turns these into commands.
CONFIRM = "confirm"  # A reader may say that the owner still holds, or else rewrites it.
REWRITE = "rewrite"
SETTLE_NOTE = "settle the note"  # The doubt comes from a note beneath it, and goes with that one's.
CONSOLIDATE, SWEEP = "consolidate", "sweep"
NOTHING = "nothing"

# The names that code tests for.
STALE_NOTE, NEW_EVIDENCE, SOURCE_CHANGED = "stale_note", "new_evidence", "source_changed"
REWORDED, OVERTAKEN, UNCONFIRMED = "reworded", "overtaken", "unconfirmed"


class Meaning(Record):
    name: str  # As results give it: the kind of a finding or a reason, or the state of a route.
    effect: str
    remedy: str


# By the kind of anchor, and what it found.
MEANINGS = {
    # Of a note. See citations.py.
    ("definition", MOVED): Meaning("code_moved", INFORMS, NOTHING),
    ("definition", CHANGED): Meaning(STALE_NOTE, OUTDATES, CONFIRM),
    ("definition", GONE): Meaning(STALE_NOTE, OUTDATES, REWRITE),
    ("definition", DAMAGED): Meaning("not_checked", OUTDATES, CONFIRM),
    ("definition", UNCHECKED): Meaning("not_checked", OUTDATES, REWRITE),
    ("definition", ABSENT): Meaning("not_checked", WARNS, NOTHING),
    ("file", GONE): Meaning("code_drift", OUTDATES, REWRITE),
    ("file", UNSURE): Meaning("code_drift", WARNS, REWRITE),
    ("commit", CHANGED): Meaning("code_changed", INFORMS, NOTHING),
    # Of a route or a mark. See passages.py, and for "answer", answer/ask/standing.py.
    ("name", GONE): Meaning("gone", OUTDATES, REWRITE),
    ("name", RETIRED): Meaning("retired", OUTDATES, REWRITE),
    ("excerpt", CHANGED): Meaning(REWORDED, OUTDATES, REWRITE),
    ("answer", CHANGED): Meaning(OVERTAKEN, OUTDATES, NOTHING),  # It is learned afresh.
    ("answer", UNSURE): Meaning(UNCONFIRMED, WARNS, CONFIRM),
    # Of a route or a model.
    ("cited code", CHANGED): Meaning("code_changed", OUTDATES, SETTLE_NOTE),
    # Of a model. See sources.py and searches.py, and for "timeline", models/staleness.py.
    ("settings", CHANGED): Meaning("definition_changed", OUTDATES, REWRITE),
    ("source", CHANGED): Meaning(SOURCE_CHANGED, OUTDATES, CONFIRM),
    ("source", GONE): Meaning("source_removed", OUTDATES, REWRITE),
    ("model", CHANGED): Meaning("upstream_stale", OUTDATES, REWRITE),
    ("code quote", CHANGED): Meaning("code_changed", OUTDATES, REWRITE),
    ("timeline", CHANGED): Meaning(SOURCE_CHANGED, OUTDATES, CONFIRM),
    ("search", CHANGED): Meaning(NEW_EVIDENCE, OUTDATES, CONFIRM),
    ("search", UNCHECKED): Meaning(NEW_EVIDENCE, OUTDATES, REWRITE),  # Beyond the reader's scope.
    # Of a model's or an observation's claim.
    ("footnote", CHANGED): Meaning("broken_citation", OUTDATES, REWRITE),
    # Of an observation. See withholding.py.
    ("statement", CHANGED): Meaning("broken_citation", WITHHOLDS, CONSOLIDATE),
    ("statement", DAMAGED): Meaning("broken_citation", WITHHOLDS, CONSOLIDATE),
    ("statement", UNSURE): Meaning("broken_citation", WITHHOLDS, CONSOLIDATE),
    # Of a model, a slow note or a route. See forgotten.py.
    ("quote", FORGOTTEN): Meaning("came_back", WITHHOLDS, SWEEP),
}


class Change(Record):
    """What became of an anchor's target, to be shown to a reader."""

    diff: str = ""
    code: str = ""  # The present text, if there is no diff.

    @property
    def markdown(self) -> str:
        if self.diff:
            return fenced(self.diff, "diff")
        return f"It is now:\n{fenced(self.code)}" if self.code else ""


class Anchor(Record):
    """Something that its owner rests on, as that was recorded. Each kind is a subclass."""

    kind = ""  # Its name in MEANINGS.

    def doubts(self, view: View) -> Iterator["Doubt"]:
        """Compare the record with what is there now, and yield a doubt for each difference."""
        raise NotImplementedError

    def bears_on(self, view: View, passage: Passage) -> bool:
        """Whether a passage of the owner rests on this anchor. By default they all do."""
        return True

    def files(self, view: View) -> list[str]:
        """Return the project's files on which its doubts depend, or none if more than files do."""
        return []

    def change(
        self, view: View, lines: int, *, hurried: bool = False, page: "Audience | None" = None
    ) -> Change:
        """Return what changed in about `lines` lines, to be shown, or else saved in a `page`."""
        return Change()


class Doubt(Record):
    """A way in which an anchor no longer holds."""

    anchor: Anchor
    state: str
    target: str  # What changed: a citation of code, or a note's id. Empty if it may not be named.
    message: str = ""  # For a note, it follows the note's name: "cites a.py::f, which has changed".
    line: int = 1  # In the owner's file.
    was: str = ""  # The version of the target that was recorded, for kinds that can be confirmed.
    now: str = ""  # Its present version.

    @property
    def meaning(self) -> Meaning:
        return MEANINGS[self.anchor.kind, self.state]

    @property
    def outdates(self) -> bool:
        """Whether it keeps its owner from passing as current."""
        return self.meaning.effect in (OUTDATES, WITHHOLDS)

    @property
    def can_be_confirmed(self) -> bool:
        return self.meaning.remedy == CONFIRM


def doubts_of(view: View, anchors: Iterable[Anchor]) -> list[Doubt]:
    """Return the doubts that some anchors raise, in their order."""
    return [doubt for anchor in anchors for doubt in anchor.doubts(view)]


def first_doubt(view: View, anchors: Iterable[Anchor]) -> Doubt | None:
    """Return the first doubt that some anchors raise, and look no further."""
    return next((doubt for anchor in anchors for doubt in anchor.doubts(view)), None)


def certain(doubts: Iterable[Doubt]) -> list[Doubt]:
    """Return the doubts that keep their owner from passing as current."""
    return [doubt for doubt in doubts if doubt.outdates]


def distinct(doubts: Iterable[Doubt]) -> list[Doubt]:
    """Return the first of each doubt that is raised on several lines."""
    first: dict[tuple[str, str], Doubt] = {}
    for doubt in doubts:
        first.setdefault((doubt.target, doubt.message), doubt)
    return list(first.values())


def messages(doubts: Iterable[Doubt]) -> list[str]:
    return list(dict.fromkeys(doubt.message for doubt in doubts))
