"""Detecting small talk, which is stored and searched but makes no observation."""

import re

from pensieve.text import speakers
from pensieve.text.question import Question

_PLEASANTRY = (
    r"(?i)\b(?:hi|hello|hey|thanks?|bye|cheers|sorry|lol|haha+|good (?:morning|evening|night))\b"
    r"|你好|谢谢|再见|哈哈"
)
_FIRST_PERSON = r"(?i)\b(?:i|my|we|our|me|us)\b|我"
_FEWEST_WORDS, _FEWEST_BESIDE_A_PLEASANTRY = 2, 4


def is_small_talk(sentence: str) -> bool:
    """Whether a sentence of a conversation is not worth an observation.

    One that is worth it is a person's statement of a few words or more, either in the first person
    or with a name or a number.
    """
    text = sentence.removeprefix(speakers.label(sentence))
    if speakers.is_machine(sentence) or text.endswith(("?", "？")):
        return True
    rest = _without_pleasantries(text)
    is_polite = rest.text != text
    if _word_weight(rest) < (_FEWEST_BESIDE_A_PLEASANTRY if is_polite else _FEWEST_WORDS):
        return True
    return not (re.search(_FIRST_PERSON, text) or rest.names)


def is_a_pleasantry(sentence: str) -> bool:
    """Whether the sentence is a greeting or thanks, with almost nothing else."""
    if not re.search(_PLEASANTRY, sentence):
        return False
    rest = _without_pleasantries(sentence)
    return _word_weight(rest) < _FEWEST_WORDS and not rest.names


def _without_pleasantries(text: str) -> Question:
    return Question.parse(re.sub(_PLEASANTRY, "", text))


def _word_weight(text: Question) -> float:
    """Return roughly how many words the text has, not counting stop words and framing words."""
    return sum(term.weight for term in text.terms if not term.is_framing)
