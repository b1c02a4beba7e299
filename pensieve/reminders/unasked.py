"""Whether a passage is worth giving to an agent who did not ask the bank.

A prompt is more often an order than a question. Large docs hold the words of almost any short
order somewhere, so an order must name the passage's subject, or share several words with it.
"""

import re

from pensieve.reminders import weights
from pensieve.select import confidence
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text.question import Question

_QUESTION_WORD = r"(?i)\b(?:how|why|what|when|where|which|who)\b|为什么|怎么|如何|什么|哪"


def is_worth_showing(ranker: Ranker, leading: list[Hit]) -> bool:
    """Whether the best of these hits should be offered. Usually it should not."""
    if not confidence.has_a_relevant(ranker.question, leading):
        return False
    best, question = leading[0], ranker.question
    subjects = (best.note.title, best.passage.heading)
    named = max(_title_words_in(question, subject) for subject in subjects)
    if confidence.outcome(ranker, leading) != confidence.ANSWERED:
        is_about_one_thing = ranker.conclusion(best.note) or best.note.type != "knowledge"
        is_named = named >= weights.TITLE_MIN_WORDS and not best.signals.is_aside
        return is_named and bool(is_about_one_thing or confidence.states_its_point(ranker, best))
    least = (
        weights.QUESTION_MIN_WORDS
        if re.search(_QUESTION_WORD, question.text)
        else weights.ORDER_MIN_WORDS
    )
    return named >= weights.TITLE_MIN_WORDS_IF_ANSWERED or best.words >= least


def _title_words_in(question: Question, subject: str) -> int:
    """Return how many words of a title the prompt holds, or 0 if that is not most of the title."""
    title = Question.parse(subject)
    if title.coverage(question.stems) < weights.TITLE_MIN_COVERAGE:
        return 0
    return title.words_held(question.stems)
