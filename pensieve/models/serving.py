"""What of a model's text may be served, and under whose name."""

import re

from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.models.model import Model
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.sentences import squash

# Under these headings, format 1 models list notes that have nothing to do with their question.
_FILLER = ("Also on record", "其他记录")
_GAP = r"(?m)^## (.+)\n\n_(?:No evidence was found|没有找到)[^\n]+_$"
_CITED = r"\[\^\d+\]"


class Served(Record):
    claims: list[Claim]  # One that a person changed has no citations.
    own: list[str]  # The text of its keep blocks.
    gaps: list[str]  # The parts of its question that it found nothing for.


def served(view: View, model: Model) -> Served:
    edited = {offset for offset, _ in edited_claims(view, model)}
    found = [
        claim._replace(citations=()) if offset in edited else claim
        for offset, claim in cited_text.parse(model.content.body)
        if not _is_filler(model, claim)
    ]
    own = map(cited_text.inside, cited_text.kept_blocks(model.content.body))
    return Served(found, list(filter(None, own)), re.findall(_GAP, model.text))


def has_evidence(model: Model) -> bool:
    return not all(_is_filler(model, claim) for claim in cited_text.read(model.content.body))


def edited_claims(view: View, model: Model) -> list[tuple[int, Claim]]:
    """The claims that no engine wrote, each with its line offset in the body."""
    if not model.hand_edited:
        return []
    from pensieve.models import history

    generated = history.generated(view.bank, model)
    written = {_identity(claim) for body in generated for claim in cited_text.read(body)}
    present = cited_text.parse(model.content.body)
    return [(offset, claim) for offset, claim in present if _identity(claim) not in written]


def text(view: View, model: Model) -> str:
    """The model as it is shown: with no filler, and no footnote on what a person changed."""
    edited = edited_claims(view, model)
    parsed = cited_text.parse(model.content.body)
    filler = [(offset, claim) for offset, claim in parsed if _is_filler(model, claim)]
    if not (edited or filler):
        return model.text
    lines = model.content.body.split("\n")
    for offset, _ in edited:
        lines[offset] = re.sub(_CITED, "", lines[offset]).rstrip() + " _(edited by hand)_"
    for offset, claim in reversed(filler):
        del lines[offset : offset + claim.text.count("\n") + 1]
    headings = {f"## {claim.section}" for _, claim in filler}
    shown = _tidied([line for line in lines if line.strip() not in headings])
    if has_evidence(model):
        return shown
    advice = f"`pensieve model refresh {model.id} --force` looks again."
    return f"No evidence was found for its question. {advice}\n\n{shown}".strip()


def _is_filler(model: Model, claim: Claim) -> bool:
    """A model that records its `stale_rule` is of a later make, and its headings are its own."""
    return claim.section in _FILLER and "stale_rule" not in model.content.meta


def _tidied(lines: list[str]) -> str:
    """The text without the footnotes that nothing refers to, and the holes that they leave."""
    footnotes = {line: match[1] for line in lines if (match := re.match(f"({_CITED}): ", line))}
    rest = "\n".join(line for line in lines if line not in footnotes)
    kept = [line for line in lines if line not in footnotes or footnotes[line] in rest]
    return re.sub(r"\n{3,}", "\n\n", cited_text.without_seen("\n".join(kept)))


def _identity(claim: Claim) -> tuple[object, ...]:
    return squash(cited_text.wording(claim)), *(citation.id for citation in claim.citations)
