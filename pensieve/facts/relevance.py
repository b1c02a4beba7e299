"""Whether a search found anything to answer from, for `ask` and for a draft alike."""

from collections.abc import Iterable

from pensieve.formats import roles
from pensieve.search.ranking.confidence import has_a_relevant
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker


def leading(ranker: Ranker, ranked: Iterable[Hit]) -> list[Hit]:
    """Return the hits, best first, or none if the best few are not relevant.

    Observations' claims are left out, since they would only repeat their facts.
    """
    hits = [hit for hit in ranked if hit.role != roles.CLAIM]
    if not hits or has_a_relevant(ranker.question, hits):
        return hits
    if hits[0].is_of_an_entry:
        return []
    from pensieve.facts import timeline  # Most banks have no facts.

    return hits if timeline.knows_the_subject(ranker, hits[0]) else []
