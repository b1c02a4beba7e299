"""Merging what `recall` and `why` find in each bank."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from pensieve.search.view import View
from pensieve.text.terms import terms

if TYPE_CHECKING:
    from pensieve.ask.recall import RecalledNote
    from pensieve.upkeep.why import Why


def coverage(view: View, question: str, text: str) -> float:
    """Return the share of a question's words that a text holds.

    Unlike a score, it does not depend on a bank's other notes, so it compares between banks.
    """
    asked = view.question(question)
    return asked.coverage(frozenset(terms(text, asked.language)))


def hits(
    views: Sequence[View], query: str, recall: Callable[[View], list["RecalledNote"]]
) -> list["RecalledNote"]:
    """Return every bank's hits, each bank's in their own order. The nearer bank wins a tie."""
    if len(views) == 1:
        return recall(views[0])
    from heapq import merge

    def weighed(view: View) -> Iterable[tuple[float, "RecalledNote"]]:
        bank = view.bank
        for hit in recall(view):
            words = " ".join([hit.title, *(one.heading for one in hit.passages), hit.text])
            if bank.name:
                path = bank.given_path(bank.project_path(hit.path))
                replaced_by = list(map(bank.shown_id, hit.replaced_by))
                hit = hit._replace(id=bank.shown_id(hit.id), path=path, layer=bank.name)
                hit = hit._replace(replaced_by=replaced_by)
            yield coverage(view, query, words), hit

    return [hit for _, hit in merge(*map(weighed, views), key=lambda one: -one[0])]


def why(views: Sequence[View], asked: Sequence[str]) -> "Why":
    """Return the project's account of some code, with the layers' rules for its paths."""
    from pensieve.upkeep import why

    found = why.why(views[0], asked)
    for layer in views[1:]:
        paths = (place.partition("::")[0] for place in found.paths)
        for rule in why.rules_for(layer, paths):
            found.decisions.append(
                rule._replace(id=layer.bank.shown_id(rule.id), layer=layer.bank.name)
            )
    return found
