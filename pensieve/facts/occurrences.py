"""Telling a retry from another occurrence: finding the stored facts that a new one may be."""

from collections.abc import Sequence

from pensieve.bank.note import Note
from pensieve.facts.records import Fact
from pensieve.history import statements
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import dates


class Stored(Record):
    """A stored fact with the same text and tags as a new one."""

    path: str
    day: str
    time: str  # In UTC. Empty if it was given a day alone.
    replaces: tuple[str, ...]


def stored_twins(view: View, fact: Fact, *, extracted: bool) -> list[Stored]:
    """Return the stored facts with the same text and tags as `fact`, oldest first."""
    found = []
    twins = view.facts_with(key=fact.key)
    for note in sorted(twins, key=lambda twin: statements.when(view, twin)):
        content = view.content(note)
        meta = content.meta
        is_this_document = meta.get("document_id") == fact.document_id and note.type == fact.type
        if (fact.document_id and not is_this_document) or (extracted and "original" not in meta):
            continue
        time = dates.in_utc(str(meta["at"])) if meta.get("at") else content.moment
        found.append(Stored(note.path, note.date, time, links_of(view, note)))
    return found


def same_as(fact: Fact, known: Sequence[Stored]) -> Stored | None:
    """Return the stored fact that `fact` only repeats, or None. Another date makes it new."""
    if not known:
        return None
    for stored in known:
        if fact.replaces and set(fact.replaces) <= set(stored.replaces) and fact.at is None:
            return stored
    if fact.at is None:
        return known[-1]
    day, time = fact.day, dates.in_utc(fact.at)
    for stored in reversed(known):
        if stored.day == day and (stored.time == time or not stored.time or not time):
            return stored
    return None


def earlier_versions(view: View, fact: Fact) -> list[Note]:
    """Return the stored facts with this document id and tags. Other tags mean another document."""
    if not fact.document_id:
        return []
    namesakes = view.under(view.scope, retired=True).facts_with(document_id=fact.document_id)
    return [note for note in namesakes if note.tags == fact.tags]


def links_of(view: View, fact: Note) -> tuple[str, ...]:
    """Return the ids that a stored fact lists in `replaces`."""
    return tuple(link.target for link in view.content(fact).links if link.kind == "replaces")
