"""`forget`: removing a note, and what was derived from it."""

from dataclasses import dataclass

from pensieve.bank.note import FACT_TYPES, MODEL, SLOW, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.extractive import ExtractiveEngine
from pensieve.facts import consolidate
from pensieve.notes import entries
from pensieve.routes import edit, slow_notes
from pensieve.search.view import View, open_view


@dataclass(frozen=True)
class Forgotten:
    id: str
    observations: list[str]  # Rewritten without it, or removed.
    routes: int
    models: list[
        str
    ]  # They cited it, so they are stale and are not served until they are refreshed.


def forget(view: View, name: str) -> Forgotten:
    """The caller holds the write lock. The note goes last, so a run that is killed halfway can be repeated."""
    note = view.require(name)
    entries.require_own(note)
    bank, everything = view.bank, view.under(EVERYTHING, retired=True)
    observations = [
        other for other in consolidate.generated(everything) if note.id in view.sources(other)
    ]
    gone = {note.id, *(other.id for other in observations)}
    models = [model.id for model in view.notes([MODEL]) if gone & view.sources(model).keys()]
    quoting = (other for other in everything.notes([SLOW]) if gone & view.sources(other).keys())
    generated = [other for other in quoting if slow_notes.is_untouched(everything, other)]
    gone.update(other.id for other in generated)
    routes = edit.drop(bank, lambda route: route.learned and route.entry in gone)
    for other in (*generated, *observations, note):
        bank.remove(other.path)
    # What an LLM wrote is not replaced by extractive text; its other facts wait for the next consolidation.
    verbatim = (
        other for other in observations if view.content(other).meta.get("engine") == EXTRACTIVE
    )
    if orphans := {fact for other in verbatim for fact in view.sources(other)} - {note.id}:
        with open_view(bank) as after:
            _fold_again(after, note, orphans)
    return Forgotten(note.id, [other.id for other in observations], len(routes), models)


def _fold_again(view: View, forgotten: Note, orphans: set[str]) -> None:
    topics = consolidate.topics_of(
        view, [fact for fact in view.notes(FACT_TYPES) if fact.tags == forgotten.tags]
    )
    topics = [
        topic
        for topic in topics
        if not view.meanings(topic.id) and orphans & {fact.id for fact in topic.facts}
    ]
    for topic, claims in zip(
        topics, ExtractiveEngine().observe([topic.statements for topic in topics]), strict=True
    ):
        consolidate.store(view, topic, claims, EXTRACTIVE)
