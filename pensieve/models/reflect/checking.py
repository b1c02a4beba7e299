"""The checks between a writer's claims and an answer, whoever wrote them."""

from collections.abc import Iterable

from pensieve.bank.note import Note
from pensieve.code import quotes
from pensieve.engines import fitting
from pensieve.formats.claims import citations, cited_text
from pensieve.formats.claims.citations import Checked, Fault
from pensieve.formats.claims.cited_text import Claim
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


class Accepted(Record):
    claims: list[Claim]
    left_out: list[Fault]
    dropped: int  # How many were left out for their citations.
    refused: int  # How many were left out for the answer's audience.


def check(
    view: View,
    claims: Iterable[Claim],
    notes: Iterable[Note],
    code_paths: set[str] | None = None,
    borrowed: Iterable[Hit] = (),
) -> Checked:
    """Check the claims' citations against these notes, and the source files in `code_paths`.

    By default, every tracked file may be quoted. `borrowed` are passages of other banks.
    """
    claims = [quotes.with_comment_marks(view, claim) for claim in claims]
    sources = quotes.as_sources(view, cited_text.citations(claims), code_paths)
    sources |= {note.id: view.content(note) for note in notes}
    sources |= {hit.id: hit.view.content(hit.note) for hit in borrowed}
    return citations.check(claims, sources)


def notes_cited(view: View, claims: Iterable[Claim]) -> list[Note]:
    """Return the notes in the view that the claims cite."""
    names = dict.fromkeys(citation.id for citation in cited_text.citations(claims))
    return view.each(names)


def accept(
    checked: Checked, max_tokens: int, previous_text: str, audience: Audience | None
) -> Accepted:
    """Keep each checked claim once, if it may reach the audience and fits in `max_tokens`."""
    refusals = {claim: _refusal(audience, claim) for claim in checked.claims}
    allowed = [claim for claim, refusal in refusals.items() if not refusal]
    kept = fitting.fit(allowed, max_tokens, previous_text)
    left_out = list(checked.faults)
    for position, claim in zip(checked.positions, checked.claims, strict=True):
        if refusals[claim]:
            left_out.append(Fault(position, f"A model is committed, and {refusals[claim]}."))
        elif claim not in kept:
            reason = f"It does not fit in {max_tokens:,} tokens with those before it."
            left_out.append(Fault(position, reason))
    left_out.sort(key=lambda fault: fault.position)
    return Accepted(kept, left_out, checked.dropped, refused=len(refusals) - len(allowed))


def _refusal(audience: Audience | None, claim: Claim) -> str | None:
    """Return why a claim may not reach the audience, or None.

    The passages that it quotes from are checked too, since the claim may reword or cut them.
    """
    if audience is None:
        return None
    view, texts = audience.view, [claim.section, claim.text]
    for citation in claim.citations:
        if note := view.get(citation.id):
            texts += citations.passages_around(citation.quote, view.content(note))
        elif citation.is_of_code:
            texts.append(quotes.lines_around(view, citation))
    return audience.refusal(texts=texts)
