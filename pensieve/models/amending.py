"""Changing single claims of a model. The rest, and whatever else makes it stale, stay as they are."""

from collections.abc import Iterable, Mapping

from pensieve.code import quotes
from pensieve.deps import diffs, sources
from pensieve.errors import InputError
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.models import guards, history
from pensieve.models import model as models
from pensieve.models.model import Model
from pensieve.models.reflect import checking
from pensieve.notes import mending
from pensieve.search.audience import Audience
from pensieve.search.view import View


def requoted(view: View, claim: Claim) -> Claim:
    """Return the claim with each changed line of code quoted as `review` shows it now."""

    def anew(one: Citation) -> Citation:
        if not one.is_of_code or quotes.line_of(view, one):
            return one
        return Citation(one.id, diffs.nearest(view, quotes.path_of(one.id), one.quote) or one.quote)

    return claim._replace(citations=tuple(map(anew, claim.citations)))


def all_requoted(view: View, claims: Iterable[Claim]) -> dict[Claim, Claim]:
    return {claim: requoted(view, claim) for claim in claims}


def edited(view: View, model: Model, old: str, new: str) -> dict[Claim, Claim]:
    """Return the change that replaces `old` in one claim and its quotes, or else in one quote."""

    def replaced(text: str) -> str:
        return mending.pattern_of(old).sub(lambda _: new, text)

    claims, found = cited_text.read(model.content.body), mending.pattern_of(old).findall
    in_claims = [claim for claim in claims for _ in found(claim.text)]
    in_quotes = [one for one in cited_text.citations(claims) if found(one.quote)]
    mending.require_once(len(in_claims or in_quotes), old)
    changes, marks = {}, model.seen()
    for claim in in_claims or [one for one in claims if in_quotes[0] in one.citations]:
        cited = (
            one
            if sources.Footnote(one, marks).holds(view)
            else Citation(one.id, replaced(one.quote))
            for one in claim.citations
        )
        changes[claim] = requoted(
            view, claim._replace(text=replaced(claim.text), citations=(*cited,))
        )
    return changes


def obstacle(view: View, model: Model, changes: Mapping[Claim, Claim]) -> str:
    """Return why the changed claims may not be written, or "" if they pass the citation check."""
    definition, new = model.require_definition(), list(changes.values())
    if problem := guards.obstacle(model):
        return problem
    if definition.response_schema or model.is_a_draft:
        return f"{model.note.id} is a draft or has a response_schema, so it is only written whole."
    view = view.under(definition.scope)
    checked = checking.check(view, new, checking.notes_cited(view, new))
    audience = Audience.of_bank_file(view, model.note.path)
    faults = checking.accept(checked, definition.max_tokens, model.text, audience).left_out
    return f"The claim “{new[faults[0].position].text}” fails. {faults[0].reason}" if faults else ""


def write(view: View, model: Model, changes: Mapping[Claim, Claim]) -> None:
    """Store the changed claims, or raise InputError. The caller holds the write lock."""
    if problem := obstacle(view, model, changes):
        raise InputError(f"Nothing was changed. {problem}")
    claims = [changes.get(claim, claim) for claim in cited_text.read(model.content.body)]
    text, marks = cited_text.render(claims, model.text), list(model.seen())
    for citation in cited_text.citations(changes.values()):
        if citation.is_of_code:
            marks += sources.CodeQuote(citation).marks_now(view)
    records = {"content_hash": cited_text.content_hash(text)}
    history.save(view.bank, model, text, models.seen_comment(marks), records)
