"""What counts as evidence for a question."""

from typing import NamedTuple

from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, OBSERVATION
from pensieve.search.ranking import Match, Ranker
from pensieve.search.relevance import bearing
from pensieve.text.question import Question

_LAYERS = (
    ((OBSERVATION,), 24),
    (ENTRY_TYPES, 16),
    (FACT_TYPES, 32),
)  # Types, and how many notes of them.
_NEAR_BEST = 0.4  # The share of its layer's best score that a note needs.


class Evidence(NamedTuple):
    question: Question
    matches: list[Match]  # Best first.


def ranked(ranker: Ranker) -> Evidence:
    """The notes that rank as evidence. It is lexical and counts no tokens, so staleness can depend on it."""
    question = ranker.question
    found: list[Match] = []
    touched: frozenset[str] = frozenset()
    any_relevant = False
    for types, limit in _LAYERS:
        judged = [(match, bearing(question, match)) for match in ranker.only(types).rank(limit)]
        # A standing question often has several parts, and a note may be about just one of them.
        touching = [
            (match, b)
            for match, b in judged
            if b.relevant or (b.focus >= 0.24 and (b.words > 1 or b.titled))
        ]
        covered: frozenset[str] = frozenset()
        for match, b in touching:
            adds = question.is_advanced_by(covered, b.held)
            if adds or b.answers or match.score >= touching[0][0].score * _NEAR_BEST:
                found.append(match)
                covered |= b.held
        touched |= covered
        any_relevant |= any(b.relevant for _, b in touching)
    enough = any_relevant or question.coverage(touched) >= 0.6
    return Evidence(
        question, sorted(found, key=lambda match: (-match.score, match.note.id)) if enough else []
    )
