"""The evidence for several questions, which one writer reads once."""

from collections.abc import Sequence

from pensieve.bank.note import Note
from pensieve.models.reflect import checking
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.reflect.excerpts import is_code


class Desk:
    """One dossier for each question. Their views differ at most in whether they show untagged notes.

    The `widest` is given the others' passages too, and makes every look-up.
    """

    def __init__(self, dossiers: Sequence[Dossier]) -> None:
        self.dossiers = dossiers
        self.widest = max(dossiers, key=lambda dossier: dossier.view.scope.admits(()))
        self.widest.give([hit for dossier in dossiers for hit in dossier.given])
        self.has_only_changes = all(dossier.request.changes for dossier in dossiers)

    def left_to_read(self) -> list[Note]:
        """Return the notes in scope that were not given, unless the last answers cover them."""
        return [] if self.has_only_changes else self.widest.omitted()

    def seen(self) -> list[Note]:
        """Return the notes that could have shaped the answers, if only through the last ones."""
        behind = (note for dossier in self.dossiers for note in dossier.request.behind_previous)
        return list(dict.fromkeys([*self._shown(), *behind]))

    def citable(self, dossier: Dossier) -> list[Note]:
        """Return the notes that the answer to one question may cite."""
        return list(filter(dossier.may_cite, self._shown()))

    def only_for(self, note: Note) -> list[int]:
        """Return the numbers, from 1, of the questions that may draw on a note, or [] if all may."""
        numbers = [at for at, one in enumerate(self.dossiers, 1) if one.may_cite(note)]
        return numbers if len(numbers) < len(self.dossiers) else []

    def _shown(self) -> list[Note]:
        """Return the notes in scope that the writer was given, or that previous claims cite."""
        widest = self.widest
        notes = [hit.note for hit in widest.given if not is_code(hit)]
        notes += (rule.note for rule in widest.rules if widest.view.get(rule.note.id))
        for dossier in self.dossiers:
            notes += checking.notes_cited(dossier.view, dossier.previous)
        return list(dict.fromkeys(notes))
