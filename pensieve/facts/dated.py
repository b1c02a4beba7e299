"""Finding the facts for a question that names a period."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.bank.scope import exactly
from pensieve.facts import weights
from pensieve.facts.fact_matches import POOL, statements_in_all
from pensieve.facts.subjects import is_about_a_possession
from pensieve.formats.statement import Statement
from pensieve.history import statements
from pensieve.record import Record
from pensieve.search.ranking import confidence
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.weights import RELEVANT_COSINE
from pensieve.search.view import View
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

    def gives_way_to(self, hits: Sequence[Hit]) -> bool:
        """Whether the question has a topic, on which words alone find an entry first."""
        return self.has_topic and bool(hits) and hits[0].is_of_an_entry


def for_question(view: View, question: Question, most: int = 20) -> Dated | None:
    """Return about `most` facts of the period that a question names, or None if it names none."""
    today = date.today()
    named = asked_time.named_in(question.text, today)
    if named is None:
        return None
    rest = _without_the_scope(view, view.question(named.cut_from(question.text)))
    search = _Search(view, rest, question.text[named.start : named.end], most)
    for period in _readings(view, named.period, today):
        dated = search.on_its_subject(period) if rest.terms else search.everything(period)
        if dated.found:
            return dated
    return Dated(named.period.latest(today), rest, [], 0, covers=False)


def _without_the_scope(view: View, rest: Question) -> Question:
    """Drop the words that narrow nothing: vague ones, and a name that is the scope's own tag."""
    in_tags = set(terms(" ".join(view.scope.named_tags())))
    narrowed = rest.keeping(lambda term: not term.is_framing and term.stem not in in_tags)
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


class _Search:
    """Looks for a question's facts in each period that it may mean."""

    def __init__(self, view: View, rest: Question, period_words: str, most: int) -> None:
        self._view, self._rest, self._most = view, rest, most
        self._keywords = rest._replace(text=rest.keywords())
        in_words = view.question(period_words)
        self._with_its_words = Ranker(
            view, in_words, FACT_TYPES, by_meaning=False, dated=False
        ).by_words()

    def everything(self, period: Period) -> Dated:
        """Return all that is dated in the period, or that says it is about it."""
        found, left_out = self._newest(self._view, period)
        for hit in self._mentions(period):
            own = statements.of_passage(self._view, hit.note, hit.passage)
            found += (one for one in own if _names(one.text, hit.note, period))
        total = len(_facts_of(found)) + left_out
        return Dated(period, self._rest, _newest_first(found), total, covers=True)

    def on_its_subject(self, period: Period) -> Dated:
        """Return the period's statements that fit the rest of the question."""
        found, covers = self._matching(period)
        listed = _facts_of(found)
        dated = Dated(period, self._rest, _newest_first(found), len(listed), covers)
        if dated.has_topic or not (tags := self._tags_of_the_subject()):
            return dated
        # Facts under a person's tag often leave the name out. They follow those that have it.
        tagged, left_out = self._newest(self._view.under(exactly(tags)), period)
        others = _newest_first(one for one in tagged if one.source not in listed)
        total = dated.total + len(_facts_of(others)) + left_out
        return dated._replace(found=dated.found + others, total=total, covers=covers and not others)

    def _tags_of_the_subject(self) -> tuple[str, ...] | None:
        """Return the tags of the facts that name the subject, if they all have the same."""
        named = Ranker(self._view, self._keywords, FACT_TYPES, by_meaning=False).by_words()
        tag_sets = {hit.note.tags for hit in named}
        return tag_sets.pop() if len(tag_sets) == 1 else None

    def _newest(self, view: View, period: Period) -> tuple[list[Statement], int]:
        """Return the statements of the period's newest facts, and how many facts it has beyond."""
        view = view.dated(period.days)
        facts = view.newest_facts(self._most)
        found = [statement for fact in facts for statement in statements.notable(view, fact)]
        return found, view.size(FACT_TYPES).notes - len(facts)

    def _mentions(self, period: Period) -> list[Hit]:
        """Return the passages from other days that name a time within the period."""
        outside = [hit for hit in self._with_its_words if not period.holds(hit.note.date)][:POOL]
        return [hit for hit in outside if _names(hit.text, hit.note, period)]

    def _matching(self, period: Period) -> tuple[list[Statement], bool]:
        """Return the period's statements that fit the question, and whether they cover it all."""
        rest = self._rest
        ranker = Ranker(self._view, self._keywords, FACT_TYPES, days=period.days)
        hits = ranker.by_words(notes=_MOST_MATCHES)
        hits += ranker.judge(hit.place for hit in self._mentions(period))
        hits = [hit for hit in hits if confidence.is_relevant(ranker.question, hit)]
        hits = [hit for hit in hits if _is_of_its_subject(rest, hit)]
        topic = rest.keeping(lambda term: term not in rest.names)
        if topic.terms:
            near = [hit for hit in hits if hit.signals.cosine >= RELEVANT_COSINE]
            hits = [hit for hit in hits if topic.coverage(hit.held)] or near
        covers = {}
        for hit in hits:
            covers[hit] = rest.coverage(hit.held.union(terms(" ".join(hit.note.tags or ()))))
        best = max(covers.values(), default=0.0)
        least = best * weights.STATEMENT_COVERAGE_RATIO
        found = statements_in_all(ranker, (hit for hit in covers if covers[hit] >= least))
        is_by_people = not any(speakers.is_machine(statement.text) for statement in found)
        return found, is_by_people and best >= weights.ANSWER_COVERAGE


def _is_of_its_subject(question: Question, hit: Hit) -> bool:
    """Whether a fact has all the question's names, and is about them.

    "Dana's allergy" is a part of what happened to Dana, but not of where Dana lived.
    """
    asks_beyond_a_subject = len(question.terms) > max(1, len(question.names))
    if asks_beyond_a_subject and is_about_a_possession(question, hit.text):
        return False
    return all(name.credit(hit.held) for name in question.names)


def _newest_first(found: Iterable[Statement]) -> list[Statement]:
    return statements.in_order(found)[::-1]


def _facts_of(found: Sequence[Statement]) -> set[str]:
    return {statement.source for statement in found}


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
