"""System 1: answer from a route, with no search and one note read. When in doubt it declines."""

from collections.abc import Sequence
from typing import NamedTuple

from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, OBSERVATION, Note
from pensieve.routes import store
from pensieve.routes.table import Route
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

_KEYWORD_HELD = 0.5  # The question must hold more than this share of a keyword of several words.
# How much of the question the row and its entry must account for. A person who wrote a row vouches for it.
_EXPLAINED = {False: 0.51, True: 0.7}
_REWORDING = 0.66
_FOREIGN = 2.0  # The weight of an unexplained word that is another note's subject.
_TRIED = 4


class Hit(NamedTuple):
    route: Route
    note: Note


def lookup(view: View, question: Question, table: Sequence[Route]) -> Hit | None:
    """The most specific row that this question is really about. It may be a `[slow]` one."""
    for route, keywords, whole in candidates(question, table)[:_TRIED]:
        route, state, note = store.standing(view, route)
        hit = Hit(route, note) if note and state == store.LIVE and not note.retired else None
        if (
            hit
            and _is_about(view, question, hit, keywords, whole)
            and not _overtaken(view, question, hit.note)
        ):
            return hit
    return None


def candidates(
    question: Question, table: Sequence[Route]
) -> list[tuple[Route, frozenset[str], float]]:
    """Rows with a keyword that the question holds, most specific first.

    With each come the terms of its keywords that matched, and the share of the best one that the question holds.
    """
    asked = frozenset(terms(question.text))
    scored = []
    for route in table:
        keywords = (
            Question.parse(text) for text in route.keywords if not asked.isdisjoint(terms(text))
        )
        # Only a learned keyword is a whole question in brief, of which a rewording may drop a part.
        held = [
            keyword
            for keyword in keywords
            if keyword.coverage(asked) > (_KEYWORD_HELD if route.learned else 0.99)
        ]
        if held:
            stems = frozenset(term.stem for keyword in held for term in keyword.terms)
            whole = max(keyword.coverage(asked) for keyword in held)
            specific = max(question.likeness(keyword) for keyword in held)
            scored.append(
                (
                    (specific, question.coverage(stems), not route.slow, not route.learned),
                    (route, stems, whole),
                )
            )
    return [found for _, found in sorted(scored, key=lambda entry: entry[0], reverse=True)]


def _is_about(
    view: View, question: Question, hit: Hit, keywords: frozenset[str], whole: float
) -> bool:
    route, note = hit
    subject = keywords.union(terms(" ".join((note.title, *(note.tags or ())))))
    # A question that both drops a part of a learned one and brings something of its own is another question.
    familiar = question.coverage(subject)
    if route.learned and max(whole, familiar) < 0.99 and whole * familiar < _REWORDING:
        return False
    row = subject.union(terms(" ".join((*route.keywords, route.one_liner, note.lead))))
    if question.coverage(row) > 0.99:
        return True
    passages = [] if route.slow else view.terms(note).passages
    explained = max(
        [row, *(row | (question.stems & set(passage)) for passage in passages)],
        key=question.coverage,
    )
    unexplained = (term.stem for term in question.key_terms if not term.credit(explained))
    foreign = {stem: _FOREIGN for stem in unexplained if view.frequency(stem, ENTRY_TYPES, "title")}
    return question.weighted(foreign).coverage(explained) >= _EXPLAINED[route.learned]


def _overtaken(view: View, question: Question, note: Note) -> bool:
    """An entry is corrected by editing it, but a fact by retaining another: a later one casts doubt on it."""
    if note.type not in (*FACT_TYPES, OBSERVATION):
        return False
    meta, folded = view.content(note).meta, view.sources(note)
    moment = (note.date, str(meta.get("updated") or meta.get("created")))
    for fact in view.matching(
        sorted(question.stems), FACT_TYPES, 12, days=(note.date, "9999-12-31")
    ):
        later = (
            fact.id not in folded
            and (fact.date, str(view.content(fact).meta.get("created"))) > moment
        )
        if later and fact.tags == note.tags and question.coverage(terms(fact.lead)) >= 0.4:
            return True
    return False
