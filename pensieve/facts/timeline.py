"""Selecting the facts on a question's subject and topic, newest first.

A fact that replaces another often shares no word with the question. So the best fact is found
first, and then the facts that are nearest both to it and to the question.
"""

import re
from collections.abc import Callable, Sequence

from pensieve.bank.note import FACTS_AND_OBSERVATIONS
from pensieve.facts import weights
from pensieve.facts.fact_matches import (
    POOL,
    QUERY_CHARS,
    is_fact_passage,
    opening_term,
    score,
    statements_in_all,
    subject_of,
)
from pensieve.facts.subjects import is_about_a_possession, swapped_subject
from pensieve.history import histories, statements
from pensieve.history.histories import FactHistory
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.weights import FACTS_SHOWN, RELEVANT_COVERAGE
from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, terms

_HABIT_GIVEN_UP = r"(?<!\bis )(?<!\bare )\bused to\b"


class Timeline(Record):
    sure: list[FactHistory]  # Those on the topic, newest first.
    unsure: list[FactHistory]  # Those that share only their subject with the question.
    answers: bool  # The first one answers the whole question, about the right subject.

    @property
    def histories(self) -> list[FactHistory]:
        return [*self.sure, *self.unsure]


def build(ranker: Ranker, hits: Sequence[Hit], most: int) -> Timeline | None:
    """Return a question's timeline, of at most `most` facts, or None if `hits` has no fact.

    `hits` are best first.
    """
    pool = [hit for hit in hits if is_fact_passage(hit)][:POOL]
    pool = [hit for hit in pool if _holds_a_name(ranker.question, hit)] or pool
    if not pool or not most:
        return None
    topic = _Topic(ranker, pool)
    topical, possible = topic.select()
    chosen = [*topical, *possible][:most]
    found = histories.of_statements(ranker.view, statements_in_all(ranker, chosen))
    on_topic = statements_in_all(ranker, topical)
    sure = [history for history in found if any(map(history.claim_of, on_topic))]
    unsure = [history for history in found if history not in sure]
    return Timeline(sure, unsure, bool(sure) and _answers(ranker, sure[0]))


