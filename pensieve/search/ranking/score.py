"""The ranking features of a passage, and its score. Every function here is pure."""

import math
from itertools import pairwise
from operator import mul
from typing import TypeVar

from pensieve.formats import roles
from pensieve.record import values_of
from pensieve.search.note_terms import NoteTerms, PassageTerms
from pensieve.search.ranking import weights
from pensieve.search.ranking.query import Query, SearchTerm
from pensieve.search.ranking.weights import ConfidenceFeatures, Signals

_Vector = TypeVar("_Vector", Signals, ConfidenceFeatures)


def dot(features: _Vector, coefficients: _Vector) -> float:
    """Return the sum of each feature times its coefficient."""
    return math.fsum(map(mul, values_of(features), values_of(coefficients)))


def total(signals: Signals, coefficients: Signals) -> float:
    """Return a passage's score, rounded so that floating-point noise cannot break a tie."""
    return round(dot(signals, coefficients), 6)


def note_bm25(query: Query, note: NoteTerms) -> float:
    """Return BM25 of the whole note, as a share of the most that the query could score."""
    length_norm = 1 - weights.NOTE_B + weights.NOTE_B * note.length / query.size.note_length
    found = 0.0
    for term in query.search_terms:
        count = _count(term, note.stored) / length_norm
        count += weights.NOTE_TITLE_BOOST * _count(term, note.title)
        found += term.note_weight * count / (count + weights.NOTE_K1)
    return found / query.most_for_a_note


def terms_in(query: Query, *fields: str) -> frozenset[str]:
    """Return the query's terms that occur in any of `fields`, which are terms between spaces."""
    text = "".join(fields)
    return frozenset(form for form in query.known if f" {form} " in text)


def signals(
    query: Query, title: str, passage: PassageTerms, held: frozenset[str], note_score: float
) -> Signals:
    """Return a passage's features. `held` are the query's terms in it, its headings and its title."""
    context = title + passage.above + passage.heading
    max_score = query.most_for_a_passage
    length_norm = 1 - weights.B + weights.B * passage.body.count(" ") / query.size.passage_length
    own_heading = passage.heading if passage.heading.strip() else title
    bm25 = heading = 0.0
    for term in query.search_terms:
        count = _count(term, passage.body) / length_norm
        count += weights.HEADING_BOOST * min(1.0, _count(term, context))
        bm25 += term.passage_weight * count / (count + weights.K1)
        heading += term.passage_weight * min(1.0, _count(term, own_heading))
    heading_terms = [term for term in own_heading.split() if len(term) > 1 or term.isascii()]
    asked_share = sum(term in query.key_forms for term in heading_terms) / (len(heading_terms) or 1)
    is_lone = query.known_words > 1 and query.words_held(held) < 2
    return Signals(
        passage_bm25=bm25 / max_score,
        cover=query.cover(held),
        note_bm25=note_score,
        heading=heading / max_score,
        named=asked_share * math.sqrt(heading / max_score),
        phrases=_phrase_weight(query, passage) / max_score,
        opens_section=float(passage.opens),
        is_conclusion=float(passage.role in roles.CONCLUSIONS),
        has_code=float(passage.has_code),
        links=passage.links,
        is_aside=float(_is_sidelined(query, passage)),
        lone_word=float(is_lone and not query.words_held(terms_in(query, context))),
    )


def _count(term: SearchTerm, field: str) -> float:
    count = 0.0
    for form, credit in term.forms:
        count += credit * field.count(form)
    return count


def _is_sidelined(query: Query, passage: PassageTerms) -> bool:
    """Whether it is background, a rejected option, or a changelog's entry for another version."""
    if passage.role == roles.HISTORY:
        headings = (passage.above + passage.heading).split()
        return not any(term[0].isdigit() and term in query.known for term in headings)
    return passage.role in (roles.ASIDE, roles.REJECTED, roles.CONTEXT)


def _phrase_weight(query: Query, passage: PassageTerms) -> float:
    """Return the summed weight of the term pairs that are close in both the question and the passage."""
    terms, order = query.search_terms, query.order
    text = (passage.heading + passage.body).split()
    found = [(at, order[form]) for at, form in enumerate(text) if form in order]
    pairs = set()
    for (at, first), (next_at, second) in pairwise(found):
        if next_at - at <= weights.PHRASE_WINDOW and 0 < abs(first - second) <= 2:
            pairs.add((min(first, second), max(first, second)))
    return math.fsum(min(terms[a].passage_weight, terms[b].passage_weight) for a, b in pairs)
