"""System 1: answer from a route, with no search and one note read. When in doubt it declines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pensieve.bank.note import ENTRY_TYPES, MODEL, Note
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms
from pensieve.wand import routes
from pensieve.wand.table import Route

_KEYWORD_HELD = 0.5  # The question must hold more than this share of a keyword of several words.
# How much of the question the row and its entry must account for. A person who wrote a row vouches for it.
_EXPLAINED = {False: 0.51, True: 0.7}
_FOREIGN = 2.0  # The weight of an unexplained word that is another note's subject.
_TRIED = 4


class Hit(NamedTuple):
    route: Route
    note: Note


def lookup(view: View, question: Question, table: Sequence[Route]) -> Hit | None:
    """The most specific row that this question is really about. It may be a `[slow]` one."""
    for route in candidates(question, table)[:_TRIED]:
        route, state, note = routes.standing(view, route)
        if note and state == routes.LIVE and not note.retired and _is_about(view, question, route, note):
            return Hit(route, note)
    return None


def candidates(question: Question, table: Sequence[Route]) -> list[Route]:
    """Rows with a keyword that the question holds, most specific first. It needs no index."""
    asked = frozenset(terms(question.text))
    scored = []
    for route in table:
        if held := list(_held_keywords(asked, route)):
            covered = question.coverage({term.stem for keyword in held for term in keyword.terms})
            exactness = max(keyword.coverage(asked) for keyword in held)
            scored.append((covered * exactness, not route.slow, not route.learned, route))
    return [route for *_, route in sorted(scored, key=lambda entry: entry[:3], reverse=True)]


def _held_keywords(asked: frozenset[str], route: Route) -> Iterator[Question]:
    for text in route.keywords:
        if asked.isdisjoint(terms(text)):
            continue
        keyword = Question.parse(text)
        # Only a learned keyword is a whole question in brief, of which a rewording may drop a part.
        if keyword.coverage(asked) > (_KEYWORD_HELD if route.learned else 0.99):
            yield keyword


def _is_about(view: View, question: Question, route: Route, note: Note) -> bool:
    row = frozenset(terms(" ".join((*route.keywords, route.one_liner, note.title, note.lead, *(note.tags or ())))))
    if question.coverage(row) > 0.99:
        return True
    if note.type == MODEL or route.slow:
        passages = [terms(passage.text) for passage in view.content(note).passages if note.type == MODEL]
    else:
        passages = view.terms(note).passages
    explained = max([row, *(row | (question.stems & set(passage)) for passage in passages)], key=question.coverage)
    unexplained = (term.stem for term in question.key_terms if not term.credit(explained))
    foreign = {stem: _FOREIGN for stem in unexplained if view.frequency(stem, ENTRY_TYPES, "title")}
    return question.weighted(foreign).coverage(explained) >= _EXPLAINED[route.learned]