def knows_the_subject(ranker: Ranker, hit: Hit) -> bool:
    """Whether a fact is about someone or something that the question names."""
    question = ranker.question
    if not is_fact_passage(hit):
        return False
    if not question.names and question.text.isascii():  # Other scripts may not mark their names.
        return False
    return _holds_a_name(question, hit) or hit.signals.cover >= RELEVANT_COVERAGE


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
        as_a_question = ranker.view.question(self._best.text[:QUERY_CHARS])
        self._by_best_fact = Ranker(
            ranker.view, as_a_question, FACTS_AND_OBSERVATIONS, by_meaning=False, skip=ranker.skip
        )
        self._fact_topic = _without(self._by_best_fact.question, self._subject)
        self._cosine_to_best = _cosines(ranker, as_a_question, self._subject)

    def select(self) -> tuple[list[Hit], list[Hit]]:
        """Return two lists: the facts on the topic, best first, and the facts that may be on it."""
        candidates = sorted(self._candidates(), key=self._score, reverse=True)
        others = list(filter(self._is_on_subject, candidates))
        near = [*filter(self._shares_words, candidates), *filter(self._is_near_in_meaning, others)]
        topical = list(dict.fromkeys([self._best, *near]))[:FACTS_SHOWN]
        others = [hit for hit in others if hit not in topical]
        if not self._best_has_the_topic():
            is_near = self._cosine_to_question(self._best) >= weights.TOPIC_COSINE
            shown = [*topical, *others][:FACTS_SHOWN]
            return (topical, shown[len(topical) :]) if is_near else ([], shown)
        are_events = all(hit.note.type == "experience" for hit in topical)
        if len(topical) == FACTS_SHOWN or are_events:
            return topical, []
        return topical, [hit for hit in others if self._reports_a_later_change(hit)][:1]

    def _candidates(self) -> list[Hit]:
        """Return other facts, from the pool or like the best fact, that share its tags or subject."""
        near = [hit for hit in self._by_best_fact.by_words() if is_fact_passage(hit)]
        found = []
        for hit in self._ranker.judge(one.place for one in (*self._pool, *near[:POOL])):
            is_same_scope = hit.note.tags == self._best.note.tags or self._subject <= hit.held
            if hit != self._best and is_same_scope and not self._is_of_another_thing(hit):
                found.append(hit)
        return found

    def _is_of_another_thing(self, hit: Hit) -> bool:
        """Whether a fact is about a different subject: another ticket, or someone's sister."""
        question, best = self._ranker.question, self._best.text
        is_a_possession = is_about_a_possession(question, hit.text)
        if is_a_possession and not is_about_a_possession(question, best):
            return self._question_topic.coverage(hit.held) >= weights.ANSWER_COVERAGE
        # For "Does Kim own billing?", the fact that Lee does is relevant.
        asks_whether = question.stems.issuperset(content_terms(best))
        if asks_whether and not any(term.word.isdigit() for term in question.names):
            return False
        swapped = content_terms(swapped_subject(best, hit.text))
        return any(term in question.stems and term not in hit.held for term in swapped)

    def _best_has_the_topic(self) -> bool:
        """Whether the best fact shares more words with the question than its subject."""
        topic = self._question_topic
        return not topic.terms or topic.coverage(self._best.held - self._subject) > 0

    def _is_on_subject(self, hit: Hit) -> bool:
        return len(self._subject & hit.held) >= len(self._subject) * weights.SUBJECT_MIN_TERMS

    def _shares_words(self, hit: Hit) -> bool:
        """Whether a fact has enough words of the question, or of the best fact, to be on its topic."""
        shared = self._overlap_with_best(hit)
        if not self._is_on_subject(hit):
            opens_alike = opening_term(hit.text) in self._by_best_fact.question.stems
            return opens_alike and shared >= weights.TOPIC_OVERLAP_NO_SUBJECT
        cover = self._question_topic.coverage(hit.held)
        least = self._question_topic.coverage(self._best.held) * weights.TOPIC_COVERAGE_RATIO
        return (cover > 0 and cover >= least) or shared >= weights.TOPIC_OVERLAP

    def _is_near_in_meaning(self, hit: Hit) -> bool:
        cosine = (self._cosine_to_question(hit) + self._cosine_to_best(hit)) / 2
        return cosine >= weights.SAME_TOPIC_COSINE

    def _score_for_question(self, hit: Hit) -> float:
        by_words = score(self._ranker, hit, self._subject)
        return by_words + weights.COSINE_WEIGHT * self._cosine_to_question(hit)

    def _reports_a_later_change(self, hit: Hit) -> bool:
        view = self._ranker.view
        is_later = statements.when(view, hit.note) > statements.when(view, self._best.note)
        return is_later and changes.wording(hit.text).reports_change

    def _score(self, hit: Hit) -> float:
        total = self._score_for_question(hit)
        total += weights.OVERLAP_WEIGHT * self._overlap_with_best(hit)
        total += weights.COSINE_TO_BEST_WEIGHT * self._cosine_to_best(hit)
        if self._reports_a_later_change(hit):
            total += weights.CHANGE_WEIGHT
        return total

    def _overlap_with_best(self, hit: Hit) -> float:
        """Return the share of the best fact's topic that another has."""
        (against_best,) = self._by_best_fact.judge([hit.place])
        return self._fact_topic.coverage(against_best.held)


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


def _holds_a_name(question: Question, hit: Hit) -> bool:
    return any(term.credit(hit.held) for term in question.names)


def _without(question: Question, subject: frozenset[str]) -> Question:
    """Remove the subject's terms from the question, and framing words unless only they remain."""
    rest = question.keeping(lambda term: not term.credit(subject))
    return rest._replace(terms=rest.key_terms)


def _cosines(ranker: Ranker, text: Question, subject: frozenset[str]) -> Callable[[Hit], float]:
    """Return a function for a fact's cosine to `text`, which is 0 without embeddings.

    The subject's name is left out, since it would make all facts about that subject look alike.
    """
    if not ranker.knows_meaning:
        return lambda _: 0.0
    from pensieve.search import vectors

    rest = text.text
    naming_it = text.keeping(lambda term: term.credit(subject) == 1)
    for word in naming_it.keywords().split():
        rest = rest.replace(word, "")
    nearness = vectors.nearness(ranker.view, rest, ranker.types, None)
    return lambda hit: nearness.of(*hit.place) if nearness else 0.0
