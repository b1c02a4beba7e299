"""Whether a note bears on a question, and whether it answers it. A rank alone cannot say: something is always first."""

from typing import NamedTuple

from pensieve.search.ranking import Match
from pensieve.text.question import Question

_PASSAGES = 3  # An answer may be spread over this many.


class Bearing(NamedTuple):
    focus: float  # The share of the question that one passage covers, with the title.
    spread: float  # The share that the node and the best few passages cover.
    words: int  # The question's words in that one passage and the title.
    scattered: int  # Those anywhere in the note.
    titled: bool  # One of them is in the title.
    held: frozenset[str]
    similar: float  # With embeddings on: how near in meaning its nearest passage is.

    @property
    def relevant(self) -> bool:
        """One shared word is not enough, unless it is most of the question or the note's very subject."""
        if self.similar >= 0.5:
            return True
        if self.words > 1 or (self.scattered > 1 and self.spread >= 0.5):
            return self.focus >= 0.3 or self.spread >= 0.5
        return self.words == 1 and self.focus >= (0.42 if self.titled else 0.6)

    @property
    def answers(self) -> bool:
        return self.relevant and self.focus >= 0.5 and self.spread >= 0.74


def bearing(question: Question, match: Match) -> Bearing:
    distinct = sorted(set(match.passages) - {frozenset()}, key=sorted)
    best = max(
        [match.node, *(match.title | passage for passage in distinct)], key=question.coverage
    )
    held = match.node | best
    for _ in range(_PASSAGES - 1):
        held = max([held, *(held | passage for passage in distinct)], key=question.coverage)
    titled = question.words_held(match.title) > 0
    return Bearing(
        focus=question.coverage(best),
        spread=question.coverage(held),
        words=question.words_held(best),
        scattered=question.words_held(match.held),
        titled=titled,
        held=held,
        similar=max(match.similar, default=0.0),
    )
