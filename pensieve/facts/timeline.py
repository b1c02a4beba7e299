"""Selecting the facts on a question's subject and topic, newest first.

A fact that replaces another often shares no word with the question. So the best fact is found
first, and then the facts that are nearest both to it and to the question.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import exactly
from pensieve.facts import changes, statements, weights
from pensieve.facts.possessives import is_about_a_possession
from pensieve.facts.statements import FactHistory, Statement
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select.ranker import Match, Ranker
from pensieve.select.weights import FACTS_SHOWN, RELEVANT_COVERAGE
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, terms

TYPES = (*FACT_TYPES, OBSERVATION)

# Bounds on the work.
_POOL, _QUERY_CHARS, _MAX_TERMS_SCORED, _MAX_TERMS_LOOKED_UP = 30, 500, 12, 40

_HABIT_GIVEN_UP = r"(?<!\bis )(?<!\bare )\bused to\b"


class Timeline(Record):
    histories: list[FactHistory]  # Newest first.
    unsure: list[FactHistory]  # The histories that share only their subject with the question.
    answers: bool  # The newest one answers the whole question, about the right subject.


def build(ranker: Ranker, matches: Sequence[Match], most: int) -> Timeline | None:
    """Return a question's timeline, of at most `most` facts, or None if `matches` has no fact.

    `matches` are best first.
    """
    pool = [match for match in matches if is_fact_passage(ranker, match)][:_POOL]
    pool = [match for match in pool if _holds_a_name(ranker.question, match)] or pool
    if not pool or not most:
        return None
    subject = _subject(ranker.question, pool)
    best = max(pool, key=lambda match: _score(ranker, match, subject))
    topical, possible = _Topic(ranker, best, subject).select(pool)
    chosen = [*topical, *possible][:most]
    histories = statements.histories(ranker.view, statements_in_all(ranker, chosen))
    sure = {match.note.id for match in topical}
    unsure = [history for history in histories if sure.isdisjoint(_source_ids(history))]
    answers = bool(histories) and histories[0] not in unsure and _answers(ranker, histories[0])
    return Timeline(histories, unsure, answers)


def related(view: View, fact: Note, most: int) -> list[FactHistory]:
    """Return current facts with `fact`'s tags and a similar subject or topic, nearest first."""
    ranker, matches, subject = _neighbours(view, fact, fact.lead)

    def is_related(match: Match) -> bool:
        is_near = match.signals.cosine >= weights.RELATED_COSINE
        return (
            is_near or match.signals.cover >= weights.RELATED_COVERAGE or bool(subject & match.held)
        )

    nearest = list(filter(is_related, matches))[: most * 3]
    return _current(ranker.view, statements_in_all(ranker, nearest), fact)[:most]


def earlier_than(view: View, statement: Statement, most: int) -> list[FactHistory]:
    """Return the histories of earlier facts with the same tags, which `statement` may replace."""
    fact = view.require(statement.source)
    ranker, matches, _ = _neighbours(view, fact, statement.text)
    own = ranker.view
    fact_statements = statements_in_all(ranker, matches)
    # A few facts under one tag are all worth comparing, whatever their words.
    if fact.tags and own.size(FACT_TYPES).notes <= most * 2:
        for other in own.notes(FACT_TYPES):
            fact_statements += statements.of_note(own, other)[:2]
    earlier = [other for other in fact_statements if other.order < statement.order]
    return _current(own, earlier[: most * 3], fact)[:most]


def is_fact_passage(ranker: Ranker, match: Match) -> bool:
    """Whether a passage is from a fact, or is text that a person added to an observation."""
    if match.note.type == OBSERVATION:
        return match.role != roles.CLAIM
    return match.note.type in FACT_TYPES


def statements_in_all(ranker: Ranker, matches: Iterable[Match]) -> list[Statement]:
    return [statement for match in matches for statement in statements_in(ranker, match)]


def statements_in(ranker: Ranker, match: Match) -> list[Statement]:
    """Return the statements of a passage that cover the question best."""
    covers = {}
    for statement in statements.of_passage(ranker.view, match.note, ranker.passage(match)):
        covers[statement] = ranker.question.coverage(terms(statement.text, match.note.language))
    least = max(covers.values(), default=0.0) * weights.STATEMENT_COVERAGE_RATIO
    return [statement for statement, cover in covers.items() if cover >= least]


def knows_the_subject(ranker: Ranker, match: Match) -> bool:
    """Whether a fact is about someone or something that the question names."""
    question = ranker.question
    if not is_fact_passage(ranker, match):
        return False
    if not question.names and question.text.isascii():  # Other scripts may not mark their names.
        return False
    return _holds_a_name(question, match) or match.signals.cover >= RELEVANT_COVERAGE


