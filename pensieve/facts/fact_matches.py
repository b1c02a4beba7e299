"""Search results that are facts: their statements, their subject, and their score."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, OBSERVATION
from pensieve.facts import statements, weights
from pensieve.facts.statements import Statement
from pensieve.facts.subjects import is_about_a_possession
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select.ranker import Match, Ranker
from pensieve.text.question import Question, Term
from pensieve.text.terms import content_terms, is_unspaced, terms

TYPES = (*FACT_TYPES, OBSERVATION)
POOL, QUERY_CHARS, _MAX_TERMS_SCORED = 30, 500, 12  # Bounds on the work.


def is_fact_passage(ranker: Ranker, match: Match) -> bool:
    """Whether a passage is from a fact, or is text that a person added to an observation."""
    if match.note.type == OBSERVATION:
        return match.role != roles.CLAIM
    return match.note.type in FACT_TYPES


def statements_in_all(ranker: Ranker, matches: Iterable[Match]) -> list[Statement]:
    return [statement for match in matches for statement in statements_in(ranker, match)]


def statements_in(ranker: Ranker, match: Match) -> list[Statement]:
    """Return the statements of a passage that cover the question best."""
    covers = {}
    for statement in statements.of_passage(ranker.view, match.note, ranker.passage(match)):
        covers[statement] = ranker.question.coverage(terms(statement.text, match.note.language))
    least = max(covers.values(), default=0.0) * weights.STATEMENT_COVERAGE_RATIO
    return [statement for statement, cover in covers.items() if cover >= least]


def subject_of(question: Question, pool: Sequence[Match]) -> frozenset[str]:
    """Return the terms of the question's subject: its names, or the terms in most top facts."""
    held = {term for match in pool for term in match.held}
    if names := held.intersection(form for term in question.names for form in term.forms):
        return frozenset(names)
    least = question.coverage(pool[0].held) * weights.SUBJECT_COVERAGE_RATIO if pool else 0.0
    best = [match for match in pool if question.coverage(match.held) >= least]
    counts = Counter(term for match in best for term in match.held)
    common = set()
    for term, count in counts.items():
        if count > len(best) * weights.SUBJECT_MIN_SHARE and count >= weights.SUBJECT_MIN_FACTS:
            common.add(term)
    first = question.terms[0].stem if question.terms else ""
    if not common and is_unspaced(first) and len(question.key_terms) > 1:
        common = held & {first}  # No capital marks a name here, but the subject comes first.
    return frozenset(common)


def score(ranker: Ranker, match: Match, subject: frozenset[str]) -> float:
    """Score a fact by its coverage, with bonuses for rare terms and for its subject."""
    text = ranker.passage(match).text
    total = match.signals.cover
    if rest := [term for term in content_terms(text) if term not in subject][:_MAX_TERMS_SCORED]:
        total += weights.IDF_WEIGHT * sum(map(ranker.query.rough_idf, rest)) / len(rest)
    if opening_term(text) in subject:
        total += weights.SUBJECT_FIRST_WEIGHT
    if is_about_a_possession(ranker.question, text):
        total += weights.POSSESSION_WEIGHT
    return total


def opening_term(text: str) -> str:
    return next(content_terms(text), "")


def with_lone_characters(view: View, question: Question) -> Question:
    """Return the question with each one-character word that ends a Chinese phrase as a term.

    The index pairs characters, so 住 in 晓雨住在哪里 is asked for as 雨住. A fact that has no name
    before it, or has 她, would be missed. The facts themselves show where that is so.
    """
    found = []
    for term in question.terms:
        before, after = term.stand_ins if is_unspaced(term.stem) and term.stand_ins else ("", "")
        if before and not after and view.frequency(last := term.stem[-1], FACT_TYPES).notes:
            is_a_word = view.frequency(term.stem, EVIDENCE_TYPES).notes > 0
            is_third = not any(t.stem == before and any(t.stand_ins[:1]) for t in question.terms)
            if not is_a_word and (is_third or view.frequency(before, FACT_TYPES).notes):
                term = Term(last, last, 1.0)
        found.append(term)
    return question._replace(terms=tuple(found))
