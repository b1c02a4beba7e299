"""Which sentences of a conversation state nothing worth keeping. They are still stored and found."""

import re

from pensieve.text.question import Question

SPEAKER = r"[^:\n]{1,60}:\s"
_MACHINES = r"(?i)(?:.*\()?(?:assistant|ai|model|system|developer|tool|function)\)?:"
_PLEASANTRY = (
    r"(?i)\b(?:hi|hello|hey|thanks?|bye|cheers|sorry|lol|haha+|good (?:morning|evening|night))\b"
    r"|你好|谢谢|再见|哈哈"
)
_FIRST_PERSON = r"(?i)\b(?:i|my|we|our|me|us)\b|我"
_FEWEST_WORDS, _FEWEST_BESIDE_A_PLEASANTRY = 2, 4


def is_small_talk(sentence: str) -> bool:
    """What counts is a person's statement about themselves, or one with a name or a number."""
    text = re.sub(f"^{SPEAKER}", "", sentence)
    if re.match(_MACHINES, sentence) or text.endswith(("?", "？")):
        return True
    said = Question.parse(re.sub(_PLEASANTRY, "", text))
    words = sum(term.weight for term in said.terms if not term.frames)
    is_polite = re.search(_PLEASANTRY, text) is not None
    if words < (_FEWEST_BESIDE_A_PLEASANTRY if is_polite else _FEWEST_WORDS):
        return True
    return not (re.search(_FIRST_PERSON, text) or said.names)