def rare_terms(ranker: Ranker, text: str) -> set[str]:
    """Return the terms of `text` that occur in few notes."""
    found = sorted(set(content_terms(text)))[:_MAX_TERMS_LOOKED_UP]
    return {
        term for term in found if ranker.query.frequency(term).notes <= weights.RARE_TERM_MAX_NOTES
    }


class _Topic:
    """Chooses the facts that are on the same topic as a question and its best fact."""

    def __init__(self, ranker: Ranker, best: Match, subject: frozenset[str]) -> None:
        self._ranker, self._best, self._subject = ranker, best, subject
        self._text = ranker.passage(best).text
        self._by_best_fact = Ranker(
            ranker.view,
            ranker.view.question(self._text[:_QUERY_CHARS]),
            TYPES,
            by_meaning=ranker.knows_meaning,
            skip=ranker.skip,
        )
        self._question_topic = _without(ranker.question, subject)
        self._fact_topic = _without(self._by_best_fact.question, subject)

    def select(self, pool: Sequence[Match]) -> tuple[list[Match], list[Match]]:
        """Return two lists: the facts on the topic, best first, and the facts that may be on it."""
        candidates = sorted(self._candidates(pool), key=self._score, reverse=True)
        topical = [self._best, *filter(self._is_topical, candidates)][:FACTS_SHOWN]
        others = [match for match in candidates if self._is_on_subject(match)]
        others = [match for match in others if match not in topical]
        if not self._best_is_topical():
            return [], [*topical, *others][:FACTS_SHOWN]
        news = [match for match in others if self._reports_a_later_change(match)]
        return topical, news[:1] if len(topical) < FACTS_SHOWN else []

    def _candidates(self, pool: Sequence[Match]) -> list[Match]:
        """Return other facts, from `pool` or like the best fact, that share its tags or subject."""
        near = [
            match
            for match in self._by_best_fact.search()
            if is_fact_passage(self._by_best_fact, match)
        ]
        found = []
        for match in self._ranker.judge(m.place for m in (*pool, *near[:_POOL])):
            is_same_scope = match.note.tags == self._best.note.tags or self._subject <= match.held
            if match != self._best and is_same_scope and not self._is_of_another_thing(match):
                found.append(match)
        return found

    def _is_of_another_thing(self, match: Match) -> bool:
        """Whether a fact is about a different subject: another ticket, or someone's sister."""
        question, text = self._ranker.question, self._ranker.passage(match).text
        if is_about_a_possession(question, text) and not is_about_a_possession(
            question, self._text
        ):
            return self._question_topic.coverage(match.held) >= weights.ANSWER_COVERAGE
        # For "Does Kim own billing?", the fact that Lee does is relevant.
        asks_whether = question.stems.issuperset(content_terms(self._text))
        if asks_whether and not any(term.word.isdigit() for term in question.names):
            return False
        swapped = content_terms(changes.swapped_subject(self._text, text))
        return any(term in question.stems and term not in match.held for term in swapped)

    def _best_is_topical(self) -> bool:
        """Whether the best fact shares more with the question than its subject."""
        if not self._question_topic.terms or self._best.signals.cosine >= weights.TOPIC_COSINE:
            return True
        return self._question_topic.coverage(self._best.held) > 0

    def _is_on_subject(self, match: Match) -> bool:
        return len(self._subject & match.held) >= len(self._subject) * weights.SUBJECT_MIN_TERMS

    def _is_topical(self, match: Match) -> bool:
        """Whether a fact is close enough to the question, or to the best fact, to be shown."""
        shared = self._overlap_with_best(match)
        if not self._is_on_subject(match):
            opening = _opening_term(self._ranker.passage(match).text)
            return (
                shared >= weights.TOPIC_OVERLAP_NO_SUBJECT
                and opening in self._by_best_fact.question.stems
            )
        cover = self._question_topic.coverage(match.held)
        if (
            cover
            and cover
            >= self._question_topic.coverage(self._best.held) * weights.TOPIC_COVERAGE_RATIO
        ):
            return True
        near = max(weights.TOPIC_COSINE, self._best.signals.cosine - weights.TOPIC_COSINE_GAP)
        return shared >= weights.TOPIC_OVERLAP or match.signals.cosine >= near

    def _reports_a_later_change(self, match: Match) -> bool:
        view = self._ranker.view
        is_later = statements.when(view, match.note) > statements.when(view, self._best.note)
        return is_later and changes.wording(self._ranker.passage(match).text).reports_change

    def _score(self, match: Match) -> float:
        score = _score(self._ranker, match, self._subject)
        score += weights.OVERLAP_WEIGHT * self._overlap_with_best(match)
        score += weights.COSINE_TO_BEST_WEIGHT * self._against_best(match).signals.cosine
        if self._reports_a_later_change(match):
            score += weights.CHANGE_WEIGHT
        return score

    def _overlap_with_best(self, match: Match) -> float:
        return self._fact_topic.coverage(self._against_best(match).held)

    def _against_best(self, match: Match) -> Match:
        """Score the same passage again, with the best fact's text as the query."""
        return self._by_best_fact.judge([match.place])[0]


