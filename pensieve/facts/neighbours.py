"""Finding the facts that are nearest to another fact, among those with the same tags."""

from collections.abc import Sequence

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.bank.scope import exactly
from pensieve.facts import histories, weights
from pensieve.facts.fact_matches import (
    POOL,
    QUERY_CHARS,
    opening_term,
    score,
    statements_in_all,
    subject_of,
)
from pensieve.facts.histories import FactHistory
from pensieve.facts.statements import Statement
from pensieve.search.view import View
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker


def related(view: View, fact: Note, most: int) -> list[FactHistory]:
    """Return current facts with `fact`'s tags and a similar subject or topic, nearest first."""
    ranker, matches, subject = _neighbours(view, fact, fact.lead)

    def is_related(match: Hit) -> bool:
        is_near = match.signals.cosine >= weights.RELATED_COSINE
        return (
            is_near or match.signals.cover >= weights.RELATED_COVERAGE or bool(subject & match.held)
        )

    nearest = list(filter(is_related, matches))[: most * 3]
    return _current(ranker.view, statements_in_all(ranker, nearest), fact)[:most]


def nearest(view: View, statement: Statement) -> list[Statement]:
    """Return the statements of other facts with the same tags, nearest to `statement` first."""
    ranker, matches, _ = _neighbours(view, view.require(statement.source), statement.text)
    return statements_in_all(ranker, matches)


def _neighbours(view: View, fact: Note, text: str) -> tuple[Ranker, list[Hit], frozenset[str]]:
    """Return a ranker, other facts with `fact`'s tags, nearest to `text` first, and its subject."""
    own = view.under(exactly(fact.tags or ()).within(view.scope))
    ranker = Ranker(own, own.question(text[:QUERY_CHARS]), FACT_TYPES)
    others = [match for match in ranker.by_words() if match.note != fact]
    matches = [match for match in others if match.note.tags == fact.tags][:POOL]
    subject = subject_of(ranker.question, matches) | {opening_term(text)}
    matches.sort(key=lambda match: -score(ranker, match, subject) - match.signals.cosine)
    return ranker, matches, subject


def _current(view: View, fact_statements: Sequence[Statement], fact: Note) -> list[FactHistory]:
    """Return the statements' histories, in their order, except those whose latest is `fact`."""
    all_histories = histories.of_statements(view, fact_statements)
    found = []
    for statement in fact_statements:
        for history in all_histories:
            if history.claim_of(statement) and history not in found:
                found.append(history)
    return [history for history in found if history.latest.source != fact.id]
