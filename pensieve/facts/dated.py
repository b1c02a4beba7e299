"""Finding the facts for a question that names a period."""

from collections.abc import Iterator, Sequence
from datetime import date

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.bank.scope import exactly
from pensieve.facts import statements, weights
from pensieve.facts.fact_matches import POOL, statements_in
from pensieve.facts.statements import Statement
from pensieve.facts.subjects import is_about_a_possession
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import confidence
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.select.weights import RELEVANT_COSINE
from pensieve.text import asked_time, speakers
from pensieve.text.periods import Period
from pensieve.text.question import Question
from pensieve.text.terms import terms

_YEARS_BACK = 10  # How far a month with no year is looked for.
_MOST_MATCHES = 200


class Dated(Record):
    """What the facts have for a question's period."""

    period: Period
    rest: Question  # The question without its period.
    found: list[Statement]  # Those of the period that fit the rest, newest first.
    total: int  # How many facts that is, where `found` has only the newest.
    covers: bool  # They have all the words of the rest.

    @property
    def has_topic(self) -> bool:
        """Whether the rest of the question names more than a subject."""
        return len(self.rest.terms) > len(self.rest.names)


def for_question(view: View, question: Question, most: int = 20) -> Dated | None:
    """Return about `most` facts of the period that a question names, or None if it names none."""
    today = date.today()
    named = asked_time.named_in(question.text, today)
    if named is None:
        return None
    rest = _without_the_scope(view, view.question(named.cut_from(question.text)))
    words = question.text[named.start : named.end]
    for period in _readings(view, named.period, today):
        dated = (_on_a_subject if rest.terms else _all_of)(view, rest, period, words, most)
        if dated.found:
            return dated
    return Dated(named.period.latest(today), rest, [], 0, covers=False)


def entries(view: View, dated: Dated, types: Sequence[str]) -> list[Note]:
    """Return the entries that are dated in the period, newest first, if that is all that is asked."""
    notes = [] if dated.rest.terms else view.dated(dated.period.days).notes(types)
    return sorted(notes, key=lambda note: note.date, reverse=True)


def _without_the_scope(view: View, rest: Question) -> Question:
    """Drop the words that narrow nothing: vague ones, and a name that is the scope's own tag."""
    in_tags = set(terms(" ".join(view.scope.named_tags())))
    kept = (term for term in rest.terms if not term.is_framing and term.stem not in in_tags)
    narrowed = rest._replace(terms=tuple(kept))
    return view.question(narrowed.keywords())._replace(text=rest.text)


def _readings(view: View, period: Period, today: date) -> Iterator[Period]:
    """Yield the periods that may be meant. With no year: the latest, the next, then earlier ones."""
    latest = period.latest(today)
    yield latest
    if not period.has_year:
        year = latest.first.year
        yield period.in_year(year + 1)
        earlier = (period.in_year(year - back) for back in range(1, _YEARS_BACK))
        yield from (one for one in earlier if view.dated(one.days).has_any(FACT_TYPES))


def _all_of(view: View, rest: Question, period: Period, words: str, most: int) -> Dated:
    """Return all that is dated in the period, or that says it is about it."""
    found, left_out = _newest(view.dated(period.days), most)
    found = statements.in_order([*found, *_telling_of(view, period, words)])[::-1]
    return Dated(period, rest, found, len(_facts_of(found)) + left_out, covers=True)


def _on_a_subject(view: View, rest: Question, period: Period, words: str, most: int) -> Dated:
    found, covers = _matching(view, rest, period, words)
    dated = Dated(period, rest, statements.in_order(found)[::-1], len(_facts_of(found)), covers)
    if dated.has_topic:
        return dated
    # Facts under a person's tag often leave the name out. They follow those that have it.
    named = Ranker(
        view, rest._replace(text=rest.keywords()), FACT_TYPES, by_meaning=False
    ).by_words()
    tag_sets = {match.note.tags for match in named}
    if len(tag_sets) != 1 or not (tags := tag_sets.pop()):
        return dated
    tagged, left_out = _newest(view.under(exactly(tags)).dated(period.days), most)
    listed = _facts_of(found)
    others = [statement for statement in tagged if statement.source not in listed]
    total = dated.total + len(_facts_of(others)) + left_out
    return dated._replace(found=dated.found + others, total=total, covers=covers and not others)


