"""Comparing and merging the hits of several banks."""

from collections.abc import Iterable, Sequence

from pensieve.deps.notes import with_doubts
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms


def coverage(question: Question, hits: Iterable[Hit]) -> float:
    """Return the share of a question's words that some hits hold, with their headings.

    Unlike a score, it does not depend on a bank's other notes, so it compares between banks.
    """
    return _share(question, " ".join(f"{hit.heading or ''} {hit.text}" for hit in hits))


def merged(query: str, recalled: Sequence[list[list[Hit]]]) -> list[list[Hit]]:
    """Merge what `recall` found in each bank, keeping each bank's order. The nearer wins a tie."""
    if len(recalled) == 1:
        return recalled[0]
    from heapq import merge

    def share(hits: list[Hit]) -> float:
        words = [hits[0].note.title, *(f"{hit.passage.heading} {hit.text}" for hit in hits)]
        return _share(hits[0].view.question(query), " ".join(words))

    return list(merge(*recalled, key=share, reverse=True))


def with_rules(views: Sequence[View], own: Iterable[Hit], paths: Sequence[str]) -> list[Hit]:
    """Return the project's `own` hits on some of its files, and then the layers' rules for them."""
    return [*own, *rules(views[1:], paths)]


def rules(layers: Sequence[View], paths: Sequence[str]) -> list[Hit]:
    """Return the layers' maxims for the project's files. Their other notes cite their own code."""
    if not (layers and paths):
        return []
    from pensieve.answer import concerns

    found = (hit for layer in layers for path in paths for hit in concerns.maxims_for(layer, path))
    return list(map(with_doubts, dict.fromkeys(found)))


def _share(question: Question, text: str) -> float:
    return question.coverage(frozenset(terms(text, question.language)))
