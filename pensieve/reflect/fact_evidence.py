"""Which facts are evidence for one part of a standing question."""

import re
from collections.abc import Iterator, Sequence

from pensieve.bank.note import FACT_TYPES, FACTS_AND_OBSERVATIONS
from pensieve.facts import fact_matches, neighbours, statements
from pensieve.facts.statements import Statement
from pensieve.facts.weights import RARE_TERM_MAX_NOTES, RELATED_COSINE
from pensieve.reflect import weights
from pensieve.reflect.entry_evidence import has_most_terms
from pensieve.search.view import View
from pensieve.select.ranker import Match, Ranker
from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import as_phrase, content_terms, terms

# Words that add no topic to a question about someone.
_EVERYTHING = frozenset(
    terms(
        "know summary summarise summarize overview describe everything information person user "
        "总结 介绍 情况 用户 她 他"
    )
)

_ENDING = (
    r"(?i)\b(?:no longer|any ?more|stop(?:ped)?|quit|cancel+ed|called off|dropped|gave up|left"
    r"|abandoned|postponed|finished)\b|不再|取消|放弃|停止|推迟|结束|退出|戒[了掉]"
)


def asks_for_everything(view: View, subject: Question, topic: Question) -> bool:
    """Whether a query has a subject or a scope but no topic, as in "Summarise Alice"."""
    uninformative = _EVERYTHING.union(terms(" ".join(view.scope.named_tags())))
    if view.days:  # The period is the subject of "What happened?".
        return all(term.is_framing or term.stem in uninformative for term in topic.terms)
    is_about_someone = bool(subject.terms) or view.scope.filters
    return is_about_someone and all(term.stem in uninformative for term in topic.terms)


def on_topic(facts: Sequence[Match], topic: Question) -> Iterator[tuple[float, Match]]:
    """The facts that match the topic nearly as well as the best, each with its score."""
    best_cover = max((topic.coverage(match.held) for match in facts), default=0.0)
    best_meaning = max((match.signals.cosine for match in facts), default=0.0)
    least_meaning = max(RELATED_COSINE, best_meaning * weights.FACT_COSINE_RATIO)
    for match in facts:
        cover, meaning = topic.coverage(match.held), match.signals.cosine
        words = topic.words_held(match.held)
        is_covered = (words > 0 and cover >= weights.FACT_MIN_COVERAGE) or has_most_terms(
            topic, match
        )
        is_near_the_best = cover >= best_cover * weights.FACT_COVERAGE_RATIO
        if (is_covered and is_near_the_best) or meaning >= least_meaning:
            yield meaning + cover * weights.FACT_COVERAGE_WEIGHT, match


def matches_hint(hint: Ranker, match: Match) -> bool:
    """Whether a fact has the `look_for` phrase."""
    return as_phrase(hint.question.text) in as_phrase(hint.passage(match).text)


def follow_ups(ranker: Ranker, subject: Question, statement: Statement) -> Iterator[Match]:
    """Later facts with the same tags that may update `statement`."""
    view = ranker.view
    types = [kind for kind in FACTS_AND_OBSERVATIONS if kind in ranker.types]
    tags = view.require(statement.source).tags
    subject_terms = subject.stems.union(terms(" ".join(tags or ())))
    rare = neighbours.rare_terms(ranker, statement.text) - subject_terms
    for match in ranker.judge(view.matching(sorted(rare), types, RARE_TERM_MAX_NOTES * 2)):
        is_later = statements.when(view, match.note) > (statement.date, statement.moment)
        if is_later and match.note.tags == tags and fact_matches.is_fact_passage(ranker, match):
            if _is_a_follow_up(view, ranker.passage(match).text, statement.text, rare):
                yield match


def _is_a_follow_up(view: View, later: str, earlier: str, rare: set[str]) -> bool:
    """Whether `later` continues `earlier`, judged by which of its `rare` terms they share.

    They must share a name, two words, or one word where `later` reports a change or an ending.
    """
    before = Question.parse(earlier)
    shared = rare.intersection(content_terms(later))
    subject = next(content_terms(earlier), "")
    if subject == next(content_terms(later), ""):  # Sharing the subject is no link.
        shared.discard(subject)
    linking = {
        term
        for term in shared
        if view.frequency(term, FACT_TYPES).notes <= weights.LINKING_TERM_MAX_FACTS
    }
    if before.words_held(linking) > 1 or any(term.stem in linking for term in before.names):
        return True
    if before.words_held(linking) and changes.wording(later).reports_change:
        return True
    return before.words_held(shared) > 0 and re.search(_ENDING, later) is not None
