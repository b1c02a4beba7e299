"""Facts as the hits of a briefing: each with its date, and its end if it is past."""

from collections.abc import Sequence
from itertools import groupby

from pensieve.facts import fact_matches, histories
from pensieve.facts.histories import FactHistory
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.statement import Statement
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View

_UNSURE = "Possibly related"
_PAST_VALUES = 2
_OF_ONE_FACT = 4  # Statements.


def of_histories(
    view: View, found: Sequence[FactHistory], unsure: Sequence[FactHistory] = ()
) -> list[Hit]:
    """Return what holds now, newest first, and then what it replaced."""
    present, past = [], []
    for history in found:
        now, *earlier = history.claims
        latest = history.latest
        now = now if now.changed else now._replace(date=latest.date)
        label = _UNSURE if history in unsure else None
        text = cited_text.wording(now, emphasis="")
        present.append(Hit.saying(view, view.require(latest.source), text, latest.line, label))
        if label and len(unsure) < len(found):
            continue  # The past of something that may be unrelated would only be filler.
        for claim in sorted(earlier, key=lambda claim: claim.until, reverse=True)[:_PAST_VALUES]:
            if fact := view.get(claim.citations[0].id):
                line = view.content(fact).passages[0].line
                past.append(Hit.saying(view, fact, cited_text.wording(claim, emphasis=""), line))
    return present + past


def as_they_stand(ranker: Ranker, hits: Sequence[Hit]) -> list[Hit]:
    """Return the histories of some hits on facts, or of an observation if one comes first."""
    view = ranker.view
    if hits[0].role == roles.CLAIM:
        return of_histories(view, histories.of_observation(view, hits[0].note))
    said = fact_matches.statements_in_all(ranker, hits)
    return of_histories(view, histories.of_statements(view, said))


def by_period(view: View, found: Sequence[Statement], most_facts: int) -> tuple[list[Hit], bool]:
    """Quote the first few facts of a period, each with its date and, if it is past, its end.

    Also return whether those facts are quoted in full.
    """
    lines, is_whole = [], True
    for fact_id in list(dict.fromkeys(statement.source for statement in found))[:most_facts]:
        own = [statement for statement in reversed(found) if statement.source == fact_id]
        is_whole &= len(own) <= _OF_ONE_FACT
        for (line, until), group in groupby(
            own[:_OF_ONE_FACT], lambda one: (one.line, _end(view, one))
        ):
            first, *rest = group
            said = " ".join([first.text, *(one.text[one.quoted_from :] for one in rest)])
            text = cited_text.wording(Claim(said, (), date=first.date, until=until), emphasis="")
            lines.append(Hit.saying(view, view.require(fact_id), text, line))
    return lines, is_whole


def _end(view: View, statement: Statement) -> str:
    """Return the day on which a statement was replaced, or ""."""
    claims = (history.claim_of(statement) for history in histories.of_statements(view, [statement]))
    return next((claim.until for claim in claims if claim), "")
