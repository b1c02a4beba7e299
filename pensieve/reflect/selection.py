"""Choosing the passages that best match a query, for a draft or for a reader."""

from collections.abc import Collection, Sequence
from datetime import date
from itertools import chain, zip_longest

from pensieve.facts import corrections, timeline
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.reflect import kinds, weights
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.confidence import has_a_relevant, is_relevant
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text import asked_time
from pensieve.text.terms import as_phrase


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
    searches = [kinds.listed(ranker), _best(ranker, ranked)]
    searches += (_holding(view, phrase, types) for phrase in look_for)
    in_turns = filter(None, chain.from_iterable(zip_longest(*searches)))
    by_place = {match.place: match for match in in_turns}
    return Selection(ranker, list(by_place.values()), ranked)


def news(ranker: Ranker, urgent: Collection[str]) -> list[Hit]:
    """Return the best passage of a few of the notes that made a model stale.

    The relevant ones come first, and then the newest.
    """
    notes = (note for note in map(ranker.view.get, urgent) if note and note.type in ranker.types)
    found = [match for note in notes for match in ranker.best_in(note)]
    found.sort(key=lambda one: (is_relevant(ranker.question, one), one.note.date), reverse=True)
    return found[: weights.URGENT_NOTES]


def _best(ranker: Ranker, ranked: Sequence[Hit]) -> list[Hit]:
    """Return the matches that come close to the first, behind any newer note that corrects it.

    There are none if nothing is relevant, which is when `ask` says Unknown.
    """
    matches = [match for match in ranked if match.role != roles.CLAIM]  # Those repeat their facts.
    if not matches:
        return []
    first = matches[0]
    if not (has_a_relevant(ranker.question, matches) or timeline.knows_the_subject(ranker, first)):
        return []
    close = [match for match in matches if match.score >= first.score * weights.SCORE_RATIO]
    close = [match for match in close if match == first or not match.signals.is_aside]
    entries = choose.distinct(hit for hit in close if hit.is_of_an_entry)[: weights.BEST_PASSAGES]
    best = [match for match in close if match in entries or not match.is_of_an_entry]
    correction = (
        corrections.newer_correction(ranker, first, matches) if first.is_of_an_entry else None
    )
    return [correction, *best] if correction else best


def _holding(view: View, phrase: str, types: Collection[str]) -> list[Hit]:
    """Return the facts that hold a phrase, and the passages whose heading or conclusion does."""
    ranker = Ranker(view, view.question(phrase), types, by_meaning=False)

    def holds_it(match: Hit) -> bool:
        text = match.heading or match.text
        if match.role in roles.CONCLUSIONS:
            text += f" {match.text}"
        return as_phrase(phrase) in as_phrase(text)

    matches = ranker.by_words(notes=weights.CANDIDATE_NOTES)
    own = (match for match in matches if match.role != roles.CLAIM and not match.signals.is_aside)
    found = list(filter(holds_it, own))
    entries = sorted(
        (hit for hit in found if hit.is_of_an_entry), key=lambda match: -match.signals.named
    )
    return [match for match in found if not match.is_of_an_entry] + entries[: weights.BEST_PASSAGES]
