"""Selecting the facts on a question's subject and topic, newest first.

A fact that replaces another often shares no word with the question. So the best fact is found
first, and then the facts that are nearest both to it and to the question.
"""

import re
from collections.abc import Callable, Sequence

from pensieve.bank.note import FACTS_AND_OBSERVATIONS
from pensieve.facts import histories, seen, statements, weights
from pensieve.facts.fact_matches import (
    POOL,
    QUERY_CHARS,
    is_fact_passage,
    opening_term,
    score,
    statements_in_all,
    subject_of,
)
from pensieve.facts.histories import FactHistory
from pensieve.facts.seen import Unseen
from pensieve.facts.statements import Statement
from pensieve.facts.subjects import is_about_a_possession, swapped_subject
from pensieve.record import Record
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.select.weights import FACTS_SHOWN, RELEVANT_COVERAGE
from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, terms

_HABIT_GIVEN_UP = r"(?<!\bis )(?<!\bare )\bused to\b"


class Timeline(Record):
    histories: list[FactHistory]  # Those on the topic, newest first, and then the `unsure` ones.
    unsure: list[FactHistory]  # The histories that share only their subject with the question.
    answers: bool  # The first one answers the whole question, about the right subject.
    unseen: Unseen | None  # Set if it would, had a reader seen these two together.


def build(ranker: Ranker, matches: Sequence[Hit], most: int) -> Timeline | None:
    """Return a question's timeline, of at most `most` facts, or None if `matches` has no fact.

    `matches` are best first.
    """
    pool = [match for match in matches if is_fact_passage(ranker, match)][:POOL]
    pool = [match for match in pool if _holds_a_name(ranker.question, match)] or pool
    if not pool or not most:
        return None
    topic = _Topic(ranker, pool)
    topical, possible = topic.select()
    chosen = [*topical, *possible][:most]
    found = histories.of_statements(ranker.view, statements_in_all(ranker, chosen))
    on_topic = statements_in_all(ranker, topical)
    sure = [history for history in found if _tells_of_any(history, on_topic)]
    unsure = [history for history in found if history not in sure]
    fits = bool(sure) and _answers(ranker, sure[0])
    unseen = seen.in_histories(ranker.view, sure) if fits else None
    return Timeline([*sure, *unsure], unsure, fits and not unseen, unseen)


def knows_the_subject(ranker: Ranker, match: Hit) -> bool:
    """Whether a fact is about someone or something that the question names."""
    question = ranker.question
    if not is_fact_passage(ranker, match):
        return False
    if not question.names and question.text.isascii():  # Other scripts may not mark their names.
        return False
    return _holds_a_name(question, match) or match.signals.cover >= RELEVANT_COVERAGE


