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
    if signals.meaning >= weights.NEAR_IN_MEANING:
        return True
    if question.words_held(match.held) > 1:
        return signals.cover >= weights.BEARS
    return signals.cover >= (
        weights.BEARS_IN_HEADING if signals.named >= weights.HEADED else weights.BEARS_ALONE
    )


def has_most_terms(question: Question, match: Match) -> bool:
    """Cover slights the words that every note holds, though they may be the very subject."""
    held = question.words_held(match.held)
    return held > 1 and held >= question.words_held(question.stems) * weights.MOST_WORDS


def is_duplicate(view: View, one: Match, other: Match) -> bool:
    """As a README repeats the docs."""
    mine, theirs = (
        frozenset(view.terms(m.note.row)[m.position].body.split()) for m in (one, other)
    )
    return overlap(mine, theirs) >= weights.REPEATS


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
        concluded=question.coverage(stated),
        is_summed_up=float(question.words_held(stated) >= weights.SUMMED_UP_WORDS),
        in_note=question.coverage(in_note),
        in_bank=question.coverage(ranker.query.known),
        margin=min(weights.WIDEST_MARGIN, _margin(ranker.view, matches)),
        phrases=best.signals.phrases,
        heading=best.signals.heading,
        meaning=best.signals.meaning,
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
    is_near = found.meaning >= weights.SAME_IN_MEANING
    least_cover = weights.LEAST_COVER_IF_NEAR if is_near else weights.LEAST_COVER
    is_foreign = found.in_bank < weights.LEAST_IN_BANK and not (is_near or found.is_summed_up)
    is_a_tie = found.margin < weights.LEAST_MARGIN
    if found.names_missing or is_foreign or is_a_tie or found.cover < least_cover:
        return 0.0
    worth = weights.SURE_BY_MEANING if found.meaning else weights.SURE_BY_WORDS
    odds = score.weighed(found, worth) + weights.CONCLUDED * found.concluded
    return 1 / (1 + math.exp(-odds))


def outcome(ranker: Ranker, matches: Sequence[Match]) -> str:
    """`matches` are best first. A changelog tells what changed once, which settles nothing."""
    if not matches:
        return UNKNOWN
    signals = matches[0].signals
    if signals.opposed or (matches[0].role == roles.HISTORY and signals.sidelined):
        return PARTIAL
    return (
        ANSWERED if probability(features(ranker, matches)) >= weights.ANSWER_THRESHOLD else PARTIAL
    )
