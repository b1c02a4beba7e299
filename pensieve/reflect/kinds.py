"""Listing the pitfalls, decisions or maxims that a query asks for, which need not hold that word."""

import re

from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.formats import roles
from pensieve.reflect import weights
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text.question import Question
from pensieve.text.terms import terms

_PITFALLS = frozenset(terms("pitfall trap gotcha caveat")) | {"陷阱", "踩坑"}
_DECISIONS = frozenset(terms("decision")) | {"决策", "决定"}
_MAXIMS = frozenset(terms("maxim rule convention principle")) | {"规则", "约定", "规范", "原则"}
_KINDS = _PITFALLS | _DECISIONS | _MAXIMS
# Chinese has no spaces, so these must be cut out before the rest is taken for the subject.
_ASKING_FOR_A_KIND = "必须|遵守|遵循|已知|常见|做过|做出"


def listed(ranker: Ranker) -> list[Hit]:
    """Return the passages of the kinds that the query names, from notes with its other words.

    A query that names nothing but a period gets the entries of that period.
    """
    view = ranker.view
    asked = Question.parse(re.sub(_ASKING_FOR_A_KIND, " ", ranker.question.text))
    stems = {term.stem for term in asked.terms}
    topic = [term for term in asked.terms if not term.is_framing]
    types = set(ENTRY_TYPES).intersection(ranker.types)
    places = view.places_with_role(roles.PITFALL, types) if stems & _PITFALLS else []
    notes = view.notes(types) if view.days and not topic else []
    if stems & _DECISIONS:
        notes += view.notes(types & {"decision"})
        places += view.places_with_role(roles.DECISION, types - {"decision"})
    if stems & _MAXIMS:
        notes += view.notes(types & {"maxim"})
    places += (_main_place(ranker, note) for note in notes if view.content(note).passages)

    others = [term for term in topic if _KINDS.isdisjoint((term.stem, *term.stand_ins))]
    rest = Question(asked.text, tuple(others))
    found = [
        match
        for match in ranker.judge(places)
        if not others or rest.coverage(ranker.held_in(match.note)) >= weights.KIND_MIN_COVERAGE
    ]
    return found if others else sorted(found, key=lambda match: match.note.date, reverse=True)


def _main_place(ranker: Ranker, note: Note) -> tuple[int, int]:
    """Return the place of a note's conclusion, or else of its first passage."""
    conclusion = ranker.conclusion(note)
    return conclusion.place if conclusion else (note.row, 0)
