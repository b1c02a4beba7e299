"""Finding the facts that are nearest to another fact, among those with the same tags."""

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.bank.scope import exactly
from pensieve.facts import weights
from pensieve.facts.fact_matches import (
    POOL,
    QUERY_CHARS,
    opening_term,
    score,
    statements_in_all,
    subject_of,
)
from pensieve.formats.statement import Statement
from pensieve.history import histories, statements
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View


def related(view: View, fact: Note, most: int) -> list[Statement]:
    """Return what holds now with `fact`'s tags and a similar subject or topic, nearest first."""
    ranker, hits, subject = _neighbours(view, fact, fact.lead)

    def is_related(hit: Hit) -> bool:
        is_near = hit.signals.cosine >= weights.RELATED_COSINE
        shares_words = hit.signals.cover >= weights.RELATED_COVERAGE
        return is_near or shares_words or not subject.isdisjoint(hit.held)

    said = statements_in_all(ranker, list(filter(is_related, hits))[: most * 3])
    found = histories.of_statements(ranker.view, said)
    current = dict.fromkeys(one.latest for near in said for one in found if one.claim_of(near))
    return [statement for statement in current if statement.source != fact.id][:most]


def nearest(view: View, statement: Statement) -> list[Statement]:
    """Return the statements of other facts with the same tags, nearest to `statement` first."""
    ranker, hits, _ = _neighbours(view, view.require(statement.source), statement.text)
    return statements_in_all(ranker, hits)


def enders(view: View, fact: Note) -> list[Statement]:
    """Return the statements of other facts that hold now in place of one of this fact's."""
    found = histories.of_statements(view, statements.notable(view, fact)[:POOL])
    ending = (history for history in found if any(one.source == fact.id for one in history.past))
    return [history.latest for history in ending if history.latest.source != fact.id]


def _neighbours(view: View, fact: Note, text: str) -> tuple[Ranker, list[Hit], frozenset[str]]:
    """Return a ranker, other facts with `fact`'s tags, nearest to `text` first, and its subject."""
    own = view.under(exactly(fact.tags or ()).within(view.scope))
    ranker = Ranker(own, own.question(text[:QUERY_CHARS]), FACT_TYPES)
    others = [hit for hit in ranker.by_words() if hit.note != fact]
    hits = [hit for hit in others if hit.note.tags == fact.tags][:POOL]
    subject = subject_of(ranker.question, hits) | {opening_term(text)}
    hits.sort(key=lambda hit: -score(ranker, hit, subject) - hit.signals.cosine)
    return ranker, hits, subject
