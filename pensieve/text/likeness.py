"""Finding the text that another was reworded into."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

# A word, or else one character, which suits the scripts that have no spaces.
PIECE = re.compile(r"(?s)[^\W\u0e00-\u0eff\u2e80-\u9fff]+|.")
_ALIKE = 0.5  # The share of words from which a line counts as reworded, and not as replaced.


def closest(text: str, others: Sequence[str]) -> str:
    """Return the most similar of `others`, or "" if none shares half its words with `text`."""
    wanted = words(text)
    likeness: dict[str, tuple[float, float]] = {}
    for other in others:
        matcher = SequenceMatcher(None, wanted, words(other))
        if matcher.quick_ratio() >= _ALIKE and (in_words := matcher.ratio()) >= _ALIKE:
            in_letters = SequenceMatcher(None, list(text), list(other)).quick_ratio()
            likeness[other] = (in_words, in_letters)
    return max(likeness, key=lambda other: likeness[other], default="")


def words(text: str) -> list[str]:
    return [piece for piece in PIECE.findall(text.lower()) if piece.isalnum()]
