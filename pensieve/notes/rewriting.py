"""Whether an edit rewrote what a note says of some code, and so vouches for the present code.

In doubt it did not, since that only costs a `confirm`.
"""

import re
from difflib import get_close_matches

from pensieve.bank.note import Content
from pensieve.code.citing import Citing

_TYPO_LIKENESS = 0.66  # "teh" and "the" are this much alike.


def is_rewritten(citation: str, before: Content, after: Content) -> bool:
    """Whether every statement that cites the code lost a word, and no old number is left behind.

    Adding words or mending their spelling is no rewriting.
    """
    citing = Citing(after)
    old = [_words(statement.text) for statement in Citing(before).statements(citation)]
    new = {word for statement in citing.statements(citation) for word in _words(statement.text)}
    added = new.difference(*old)
    lost = [{word for word in words - new if not _is_respelt(word, added)} for words in old]
    rest = [str(after.meta.get("title", "")), *(one.text for one in citing.at_stake(citation))]
    numbers = {word for words in lost for word in words if word[0].isdigit()}
    return all(lost) and numbers.isdisjoint(_words(" ".join(rest)))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)*|[a-z]+|[^\W_]", text.lower()))


def _is_respelt(word: str, added: set[str]) -> bool:
    return word.isalpha() and bool(get_close_matches(word, added, 1, _TYPO_LIKENESS))
