"""The anchors of one claim of a model: that its writer's words stand, and are still borne out."""

from collections.abc import Iterator

from pensieve.bank.meanings import CHANGED
from pensieve.deps import Anchor, Doubt, sources
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.model import Model
from pensieve.search.view import View
from pensieve.text.sentences import shorten, squash

_QUOTED_CHARS = 50


class AsWritten(Anchor):
    """That a claim is among those that passed the citation check when the model was written."""

    kind = "wording"
    claim: Claim
    offset: int  # Of its line in the model's body.
    line: int  # In the model's file.
    written: frozenset[tuple[str, ...]]
    model: str  # Its note's id.

    def doubts(self, view: View) -> Iterator[Doubt]:
        if _identity(self.claim) not in self.written:
            claim = shorten(self.claim.text, _QUOTED_CHARS)
            message = (
                f"says “{claim}”, which was edited by hand, so its source does not vouch for it"
            )
            yield Doubt(self, CHANGED, self.claim.text, message, self.line, owner=self.model)


class BorneOut(Anchor):
    """That a claim would pass the citation check today, though some sources have `changed`."""

    kind = "claim"
    claim: Claim
    changed: frozenset[str]
    marks: frozenset[str]  # All that the model has seen.

    def doubts(self, view: View) -> Iterator[Doubt]:
        from pensieve.models.reflect import checking  # Only a stale model needs it.

        shaken = (one for one in self.claim.citations if one.id in self.changed)
        if all(sources.is_as_quoted(view, citation, self.marks) for citation in shaken):
            return
        if checking.check(view, [self.claim], checking.notes_cited(view, [self.claim])).faults:
            yield Doubt(self, CHANGED, "", "has a claim that its source no longer bears out")


def wordings(view: View, model: Model) -> list[AsWritten]:
    """Return the anchor of each claim's words, or none if the whole text has its recorded hash."""
    if not model.hand_edited:
        return []
    from pensieve.models import history

    written = frozenset(map(_identity, cited_text.read(history.generated(view.bank, model))))
    placed = zip(cited_text.parse(model.content.body), model.content.passages, strict=False)
    return [
        AsWritten(claim, offset, passage.line, written, model.note.id)
        for (offset, claim), passage in placed
    ]


def _identity(claim: Claim) -> tuple[str, ...]:
    return squash(cited_text.wording(claim)), *(citation.id for citation in claim.citations)
