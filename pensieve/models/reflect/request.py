"""A question to answer, with its budgets and the notes that may be used."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from pensieve.bank.note import EVIDENCE_TYPES, MODEL, Note
from pensieve.formats.claims.cited_text import Claim
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit


class Request(Record):
    question: str
    max_tokens: int = 2048
    recall_tokens: int = 2048  # For facts and entries.
    generated_tokens: int = 2048  # For observations and models.
    types: Collection[str] = EVIDENCE_TYPES
    chunks: bool = False
    schema: Mapping[str, Any] | None = None
    accepts_model: Callable[[Note], bool] = lambda _: False
    look_for: Sequence[str] = ()
    paths: Sequence[str] = ()  # Patterns for the source files that may be read.

    # The rest is for an answer that is stored as a model.
    audience: Audience | None = None
    # The scope is itself the subject, so its few newest notes go before weaker matches.
    background: bool = False
    previous: Sequence[Claim] = ()
    previous_text: str = ""  # Its footnote numbers are kept.
    behind_previous: Sequence[Note] = ()  # The notes that may have shaped the last answer.
    urgent: Collection[str] = ()  # The notes that made the model stale.
    # The passages that changed since `previous` was written. If any, they are all that is shown.
    changes: Sequence[Hit] = ()
    how_changed: Sequence[str] = ()  # A message for each of their notes.

    def may_cite(self, note: Note) -> bool:
        return self.accepts_model(note) if note.type == MODEL else note.type in self.types
