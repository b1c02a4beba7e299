"""Whether a passage is relevant to a question, and how likely it is to answer it.

A rank cannot say either, because something always comes first.
"""

import math
from collections.abc import Sequence

from pensieve.bank.folder import INCLUDED
from pensieve.formats import roles
from pensieve.search.ranking import score, weights
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.same_question import has_the_other_order
from pensieve.search.ranking.weights import ConfidenceFeatures
from pensieve.text.question import Question
from pensieve.text.terms import overlap

ANSWERED, PARTIAL, UNKNOWN = "answered", "partial", "unknown"


def is_relevant(question: Question, hit: Hit) -> bool:
    """Whether a passage covers enough of the question, or is close to it by embedding.

    A single shared word needs more coverage than several do, unless it is the passage's heading.
    """
    signals = hit.signals
    if signals.cosine >= weights.RELEVANT_COSINE:
        return True
    if question.words_held(hit.held) > 1:
        return signals.cover >= weights.RELEVANT_COVERAGE
    if signals.named >= weights.MIN_HEADING_MATCH:
        return signals.cover >= weights.RELEVANT_COVERAGE_IN_HEADING
    return signals.cover >= weights.RELEVANT_COVERAGE_ONE_WORD


def has_a_relevant(question: Question, hits: Sequence[Hit]) -> bool:
    """Whether one of the best few hits is relevant. If not, nothing is shown."""
    return any(is_relevant(question, hit) for hit in hits[: weights.RELEVANCE_DEPTH])


def vocabulary(hit: Hit) -> frozenset[str]:
    return frozenset(hit.terms.body.split())


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two vocabularies are nearly the same, as when a README repeats the docs."""
    return overlap(one, other) >= weights.DUPLICATE_OVERLAP


def _margin(hits: Sequence[Hit]) -> float:
    """Return the share of its score by which the first hit beats other notes but its copies."""
    best = hits[0]
    rival = 0.0
    for hit in hits:
        if hit.note != best.note and not are_alike(vocabulary(hit), vocabulary(best)):
            rival = hit.score
            break
    return 1 - rival / best.score if best.score > 0 else 0.0


def features(ranker: Ranker, hits: Sequence[Hit]) -> ConfidenceFeatures:
    """Return the confidence features of the first of `hits`, which are best first."""
    best, question = hits[0], ranker.question
    in_note = ranker.held_in(best.note)
    in_conclusion = _terms_in_conclusion(ranker, best)
    return ConfidenceFeatures(
        cover=question.coverage(best.held | in_conclusion),
        in_conclusion=question.coverage(in_conclusion),
        in_note=question.coverage(in_note),
        in_bank=question.coverage(ranker.query.known),
        margin=min(weights.MAX_MARGIN, _margin(hits)),
        phrases=best.signals.phrases,
        heading=best.signals.heading,
        cosine=best.signals.cosine,
        names_missing=float(any(not term.credit(in_note) for term in question.names)),
    )


def _terms_in_conclusion(ranker: Ranker, best: Hit) -> frozenset[str]:
    """Return the question's terms in the note's conclusion, title and symptom, if it concludes."""
    found = ranker.view.terms(best.note.row).roles()
    if set(found).isdisjoint(roles.CONCLUSIONS):
        return frozenset()
    summary_roles = (*roles.CONCLUSIONS, roles.SYMPTOM)
    places = [(best.note.row, at) for at, role in enumerate(found) if role in summary_roles]
    return frozenset().union(*(hit.held for hit in ranker.judge(places)))


def probability(found: ConfidenceFeatures) -> float:
    """Return the probability that the best passage is the answer: 0 below any threshold."""
    is_paraphrase = found.cosine >= weights.PARAPHRASE_COSINE
    min_coverage = weights.PARAPHRASE_MIN_COVERAGE if is_paraphrase else weights.ANSWER_MIN_COVERAGE
    is_off_topic = found.in_bank < weights.MIN_BANK_COVERAGE and not is_paraphrase
    is_a_tie = found.margin < weights.MIN_MARGIN
    if found.names_missing or is_off_topic or is_a_tie or found.cover < min_coverage:
        return 0.0
    coefficients = weights.CONFIDENCE_WITH_EMBEDDINGS if found.cosine else weights.CONFIDENCE
    log_odds = score.dot(found, coefficients) + weights.CONCLUSION_LOG_ODDS * found.in_conclusion
    return 1 / (1 + math.exp(-log_odds))


def outcome(ranker: Ranker, hits: Sequence[Hit]) -> str:
    """Return `answered`, `partial` or `unknown`, for `hits` that are best first.

    It is never `answered` by a passage that has "before" and "after" the wrong way round, or by a
    changelog's entry for a version that the question does not name.
    """
    if not hits:
        return UNKNOWN
    if hits[0].role == roles.HISTORY and hits[0].signals.is_aside:
        return PARTIAL
    passage = hits[0].passage
    heading = passage.heading or hits[0].note.title
    if has_the_other_order(ranker.question.text, f"{heading} {passage.text}"):
        return PARTIAL
    is_stated = states_its_point(ranker, hits[0])
    threshold = weights.ANSWER_THRESHOLD_IF_STATED if is_stated else weights.ANSWER_THRESHOLD
    return ANSWERED if probability(features(ranker, hits)) >= threshold else PARTIAL


def states_its_point(ranker: Ranker, hit: Hit) -> bool:
    """Whether a passage is from a note about one thing, and that thing is what is asked.

    Such a note has a conclusion that covers the question, or is a few lines written for the bank.
    Its words are a far better sign of an answer than those of a manual's page.
    """
    if ranker.question.coverage(_terms_in_conclusion(ranker, hit)) >= weights.ANSWER_MIN_COVERAGE:
        return True
    is_all_of_it = len(ranker.view.terms(hit.note.row)) == 1
    is_short = is_all_of_it and len(hit.passage.text) <= weights.SHORT_NOTE_CHARS
    is_own = not hit.note.id.startswith(INCLUDED)
    return is_short and is_own and hit.signals.cover >= weights.ANSWER_MIN_COVERAGE
