"""The brief: all that a writer is told, be it an LLM or the calling agent.

`llm_writer.py` words it as an LLM's request, and `api/briefs.py` as the agent's JSON.
"""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from pensieve.bank.note import Note
from pensieve.errors import InputError
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect import checking
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.reflect.excerpts import Page, for_a_writer, is_code
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.text.sentences import count

_NEUTRAL = 3  # Of a disposition.


class NoSuchPage(InputError):
    """Raised when a writer asks for a page after a brief's last."""


class Assignment(Record):
    """One question of a brief."""

    question: str
    max_tokens: int
    schema: Mapping[str, Any] | None
    previous: list[Claim]  # The old claims that still hold.
    dates: dict[str, str]  # Of the notes that those cite, by id.
    changes: Sequence[str]  # Why its model is stale. If any are given, it needs no older note.
    off_limits: list[Note]  # The brief's notes that it may not draw on.


class Brief(Record):
    assignments: list[Assignment]
    notes: list[list[Hit]]  # The passages of each note, oldest note first.
    omitted: int  # How many notes in scope are in neither this page nor an earlier one.
    code: Sequence[str]  # Patterns for the source files that were searched.
    maxims: list[Hit]
    mission: str
    disposition: dict[str, int]  # Empty if it is neutral.

    @property
    def has_only_changes(self) -> bool:
        """Whether the last answers cover all the notes that are omitted."""
        return all(asked.changes for asked in self.assignments)


class Desk:
    """What one writer works from: a dossier for each question, and the briefs made of them.

    The dossiers' views differ at most in whether they show untagged notes. The `widest` is given
    the others' passages too, and makes every look-up. `searches` are made at once.
    """

    def __init__(self, dossiers: Sequence[Dossier], searches: Sequence[str] = ()) -> None:
        self.dossiers = dossiers
        self.widest = widest = max(dossiers, key=lambda dossier: dossier.view.scope.admits(()))
        widest.give([hit for dossier in dossiers for hit in dossier.given])
        for words in searches:
            widest.give(widest.models(words))
            widest.give(widest.search(words, widest.request.types))
            widest.give(widest.code.search(words))
        self._omitted = widest.omitted()

    def brief(self, borrowed: Sequence[Hit] = ()) -> Brief:
        """Return the brief's first page. `borrowed` are passages of other banks."""
        return self._of(Page([*self.widest.given, *borrowed], len(self._omitted)))

    def further(self, number: int) -> Brief:
        """Return a page of the notes that the first omitted. Number 1 has the latest."""
        pages = list(islice(self.widest.pages(self._omitted), number))
        if len(pages) < number:
            raise NoSuchPage(f"The brief has only {count(len(pages) + 1, 'page')}.")
        self.widest.give(pages[-1].hits)
        return self._of(pages[-1])

    def looked_up(self, hits: list[Hit]) -> Brief:
        """Return a brief of what a look-up has found, which has no further page."""
        return self._of(Page(self.widest.give(hits), notes_left=0))

    def seen(self) -> list[Note]:
        """Return the notes that could have shaped the answers, if only through the last ones."""
        behind = (note for dossier in self.dossiers for note in dossier.request.behind_previous)
        return list(dict.fromkeys([*self._shown(), *behind]))

    def citable(self, dossier: Dossier) -> list[Note]:
        """Return the notes that the answer to one question may cite."""
        return list(filter(dossier.may_cite, self._shown()))

    def _shown(self) -> list[Note]:
        """Return the notes in scope that the writer was given, or that previous claims cite."""
        widest = self.widest
        notes = [hit.note for hit in widest.given if not is_code(hit)]
        notes += (rule.note for rule in widest.rules if widest.view.get(rule.note.id))
        for dossier in self.dossiers:
            notes += checking.notes_cited(dossier.view, dossier.previous)
        return list(dict.fromkeys(notes))

    def _of(self, page: Page) -> Brief:
        config = self.widest.view.bank.config
        notes = list(dict.fromkeys(hit.note for hit in page.hits if not is_code(hit)))
        disposition = {
            "skepticism": config.disposition_skepticism,
            "literalism": config.disposition_literalism,
            "empathy": config.disposition_empathy,
        }
        return Brief(
            assignments=[_assignment(dossier, notes) for dossier in self.dossiers],
            notes=for_a_writer(page.hits),
            omitted=page.notes_left,
            code=self.widest.request.paths,
            maxims=self.widest.rules,
            mission=config.mission,
            disposition={} if set(disposition.values()) == {_NEUTRAL} else disposition,
        )


def _assignment(dossier: Dossier, shown: Sequence[Note]) -> Assignment:
    request, previous = dossier.request, dossier.previous
    return Assignment(
        question=request.question,
        max_tokens=request.max_tokens,
        schema=request.schema,
        previous=previous,
        dates={note.id: note.date for note in checking.notes_cited(dossier.view, previous)},
        changes=request.how_changed,
        off_limits=[note for note in shown if not dossier.may_cite(note)],
    )
