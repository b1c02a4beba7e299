"""Search results that are facts: their statements, their subject, and their score."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, OBSERVATION
from pensieve.facts import weights
from pensieve.facts.subjects import is_about_a_possession
from pensieve.formats import roles
from pensieve.formats.statement import Statement
from pensieve.history import statements
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.question import Question, Term
from pensieve.text.terms import content_terms, is_unspaced, terms

POOL, QUERY_CHARS, _MAX_TERMS_SCORED = 30, 500, 12  # Bounds on the work.


def is_fact_passage(hit: Hit) -> bool:
    """Whether a passage is from a fact, or is text that a person added to an observation."""
    if hit.note.type == OBSERVATION:
        return hit.role != roles.CLAIM
    return hit.note.type in FACT_TYPES


def statements_in_all(ranker: Ranker, hits: Iterable[Hit]) -> list[Statement]:
    return [statement for hit in hits for statement in statements_in(ranker, hit)]


def statements_in(ranker: Ranker, hit: Hit) -> list[Statement]:
    """Return the statements of a passage that cover the question best."""
    covers = {}
    for statement in statements.of_passage(ranker.view, hit.note, hit.passage):
        covers[statement] = ranker.question.coverage(terms(statement.text, hit.note.language))
    least = max(covers.values(), default=0.0) * weights.STATEMENT_COVERAGE_RATIO
    return [statement for statement, cover in covers.items() if cover >= least]


def subject_of(question: Question, pool: Sequence[Hit]) -> frozenset[str]:
    """Return the question's subject: its names, the terms in most top facts, or the best's first."""
    held = {term for hit in pool for term in hit.held}
    if names := held.intersection(form for term in question.names for form in term.forms):
        return frozenset(names)
    least = question.coverage(pool[0].held) * weights.SUBJECT_COVERAGE_RATIO if pool else 0.0
    best = [hit for hit in pool if question.coverage(hit.held) >= least]
    counts = Counter(term for hit in best for term in hit.held)
    common = set()
    for term, count in counts.items():
        if count > len(best) * weights.SUBJECT_MIN_SHARE and count >= weights.SUBJECT_MIN_FACTS:
            common.add(term)
    if not common and len(pool) < weights.SUBJECT_MIN_FACTS * 2:
        # Too few facts show the subject. A script with no capitals to mark a name puts it first.
        common = held & {term.stem for term in question.terms[:1] if is_unspaced(term.stem)}
    if not common and pool:
        # A statement opens with its subject. If that is all that was asked, it is the topic too.
        opening = opening_term(pool[0].text)
        is_a_word = not is_unspaced(opening)  # And not only a pair of characters.
        if is_a_word and (pool[0].held & question.stems) - {opening}:
            common = {opening}
    return frozenset(common)


def score(ranker: Ranker, hit: Hit, subject: frozenset[str]) -> float:
    """Score a fact by its coverage, with bonuses for rare terms and for its subject."""
    text = hit.text
    total = hit.signals.cover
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
    """Return the question with a term for each one-character word before a Chinese stop word.

    Stop words are cut before characters are paired, so 住 in 晓雨住在哪里 is asked for only as 雨住,
    which a fact without the name lacks. If the facts have 住在, that is asked for in its place.
    """
    found = []
    for term in question.terms:
        ends_a_run = is_unspaced(term.stem) and any(term.stand_ins[:1]) and not term.stand_ins[-1]
        following = question.text.partition(term.stem)[2][:1] if ends_a_run else ""
        if following and is_unspaced(following):
            pair = term.stem[-1] + following
            in_facts = view.frequency(pair, FACT_TYPES).notes
            if in_facts > view.frequency(term.stem, EVIDENCE_TYPES).notes:
                term = Term(pair, term.stem[-1], 1.0)
        found.append(term)
    return question._replace(terms=tuple(found))