def _newest(view: View, most: int) -> tuple[list[Statement], int]:
    """Return the statements of a view's newest facts, newest first, and how many it has beyond."""
    facts = view.newest_facts(most)
    found = [statement for fact in facts for statement in statements.notable(view, fact)]
    return statements.in_order(found)[::-1], view.size(FACT_TYPES).notes - len(facts)


def _facts_of(found: Sequence[Statement]) -> set[str]:
    return {statement.source for statement in found}


def _matching(
    view: View, rest: Question, period: Period, words: str
) -> tuple[list[Statement], bool]:
    """Return the period's statements that fit the question, and whether they cover all of it."""
    ranker = Ranker(view, rest._replace(text=rest.keywords()), FACT_TYPES, days=period.days)
    matches = ranker.by_words(notes=_MOST_MATCHES)
    matches += ranker.judge(match.place for match in _mentions(view, period, words))
    asks_beyond_a_subject = len(rest.terms) > max(1, len(rest.names))

    def cover(match: Hit) -> float:
        return rest.coverage(match.held.union(terms(" ".join(match.note.tags or ()))))

    def fits(match: Hit) -> bool:
        is_named = all(name.credit(match.held) for name in rest.names)
        # "Dana's allergy" is a part of what happened to Dana, but not of where Dana lived.
        is_beside_it = asks_beyond_a_subject and is_about_a_possession(rest, match.passage.text)
        return is_named and not is_beside_it and confidence.is_relevant(ranker.question, match)

    topic = rest._replace(terms=tuple(term for term in rest.terms if term not in rest.names))
    matches = [match for match in dict.fromkeys(matches) if fits(match)]
    if topic.terms:
        near = (m for m in matches if m.signals.cosine >= RELEVANT_COSINE)
        matches = [match for match in matches if topic.coverage(match.held)] or list(near)
    best = max(map(cover, matches), default=0.0)
    chosen = (match for match in matches if cover(match) >= best * weights.STATEMENT_COVERAGE_RATIO)
    found = [statement for match in chosen for statement in statements_in(ranker, match)]
    is_by_people = not any(speakers.is_machine(statement.text) for statement in found)
    return found, is_by_people and best >= weights.ANSWER_COVERAGE


def _telling_of(view: View, period: Period, words: str) -> list[Statement]:
    """Return the statements of facts from other days that say that they are about the period."""
    found = []
    for match in _mentions(view, period, words):
        passage = view.content(match.note).passages[match.position]
        own = statements.of_passage(view, match.note, passage)
        found += [one for one in own if _names(one.text, match.note, period)]
    return found


def _mentions(view: View, period: Period, words: str) -> list[Hit]:
    """Return the passages from other days that name a time within the period, in these words."""
    ranker = Ranker(view, view.question(words), FACT_TYPES, by_meaning=False, dated=False)
    outside = [match for match in ranker.by_words() if not period.holds(match.note.date)][:POOL]
    return [match for match in outside if _names(match.passage.text, match.note, period)]


def _names(text: str, fact: Note, period: Period) -> bool:
    """Whether a fact's text names a time within the period. One with no year is the nearest."""
    said = date.fromisoformat(fact.date) if fact.date else None
    named = asked_time.named_in(text, said)
    if named is None or said is None:
        return False
    own = named.period
    if not own.has_year:
        years = map(own.in_year, range(said.year - 1, said.year + 2))
        own = min(years, key=lambda one: abs(one.first - said))
    return period.first <= own.first and own.last <= period.last
