"""What an anchor and a doubt are. They are here, below `deps/`, because a hit holds its doubts.

`bank/meanings.py` lists every kind, and says what each doubt means.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pensieve.bank.meanings import (
    CONFIRM,
    FAILS,
    MEANINGS,
    OUTDATES,
    WITHHOLDS,
    Meaning,
    Worded,
    Wording,
    wording_of,
)
from pensieve.bank.note import Passage
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.escape import fenced

if TYPE_CHECKING:
    from pensieve.search.audience import Audience

SHORT, LONG = 12, 60  # The lines of a change that are shown in a briefing, and to a reviewer.


class Change(Record):
    """What became of an anchor's target, to be shown to a reader."""

    diff: str = ""
    code: str = ""  # The present text, if there is no diff.
    # Of a note: each lost text with its successor, or else the passages where the words now stand.
    reworded: Sequence[tuple[str, str]] = ()
    in_place: Sequence[str] = ()

    @property
    def markdown(self) -> str:
        if self.diff:
            return fenced(self.diff, "diff")
        return f"It is now:\n{fenced(self.code)}" if self.code else ""


class Anchor(Record):
    """Something that its owner rests on, as that was recorded. Each kind is a subclass."""

    kind = ""  # Its name in MEANINGS.
    is_in_the_text = False  # Its owner's sentences name it, so correcting those can settle it.

    def doubts(self, view: View) -> Iterator["Doubt"]:
        """Compare the record with what is there now, and yield a doubt for each difference."""
        raise NotImplementedError

    def holds(self, view: View) -> bool:
        """Whether it raises no doubt."""
        return not any(self.doubts(view))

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
    target: str  # What changed, such as a citation of code or a note's id. Empty if it may not be named.
    message: str = ""  # For a note, it follows the note's name: "cites a.py::f, which has changed".
    line: int = 1  # In the owner's file.
    was: str = ""  # The version of the target that was recorded, for kinds that can be confirmed.
    now: str = ""  # Its present version.
    owner: str = ""  # What the advice calls the note or model that is in doubt, if it needs to.
    beneath: "Doubt | None" = None  # The doubt about its target that it passes on.

    @property
    def meaning(self) -> Meaning:
        return MEANINGS[self.anchor.kind, self.state]

    @property
    def wording(self) -> Wording:
        return (self.beneath or self).meaning.wording

    @property
    def outdates(self) -> bool:
        """Whether it keeps its owner from passing as current."""
        return self.meaning.effect in (OUTDATES, WITHHOLDS)

    @property
    def fails(self) -> bool:
        """Whether `check` fails for it."""
        return self.outdates or self.meaning.effect == FAILS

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
    """Return each message once, with its wording."""
    return list(dict.fromkeys(Worded.of(doubt.message, doubt.wording) for doubt in doubts))


def worded(text: str, doubts: Iterable[Doubt]) -> Worded:
    """Return a text that tells of some doubts, with their wording."""
    return Worded.of(text, wording_of(messages(doubts)))
