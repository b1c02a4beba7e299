"""Remembering which changes a reader has been shown. Only those may be accepted.

`.state/shown/` has a file for each note. It maps a recorded version to the one that was shown.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.meanings import CHANGED, GONE
from pensieve.bank.note import Note
from pensieve.bank.state import Shelf
from pensieve.deps import notes
from pensieve.search.anchor import Anchor, Doubt, certain, doubts_of
from pensieve.search.view import View

_FOLDER = "shown"


class Shown(Anchor):
    """The changes under a note, as a reader was shown them. They must still be so."""

    kind = "shown"
    note: Note
    versions: Mapping[str, str]  # Of each target, by `key`.
    is_all: bool = False  # They were all its changes then, so one that has been undone counts too.
    under: Sequence[Anchor] = ()  # What it was shown, if not the note's own anchors.

    @classmethod
    def last(cls, bank: Bank, note: Note) -> "Shown":
        """Return all that has been recorded for a note."""
        stored = Shelf(bank, _FOLDER).get(files.digest(note.id))
        return cls(note, stored if isinstance(stored, dict) else {})

    @classmethod
    def of(cls, note: Note, doubts: Iterable[Doubt]) -> "Shown":
        return cls(note, {key(one.target, one.was): one.now for one in doubts}, is_all=True)

    def doubts(self, view: View) -> Iterator[Doubt]:
        raised = doubts_of(view, self.under) if self.under else notes.doubts(view, self.note)
        present = certain(raised)
        for one in present:
            if not self.has(one.target, one.was, one.now):
                yield Doubt(
                    self, CHANGED, one.target, f"{one.message} since its changes were shown"
                )
        if self.is_all and self.versions.keys() - self.of(self.note, present).versions.keys():
            yield Doubt(self, GONE, self.note.id, "rests on a change that has been undone")

    def has(self, target: str, was: str, now: str) -> bool:
        """Whether the change of a target from one version to another is among them."""
        return self.versions.get(key(target, was)) == now


def record(bank: Bank, note: Note, doubts: Iterable[Doubt]) -> None:
    """Record that the changes behind these doubts were shown."""
    add(bank, Shown.of(note, (doubt for doubt in doubts if doubt.now)))


def add(bank: Bank, new: Shown) -> None:
    if new.versions:
        versions = {**Shown.last(bank, new.note).versions, **new.versions}
        Shelf(bank, _FOLDER).put(files.digest(new.note.id), versions)


def forget(bank: Bank, note: Note) -> None:
    Shelf(bank, _FOLDER).remove(files.digest(note.id))


def key(target: str, recorded_version: str) -> str:
    """Return a hash, so that nothing of a forgotten note stays behind."""
    return files.digest(f"{target} {recorded_version}")
