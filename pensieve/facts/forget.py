"""`forget`: removing a note, and what was derived from it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pensieve.bank.journal import Journal
from pensieve.bank.note import FACT_TYPES, MODEL, SLOW, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.extractive import ExtractiveEngine
from pensieve.facts import consolidate
from pensieve.notes import entries, targets
from pensieve.routes import edit, slow_notes
from pensieve.search import scrub
from pensieve.search.view import View, open_view
from pensieve.text.terms import content_terms


@dataclass(frozen=True)
class Forgotten:
    id: str
    observations: list[str]  # Rewritten without it, or removed.
    routes: int
    models: list[str]  # They cited it, so they are stale, and not served until they are refreshed.


def forget(view: View, name: str) -> Forgotten:
    """The caller holds the write lock. The note goes last, so a run that is killed halfway can be repeated."""
    note = targets.exactly(view, name)
    entries.require_own(note)
    bank, everything = view.bank, view.under(EVERYTHING, retired=True)
    bank.writable(note.path.rpartition("/")[0])  # A refusal must come before anything has gone.
    scrub.request(bank)
    _drop_from_logs(view, note)
    if note in view.withheld():  # Whatever names its id means the twin that hides it.
        bank.remove(note.path)
        return Forgotten(note.id, [], 0, [])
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


def _drop_from_logs(view: View, note: Note) -> None:
    """Drop the logged questions and hook replies that name the note, or are mostly its words."""
    words = set(content_terms(f"{note.title}\n{view.content(note).body}"))

    def echoes(entry: dict[str, Any]) -> bool:
        for text in _texts(entry):
            terms = set(content_terms(text))
            if note.id in text or (terms and len(terms & words) * 2 >= len(terms)):
                return True
        return False

    conversations = (view.bank.state() / "conversations").glob("*.jsonl")
    for log in ("questions", *(f"conversations/{path.stem}" for path in conversations)):
        with suppress(OSError):  # It is a link, so nothing was ever logged there.
            Journal(view.bank, log).drop(echoes)


def _texts(entry: dict[str, Any]) -> Iterator[str]:
    if "spend" in entry:  # A count of the wand's calls, which holds no text.
        return
    for value in entry.values():
        items = value if isinstance(value, list) else [value]
        yield from (item for item in items if isinstance(item, str))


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
