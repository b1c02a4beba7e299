"""What of a model's text may be served, and under whose name."""

import re
from typing import NamedTuple

from pensieve.bank import claims
from pensieve.bank.claims import Claim
from pensieve.models.model import Model
from pensieve.search.view import View
from pensieve.text.sentences import squash

# Under these headings, format 1 models list notes that have nothing to do with their question.
_FILLER = ("Also on record", "其他记录")
_GAP = r"(?m)^## (.+)\n\n_[^\n]+_$"
_CITED = r"(?:\[\^\d+\])+"


class Served(NamedTuple):
    claims: list[Claim]  # One that a person changed has no citations.
    own: list[str]  # The text of its keep blocks.
    gaps: list[str]  # The parts of its question that it found nothing for.


def served(view: View, model: Model) -> Served:
    edited = {offset for offset, _ in edited_claims(view, model)}
    found = [
        claim._replace(citations=()) if offset in edited else claim
        for offset, claim in claims.parse(model.content.body)
        if claim.section not in _FILLER
    ]
    own = map(claims.inside, claims.kept_blocks(model.content.body))
    return Served(found, list(filter(None, own)), re.findall(_GAP, model.text))


def has_evidence(model: Model) -> bool:
    return any(claim.section not in _FILLER for claim in claims.read(model.content.body))


def edited_claims(view: View, model: Model) -> list[tuple[int, Claim]]:
    """The claims that no engine wrote, each with its line offset in the body."""
    if not model.hand_edited:
        return []
    from pensieve.models import history

    written = {
        _identity(claim)
        for text in history.generated(view.bank, model)
        for claim in claims.read(text)
    }
    return [
        (at, claim)
        for at, claim in claims.parse(model.content.body)
        if _identity(claim) not in written
    ]


def text(view: View, model: Model) -> str:
    """The model as it is shown. A claim that a person changed loses its footnotes, and says why."""
    lines = model.content.body.split("\n")
    for offset, _ in edited_claims(view, model):
        lines[offset] = re.sub(_CITED, "", lines[offset]).rstrip() + " _(edited by hand)_"
    return claims.without_seen("\n".join(lines))


def without_filler(body: str) -> str:
    filler = [claim for claim in claims.read(body) if claim.section in _FILLER]
    if not filler:
        return body
    kept = [claim for claim in claims.read(body) if claim not in filler]
    return "\n\n".join([claims.render(kept, body), *claims.kept_blocks(body)])


def _identity(claim: Claim) -> tuple[object, ...]:
    return squash(claims.wording(claim)), *(citation.id for citation in claim.citations)