def _subject(question: Question, pool: Sequence[Match]) -> frozenset[str]:
    """Return the terms of the question's subject: its names, or the terms in most top facts."""
    held = {term for match in pool for term in match.held}
    if names := held.intersection(form for term in question.names for form in term.forms):
        return frozenset(names)
    least = question.coverage(pool[0].held) * weights.SUBJECT_COVERAGE_RATIO if pool else 0.0
    best = [match for match in pool if question.coverage(match.held) >= least]
    counts = Counter(term for match in best for term in match.held)
    common = set()
    for term, count in counts.items():
        if count > len(best) * weights.SUBJECT_MIN_SHARE and count >= weights.SUBJECT_MIN_FACTS:
            common.add(term)
    return frozenset(common)


def _score(ranker: Ranker, match: Match, subject: frozenset[str]) -> float:
    """Score a fact by its coverage and cosine, with bonuses for rare terms and for its subject."""
    text = ranker.passage(match).text
    score = match.signals.cover + weights.COSINE_WEIGHT * match.signals.cosine
    if rest := [term for term in content_terms(text) if term not in subject][:_MAX_TERMS_SCORED]:
        score += weights.IDF_WEIGHT * sum(map(ranker.query.normalised_idf, rest)) / len(rest)
    if _opening_term(text) in subject:
        score += weights.SUBJECT_FIRST_WEIGHT
    if is_about_a_possession(ranker.question, text):
        score += weights.POSSESSION_WEIGHT
    return score


def _answers(ranker: Ranker, history: FactHistory) -> bool:
    """Whether the current statement of `history` answers the whole question."""
    question, present = ranker.question, history.claims[0].text
    if len(question.key_terms) <= len(question.names):
        # Beside the subject, the question has at most a vague word like "work". Require that word.
        vague = [term for term in question.terms if term.is_framing]
        if not vague or not set(terms(present)).issuperset(term.stem for term in vague):
            return False
    if is_about_a_possession(question, present) or re.search(_HABIT_GIVEN_UP, present):
        return False
    note = ranker.view.require(history.latest.source)
    texts = [*(claim.text for claim in history.claims), *(note.tags or ())]
    held = set(terms(" ".join(texts), note.language))
    has_every_name = all(term.credit(held) for term in question.names)
    return has_every_name and question.coverage(held) >= weights.ANSWER_COVERAGE


def _neighbours(view: View, fact: Note, text: str) -> tuple[Ranker, list[Match], frozenset[str]]:
    """Return a ranker, other facts with `fact`'s tags, nearest to `text` first, and its subject."""
    own = view.under(exactly(fact.tags or ()).within(view.scope))
    ranker = Ranker(own, own.question(text[:_QUERY_CHARS]), FACT_TYPES)
    others = [match for match in ranker.search() if match.note != fact]
    matches = [match for match in others if match.note.tags == fact.tags][:_POOL]
    subject = _subject(ranker.question, matches) | {_opening_term(text)}
    matches.sort(key=lambda match: -_score(ranker, match, subject))
    return ranker, matches, subject


def _current(view: View, fact_statements: Sequence[Statement], fact: Note) -> list[FactHistory]:
    """Return the statements' histories, in their order, except those whose latest is `fact`."""
    histories = statements.histories(view, fact_statements)
    found = []
    for statement in fact_statements:
        for history in histories:
            if history.tells_of(statement) and history not in found:
                found.append(history)
    return [history for history in found if history.latest.source != fact.id]


def _source_ids(history: FactHistory) -> set[str]:
    return history.sources | {statement.source for statement in history.statements}


def _holds_a_name(question: Question, match: Match) -> bool:
    return any(term.credit(match.held) for term in question.names)


def _without(question: Question, subject: frozenset[str]) -> Question:
    """Remove the subject's terms from the question, and framing words unless only they remain."""
    rest = question._replace(terms=tuple(t for t in question.terms if not t.credit(subject)))
    return rest._replace(terms=rest.key_terms)


def _opening_term(text: str) -> str:
    return next(content_terms(text), "")