class _Topic:
    """Chooses the facts that are on the same topic as a question and its best fact.

    Words decide where they can. Embeddings fill the places that words leave open.
    """

    def __init__(self, ranker: Ranker, pool: Sequence[Hit]) -> None:
        self._ranker, self._pool = ranker, pool
        self._subject = subject_of(ranker.question, pool)
        self._question_topic = _without(ranker.question, self._subject)
        self._cosine_to_question = _cosines(ranker, ranker.question, self._subject)
        self._best = max(pool, key=self._score_for_question)
        self._text = self._best.passage.text
        as_a_question = ranker.view.question(self._text[:QUERY_CHARS])
        self._by_best_fact = Ranker(
            ranker.view, as_a_question, FACTS_AND_OBSERVATIONS, by_meaning=False, skip=ranker.skip
        )
        self._fact_topic = _without(self._by_best_fact.question, self._subject)
        self._cosine_to_best = _cosines(ranker, as_a_question, self._subject)

    def select(self) -> tuple[list[Hit], list[Hit]]:
        """Return two lists: the facts on the topic, best first, and the facts that may be on it."""
        candidates = sorted(self._candidates(self._pool), key=self._score, reverse=True)
        others = list(filter(self._is_on_subject, candidates))
        near = [*filter(self._shares_words, candidates), *filter(self._is_near_in_meaning, others)]
        topical = list(dict.fromkeys([self._best, *near]))[:FACTS_SHOWN]
        others = [match for match in others if match not in topical]
        if not self._best_has_the_topic():
            is_near = self._cosine_to_question(self._best) >= weights.TOPIC_COSINE
            shown = [*topical, *others][:FACTS_SHOWN]
            return (topical, shown[len(topical) :]) if is_near else ([], shown)
        are_events = all(match.note.type == "experience" for match in topical)
        if len(topical) == FACTS_SHOWN or are_events:
            return topical, []
        return topical, [match for match in others if self._reports_a_later_change(match)][:1]

    def _candidates(self, pool: Sequence[Hit]) -> list[Hit]:
        """Return other facts, from `pool` or like the best fact, that share its tags or subject."""
        near = [
            match
            for match in self._by_best_fact.by_words()
            if is_fact_passage(self._by_best_fact, match)
        ]
        found = []
        for match in self._ranker.judge(m.place for m in (*pool, *near[:POOL])):
            is_same_scope = match.note.tags == self._best.note.tags or self._subject <= match.held
            if match != self._best and is_same_scope and not self._is_of_another_thing(match):
                found.append(match)
        return found

    def _is_of_another_thing(self, match: Hit) -> bool:
        """Whether a fact is about a different subject: another ticket, or someone's sister."""
        question, text = self._ranker.question, match.passage.text
        if is_about_a_possession(question, text) and not is_about_a_possession(
            question, self._text
        ):
            return self._question_topic.coverage(match.held) >= weights.ANSWER_COVERAGE
        # For "Does Kim own billing?", the fact that Lee does is relevant.
        asks_whether = question.stems.issuperset(content_terms(self._text))
        if asks_whether and not any(term.word.isdigit() for term in question.names):
            return False
        swapped = content_terms(swapped_subject(self._text, text))
        return any(term in question.stems and term not in match.held for term in swapped)

    def _best_has_the_topic(self) -> bool:
        """Whether the best fact shares more words with the question than its subject."""
        return not self._question_topic.terms or self._topic_coverage(self._best) > 0

    def _topic_coverage(self, match: Hit) -> float:
        """Return the share of the question's topic that a fact has, with no credit for the subject."""
        return self._question_topic.coverage(match.held - self._subject)

    def _is_on_subject(self, match: Hit) -> bool:
        return len(self._subject & match.held) >= len(self._subject) * weights.SUBJECT_MIN_TERMS

    def _shares_words(self, match: Hit) -> bool:
        """Whether a fact has enough words of the question, or of the best fact, to be on its topic."""
        shared = self._overlap_with_best(match)
        if not self._is_on_subject(match):
            opening = opening_term(match.passage.text)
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
        return shared >= weights.TOPIC_OVERLAP

    def _is_near_in_meaning(self, match: Hit) -> bool:
        cosine = (self._cosine_to_question(match) + self._cosine_to_best(match)) / 2
        return cosine >= weights.SAME_TOPIC_COSINE

    def _score_for_question(self, match: Hit) -> float:
        by_words = score(self._ranker, match, self._subject)
        return by_words + weights.COSINE_WEIGHT * self._cosine_to_question(match)

    def _reports_a_later_change(self, match: Hit) -> bool:
        view = self._ranker.view
        is_later = statements.when(view, match.note) > statements.when(view, self._best.note)
        return is_later and changes.wording(match.passage.text).reports_change

    def _score(self, match: Hit) -> float:
        total = self._score_for_question(match)
        total += weights.OVERLAP_WEIGHT * self._overlap_with_best(match)
        total += weights.COSINE_TO_BEST_WEIGHT * self._cosine_to_best(match)
        if self._reports_a_later_change(match):
            total += weights.CHANGE_WEIGHT
        return total

    def _overlap_with_best(self, match: Hit) -> float:
        return self._fact_topic.coverage(self._against_best(match).held)

    def _against_best(self, match: Hit) -> Hit:
        """Score the same passage again, with the best fact's text as the query."""
        return self._by_best_fact.judge([match.place])[0]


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
    if history.latest.is_by_a_machine:
        return False
    texts = [*(claim.text for claim in history.claims), *(note.tags or ())]
    held = set(terms(" ".join(texts), note.language))
    has_every_name = all(term.credit(held) for term in question.names)
    return has_every_name and question.coverage(held) >= weights.ANSWER_COVERAGE


def _tells_of_any(history: FactHistory, found: Sequence[Statement]) -> bool:
    return any(history.claim_of(statement) for statement in found)


def _holds_a_name(question: Question, match: Hit) -> bool:
    return any(term.credit(match.held) for term in question.names)


def _without(question: Question, subject: frozenset[str]) -> Question:
    """Remove the subject's terms from the question, and framing words unless only they remain."""
    rest = question._replace(terms=tuple(t for t in question.terms if not t.credit(subject)))
    return rest._replace(terms=rest.key_terms)


def _cosines(ranker: Ranker, text: Question, subject: frozenset[str]) -> Callable[[Hit], float]:
    """Return a function for a fact's cosine to `text`, which is 0 without embeddings.

    The subject's name is left out, since it would make all facts about that subject look alike.
    """
    if not ranker.knows_meaning:
        return lambda _: 0.0
    from pensieve.search import vectors

    rest = text.text
    for word in (
        text._replace(terms=tuple(t for t in text.terms if t.credit(subject) == 1))
        .keywords()
        .split()
    ):
        rest = rest.replace(word, "")
    nearness = vectors.nearness(ranker.view, rest, ranker.types, None)
    return lambda match: nearness.of(*match.place) if nearness else 0.0
