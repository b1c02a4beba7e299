"""Whether a passage bears on a question, and whether it answers it.

A rank alone cannot say either: something always comes first.
"""

import math
from collections.abc import Sequence

from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import score, weights
from pensieve.select.ranker import Match, Ranker
from pensieve.select.weights import ConfidenceFeatures
from pensieve.text.question import Question
from pensieve.text.terms import overlap

ANSWERED, PARTIAL, UNKNOWN = "answered", "partial", "unknown"


def is_relevant(question: Question, match: Match) -> bool:
    """One shared word is not enough, unless it is most of the question or the passage's subject."""
    signals = match.signals
    if signals.cosine >= weights.RELEVANT_COSINE:
        return True
    if question.words_held(match.held) > 1:
        return signals.cover >= weights.RELEVANT_COVERAGE
    return signals.cover >= (
        weights.RELEVANT_COVERAGE_IN_HEADING
        if signals.named >= weights.MIN_HEADING_MATCH
        else weights.RELEVANT_COVERAGE_ONE_WORD
    )


def is_duplicate(view: View, one: Match, other: Match) -> bool:
    """As a README repeats the docs."""
    mine, theirs = (
        frozenset(view.terms(m.note.row)[m.position].body.split()) for m in (one, other)
    )
    return overlap(mine, theirs) >= weights.DUPLICATE_OVERLAP


def _margin(view: View, matches: Sequence[Match]) -> float:
    """The share of its score by which the first beats any other note that says something else."""
    best = matches[0]
    rivals = (m for m in matches if m.note != best.note and not is_duplicate(view, m, best))
    rival = next((match.score for match in rivals), 0.0)
    return 1 - rival / best.score if best.score > 0 else 0.0


def features(ranker: Ranker, matches: Sequence[Match]) -> ConfidenceFeatures:
    """What speaks for the first of `matches` as the answer."""
    best, question = matches[0], ranker.question
    in_note = ranker.held_in(best.note)
    stated = _held_by_conclusion(ranker, best)
    return ConfidenceFeatures(
        cover=question.coverage(best.held | stated),
        in_conclusion=question.coverage(stated),
        conclusion_matches=float(question.words_held(stated) >= weights.CONCLUSION_MIN_WORDS),
        in_note=question.coverage(in_note),
        in_bank=question.coverage(ranker.query.known),
        margin=min(weights.MAX_MARGIN, _margin(ranker.view, matches)),
        phrases=best.signals.phrases,
        heading=best.signals.heading,
        cosine=best.signals.cosine,
        names_missing=float(any(not term.credit(in_note) for term in question.names)),
    )


def _held_by_conclusion(ranker: Ranker, best: Match) -> frozenset[str]:
    """A note that has a conclusion is about one thing, which its title and symptom tell too."""
    found = ranker.view.terms(best.note.row).roles()
    if set(found).isdisjoint(roles.CONCLUSIONS):
        return frozenset()
    telling = (*roles.CONCLUSIONS, roles.SYMPTOM)
    places = [(best.note.row, at) for at, role in enumerate(found) if role in telling]
    return frozenset().union(*(match.held for match in ranker.judge(places)))


def probability(found: ConfidenceFeatures) -> float:
    """That the briefing opens with the answer, from 0 to 1."""
    is_near = found.cosine >= weights.PARAPHRASE_COSINE
    least_cover = weights.PARAPHRASE_MIN_COVERAGE if is_near else weights.ANSWER_MIN_COVERAGE
    is_foreign = found.in_bank < weights.MIN_BANK_COVERAGE and not (
        is_near or found.conclusion_matches
    )
    is_a_tie = found.margin < weights.MIN_MARGIN
    if found.names_missing or is_foreign or is_a_tie or found.cover < least_cover:
        return 0.0
    worth = weights.CONFIDENCE_WITH_EMBEDDINGS if found.cosine else weights.CONFIDENCE
    odds = score.weighed(found, worth) + weights.CONCLUSION_LOG_ODDS * found.in_conclusion
    return 1 / (1 + math.exp(-odds))


def outcome(ranker: Ranker, matches: Sequence[Match]) -> str:
    """`matches` are best first. A changelog tells what changed once, which settles nothing."""
    if not matches:
        return UNKNOWN
    signals = matches[0].signals
    if signals.wrong_order or (matches[0].role == roles.HISTORY and signals.sidelined):
        return PARTIAL
    return (
        ANSWERED if probability(features(ranker, matches)) >= weights.ANSWER_THRESHOLD else PARTIAL
    )
