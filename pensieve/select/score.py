"""What speaks for a passage as the answer to a query. Every function here is pure."""

import math
from collections.abc import Sequence
from itertools import pairwise
from operator import mul
from typing import TypeVar

from pensieve.formats import roles
from pensieve.record import values_of
from pensieve.search.note_terms import NoteTerms, PassageTerms
from pensieve.select import weights
from pensieve.select.query import Query, Sought
from pensieve.select.weights import ConfidenceFeatures, Signals

_Vector = TypeVar("_Vector", Signals, ConfidenceFeatures)


def weighed(found: _Vector, worth: _Vector) -> float:
    return math.fsum(map(mul, values_of(found), values_of(worth)))


def total(signals: Signals, worth: Signals) -> float:
    return round(weighed(signals, worth), 6)


def of_note(query: Query, note: NoteTerms) -> float:
    """BM25 of the whole note, as a share of what the query could score."""
    norm = 1 - weights.NOTE_B + weights.NOTE_B * note.length / query.size.note_length
    found = 0.0
    for sought in query.sought:
        count = _count(sought, note.stored) / norm + weights.NOTE_TITLE_BOOST * _count(
            sought, note.title
        )
        found += sought.in_notes * count / (count + weights.NOTE_K1)
    return found / (sum(sought.in_notes for sought in query.sought) or 1.0)


def held_by(query: Query, *fields: str) -> frozenset[str]:
    text = "".join(fields)
    return frozenset(form for form in query.known if f" {form} " in text)


def signals(
    query: Query, title: str, passage: PassageTerms, held: frozenset[str], note_score: float
) -> Signals:
    """`held` are the query's terms in the passage, its headings and its note's title."""
    context = title + passage.above + passage.heading
    most = sum(sought.in_passages for sought in query.sought) or 1.0
    norm = 1 - weights.B + weights.B * passage.body.count(" ") / query.size.passage_length
    own_name = passage.heading if passage.heading.strip() else title
    words = heading = 0.0
    for sought in query.sought:
        count = _count(sought, passage.body) / norm
        count += weights.HEADING_BOOST * min(1.0, _count(sought, context))
        words += sought.in_passages * count / (count + weights.K1)
        heading += sought.in_passages * min(1.0, _count(sought, own_name))
    name = [term for term in own_name.split() if len(term) > 1 or term.isascii()]
    asked_for = sum(term in query.key_forms for term in name) / len(name) if name else 0.0
    is_lone = query.words > 1 and query.words_held(held) < 2
    return Signals(
        passage_bm25=words / most,
        cover=query.cover(held),
        note_bm25=note_score,
        heading=heading / most,
        named=asked_for * math.sqrt(heading / most),
        phrases=_phrases(query.sought, passage) / most,
        opens_section=float(passage.opens),
        is_conclusion=float(passage.role in roles.CONCLUSIONS),
        has_code=float(passage.has_code),
        links=passage.links,
        sidelined=float(_is_sidelined(query, passage)),
        lone_word=float(is_lone and not query.words_held(held_by(query, context))),
    )


def _count(sought: Sought, field: str) -> int:
    return sum(map(field.count, sought.forms))


def _is_sidelined(query: Query, passage: PassageTerms) -> bool:
    """A changelog's entry is an answer only to a question about that version."""
    if passage.role == roles.HISTORY:
        headings = (passage.above + passage.heading).split()
        return not any(term[0].isdigit() and term in query.known for term in headings)
    return passage.role in (roles.ASIDE, roles.REJECTED, roles.CONTEXT)


def _phrases(sought: Sequence[Sought], passage: PassageTerms) -> float:
    """The weight of the question's neighbouring words that stand near each other here too."""
    order = {form.strip(): at for at, term in enumerate(sought) for form in term.forms}
    text = (passage.heading + passage.body).split()
    found = [(at, order[term]) for at, term in enumerate(text) if term in order]
    pairs = set()
    for (at, first), (then, second) in pairwise(found):
        if then - at <= weights.PHRASE_WINDOW and 0 < abs(first - second) <= 2:
            pairs.add((min(first, second), max(first, second)))
    return math.fsum(min(sought[a].in_passages, sought[b].in_passages) for a, b in pairs)
