"""Facts as the hits of a briefing: each with its date, and its end if it is past."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, Note
from pensieve.facts import fact_matches
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.formats.statement import Statement
from pensieve.history import histories
from pensieve.history.histories import FactHistory
from pensieve.record import Record
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.sequences import grouped

if TYPE_CHECKING:
    from pensieve.facts.dated import Dated

_UNSURE = "Possibly related"
_PAST_VALUES = 2
_OF_ONE_FACT = 4  # Statements.


class OfAPeriod(Record):
    hits: list[Hit]
    total: int  # How many notes the period has.
    is_whole: bool  # No fact has more to say than is quoted of one.


def of_histories(
    view: View, found: Sequence[FactHistory], unsure: Sequence[FactHistory] = ()
) -> list[Hit]:
    """Return what holds now, newest first, and then what it replaced."""
    present, past = [], []
    for history in found:
        now, *earlier = history.claims
        latest = history.latest
        now = now if now.changed else now._replace(date=latest.date)
        label = _UNSURE if history in unsure else None
        text = cited_text.wording(now, emphasis="")
        present.append(Hit.saying(view, view.require(latest.source), text, latest.line, label))
        if label and len(unsure) < len(found):
            continue  # The past of something that may be unrelated would only be filler.
        for claim in sorted(earlier, key=lambda claim: claim.until, reverse=True)[:_PAST_VALUES]:
            if fact := view.get(claim.citations[0].id):
                line = view.content(fact).passages[0].line
                past.append(Hit.saying(view, fact, cited_text.wording(claim, emphasis=""), line))
    return present + past


def as_they_stand(ranker: Ranker, hits: Sequence[Hit]) -> list[Hit]:
    """Return the histories of some hits on facts, or of an observation if one comes first."""
    view = ranker.view
    if hits[0].role == roles.CLAIM:
        return of_histories(view, histories.of_observation(view, hits[0].note))
    said = fact_matches.statements_in_all(ranker, hits)
    return of_histories(view, histories.of_statements(view, said))


def by_period(
    view: View, asked: "Dated", most: int, types: Collection[str] = EVIDENCE_TYPES
) -> OfAPeriod:
    """Quote up to `most` of a period's notes, newest first: its facts, and then its entries.

    A fact has its date and, if it is past, its end. Entries count only if no more is asked.
    """
    said = grouped(reversed(asked.found), lambda one: one.source)
    facts = view.each(dict.fromkeys(one.source for one in asked.found))
    entries = [] if asked.rest.terms else view.dated(asked.period.days).notes(ENTRY_TYPES)
    entries.sort(key=lambda note: note.date, reverse=True)
    hits: list[Hit] = []
    for note in [note for note in (*facts, *entries) if note.type in types][:most]:
        if note.id in said:
            hits += _dated(view, note, said[note.id][:_OF_ONE_FACT])
        else:
            hits.append(Hit.saying(view, note, f"{note.title}: {note.lead} ({note.date})"))
    is_whole = all(len(own) <= _OF_ONE_FACT for own in said.values())
    return OfAPeriod(hits, asked.total + len(entries), is_whole)


def _dated(view: View, fact: Note, said: Sequence[Statement]) -> Iterator[Hit]:
    for (line, until), (first, *rest) in groupby(said, lambda one: (one.line, _end(view, one))):
        words = " ".join([first.text, *(one.text[one.quoted_from :] for one in rest)])
        text = cited_text.wording(Claim(words, (), date=first.date, until=until), emphasis="")
        yield Hit.saying(view, fact, text, line)


def _end(view: View, statement: Statement) -> str:
    """Return the day on which a statement was replaced, or ""."""
    claim = histories.of_one(view, statement).claim_of(statement)
    return claim.until if claim else ""
