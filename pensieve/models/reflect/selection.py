"""Choosing the passages that best match a query, for a draft or for a reader."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from itertools import chain, zip_longest

from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.facts import corrections, relevance
from pensieve.formats import roles
from pensieve.models.reflect import weights
from pensieve.record import Record
from pensieve.search.ranking import choose
from pensieve.search.ranking.confidence import is_relevant
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text import asked_time
from pensieve.text.question import Question
from pensieve.text.terms import as_phrase, terms

_PITFALLS = frozenset(terms("pitfall trap gotcha caveat")) | {"陷阱", "踩坑"}
_DECISIONS = frozenset(terms("decision")) | {"决策", "决定"}
_MAXIMS = frozenset(terms("maxim rule convention principle")) | {"规则", "约定", "规范", "原则"}
_KINDS = _PITFALLS | _DECISIONS | _MAXIMS
# Chinese has no spaces, so these must be cut out before the rest is taken for the subject.
_ASKING_FOR_A_KIND = "必须|遵守|遵循|已知|常见|做过|做出"


class Selection(Record):
    ranker: Ranker
    best: list[Hit]  # Passages of entries and of facts. The searches take turns.
    ranked: list[Hit]  # Every search result, for a reader to judge.


def select(
    view: View, query: str, types: Collection[str], look_for: Sequence[str] = ()
) -> Selection:
    """Return the best passages for a query, and for each phrase in `look_for`."""
    if view.days and (period := asked_time.named_in(query, date.today())):
        query = period.cut_from(query)  # The view has narrowed to it.
    ranker = Ranker(view, view.question(query), types)
    ranked = ranker.by_words(notes=weights.CANDIDATE_NOTES)
    searches = [_of_the_kinds(ranker), _best(ranker, ranked)]
    searches += (_holding(view, phrase, types) for phrase in look_for)
    in_turns = filter(None, chain.from_iterable(zip_longest(*searches)))
    by_place = {hit.place: hit for hit in in_turns}
    return Selection(ranker, list(by_place.values()), ranked)


def news(ranker: Ranker, urgent: Collection[str]) -> list[Hit]:
    """Return the best passage of a few of the notes that made a model stale.

    The relevant ones come first, and then the newest.
    """
    notes = (note for note in map(ranker.view.get, urgent) if note and note.type in ranker.types)
    found = [hit for note in notes for hit in ranker.best_in(note)]
    found.sort(key=lambda one: (is_relevant(ranker.question, one), one.note.date), reverse=True)
    return found[: weights.URGENT_NOTES]


def _best(ranker: Ranker, ranked: Sequence[Hit]) -> list[Hit]:
    """Return the hits that come close to the first, behind any newer note that corrects it.

    There are none if nothing is relevant, which is when `ask` says Unknown.
    """
    hits = relevance.leading(ranker, ranked)
    if not hits:
        return []
    first = hits[0]
    close = [hit for hit in hits if hit.score >= first.score * weights.SCORE_RATIO]
    close = [hit for hit in close if hit == first or not hit.signals.is_aside]
    entries = choose.distinct(hit for hit in close if hit.is_of_an_entry)[: weights.BEST_PASSAGES]
    best = [hit for hit in close if hit in entries or not hit.is_of_an_entry]
    if first.is_of_an_entry and (later := corrections.newer_correction(ranker, first, hits)):
        return [later, *best]
    return best


def _holding(view: View, phrase: str, types: Collection[str]) -> list[Hit]:
    """Return the facts that hold a phrase, and the passages whose heading or conclusion does."""
    ranker = Ranker(view, view.question(phrase), types, by_meaning=False)

    def holds_it(hit: Hit) -> bool:
        text = hit.heading or hit.text
        if hit.role in roles.CONCLUSIONS:
            text += f" {hit.text}"
        return as_phrase(phrase) in as_phrase(text)

    hits = ranker.by_words(notes=weights.CANDIDATE_NOTES)
    own = (hit for hit in hits if hit.role != roles.CLAIM and not hit.signals.is_aside)
    found = list(filter(holds_it, own))
    entries = [hit for hit in found if hit.is_of_an_entry]
    entries.sort(key=lambda hit: -hit.signals.named)
    return [hit for hit in found if not hit.is_of_an_entry] + entries[: weights.BEST_PASSAGES]


def _of_the_kinds(ranker: Ranker) -> list[Hit]:
    """Return the pitfalls, decisions or maxims that a query asks for, if they are on its topic.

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
        hit
        for hit in ranker.judge(places)
        if not others or rest.coverage(ranker.held_in(hit.note)) >= weights.KIND_MIN_COVERAGE
    ]
    return found if others else sorted(found, key=lambda hit: hit.note.date, reverse=True)


def _main_place(ranker: Ranker, note: Note) -> tuple[int, int]:
    """Return the place of a note's conclusion, or else of its first passage."""
    conclusion = ranker.conclusion(note)
    return conclusion.place if conclusion else (note.row, 0)
