"""`consolidate`: folding facts into observations.

Which facts belong together is a pure function of the facts, and each observation records what it was made from. So
only a topic that has changed reaches the engine, and a fresh clone finds nothing to do.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank import files
from pensieve.bank.claims import Claim
from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.engines import citations, merging, threads
from pensieve.engines.base import Engine, Source, Statement
from pensieve.engines.choice import Choice
from pensieve.engines.extractive import ExtractiveEngine
from pensieve.search.view import View, open_view

_SETTLED = "consolidated.json"  # A shortcut only: the tag sets that were last seen to need nothing.
_BATCH_STATEMENTS = 120
LONG_FACT_CHARS = 1500  # Of a longer fact that was not extracted, only the opening is folded in.
_OPENING = 8


@dataclass(frozen=True)
class Consolidation:
    facts: int
    created: int
    updated: int
    removed: int
    skipped: int  # Written by an LLM that is not available now, and left as they are.
    dropped: int  # Claims whose citations did not hold.
    unfinished: int  # Topics left with no valid claim.
    engine: str
    llm_calls: int

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed)


class Topic(NamedTuple):
    statements: list[Statement]
    facts: list[Note]

    @property
    def id(self) -> str:
        first = self.statements[0]
        return f"observations/{files.digest(json.dumps([self.facts[0].tags, first.source, first.text]), 10)}"

    @property
    def basis(self) -> str:
        return files.digest(
            json.dumps([[s.text for s in self.statements], [[f.id, f.hash] for f in self.facts]])
        )


def consolidate(bank: Bank, choice: Choice, *, automatic: bool = False) -> Consolidation:
    tally: Counter[str] = Counter()
    with bank.lock("consolidate", wait=3600), open_view(bank) as view:
        facts, observations = by_tags(view.notes(FACT_TYPES)), by_tags(generated(view))
        settled, engine = _settled(bank), None
        still_settled = []
        for tags in sorted(facts.keys() | observations.keys()):
            mark = files.digest(
                json.dumps([[note.id, note.hash] for note in (*facts[tags], *observations[tags])])
            )
            todo, obsolete = (
                ([], [])
                if mark in settled
                else _plan(view, facts[tags], observations[tags], choice, tally)
            )
            if todo:
                engine = engine or choice.make(bank, automatic=automatic)
                _word(view, todo, engine, tally)
            if obsolete:  # Last, so that a failure above loses nothing.
                with bank.writing():
                    for note in obsolete:
                        bank.remove(note.path)
                tally["removed"] += len(obsolete)
            if not (todo or obsolete or tally["skipped"]):
                still_settled.append(mark)
        files.write(bank.state(_SETTLED), json.dumps(still_settled).encode(), durable=False)
    counts = {
        name: tally[name]
        for name in ("created", "updated", "removed", "skipped", "dropped", "unfinished")
    }
    calls = engine.llm_calls if engine else 0
    result = Consolidation(
        facts=sum(map(len, facts.values())), engine=choice.name, llm_calls=calls, **counts
    )
    if result.changed or not automatic:
        Journal(bank, "events").add(event="consolidation", **vars(result))
    return result


def generated(view: View) -> list[Note]:
    """The observations that consolidation wrote, outdated ones included. One that a person wrote has no `basis`."""
    everything = (*view.under(view.scope, retired=True).notes([OBSERVATION]), *view.withheld())
    return [
        note
        for note in everything
        if note.type == OBSERVATION and "basis" in view.content(note).meta
    ]


def by_tags(notes: Sequence[Note]) -> dict[tuple[str, ...], list[Note]]:
    groups = defaultdict(list)
    for note in notes:
        if note.tags is not None:
            groups[note.tags].append(note)
    return groups


def topics_of(view: View, facts: Sequence[Note]) -> list[Topic]:
    notes = {fact.id: fact for fact in facts}
    said: list[Statement] = []
    for fact in facts:
        content = view.content(fact)
        whole = len(content.body) <= LONG_FACT_CHARS or "original" in content.meta
        said += list(dict.fromkeys(threads.statements(Source(fact, content))))[
            : None if whole else _OPENING
        ]
    return [
        Topic(topic, [notes[name] for name in sorted({s.source for s in topic})])
        for topic in merging.topics(said)
    ]


def store(view: View, topic: Topic, claims: Sequence[Claim], author: str) -> None:
    """Write one observation, under the write lock. Not if a fact of it has been forgotten in the meantime."""
    from pensieve.bank import rewrite

    if all((view.bank.root / fact.path).exists() for fact in topic.facts):
        header = {
            "type": OBSERVATION,
            "tags": list(topic.facts[0].tags or ()),
            "date": topic.statements[-1].date or None,
            "updated": max(statement.order for statement in topic.statements) or None,
            "proof_count": len(topic.facts),
            "engine": author,
            "basis": topic.basis,
            "sources": [{"id": fact.id, "hash": fact.hash} for fact in topic.facts],
        }
        view.bank.write(f"{topic.id}.md", rewrite.document(header, cited.render(claims)))


def _plan(
    view: View,
    facts: Sequence[Note],
    observations: Sequence[Note],
    choice: Choice,
    tally: Counter[str],
) -> tuple[list[Topic], list[Note]]:
    """The topics to write, and the observations that no topic stands behind any more."""
    existing = {note.id: note for note in observations}
    readable = view.under(view.scope, retired=True)
    todo = []
    for topic in topics_of(view, facts):
        note = existing.pop(topic.id, None)
        meta = view.content(note).meta if note and readable.get(note.id) else {}
        if meta.get("basis") == topic.basis:
            continue
        if choice.may_replace(meta.get("engine")):
            todo.append(topic)
        else:
            tally["skipped"] += 1
    return todo, list(existing.values())


def _word(view: View, topics: Sequence[Topic], engine: Engine, tally: Counter[str]) -> None:
    """Have the engine word the topics, a batch at a time. A topic of one statement needs no LLM."""
    verbatim = ExtractiveEngine()
    single = [topic for topic in topics if len(topic.statements) == 1]
    several = [topic for topic in topics if len(topic.statements) > 1]
    batches = [
        *((engine, batch) for batch in _batches(several)),
        *((verbatim, batch) for batch in _batches(single)),
    ]
    for number, (author, batch) in enumerate(batches, 1):
        worded = author.observe([topic.statements for topic in batch])
        with view.bank.writing():
            for topic, claims in zip(batch, worded, strict=True):
                kept = citations.check(
                    claims, {fact.id: view.content(fact) for fact in topic.facts}
                )
                tally["dropped"] += kept.dropped
                if kept.claims:
                    tally[
                        "updated" if (view.bank.root / f"{topic.id}.md").exists() else "created"
                    ] += 1
                    store(view, topic, kept.claims, author.name)
                else:
                    tally["unfinished"] += 1
                    view.bank.warn(
                        f"No valid claim came back for {topic.id}; the next consolidation tries again."
                    )
        view.bank.listener.progress("Consolidating", number, len(batches))


def _batches(topics: Sequence[Topic]) -> Iterator[list[Topic]]:
    batch: list[Topic] = []
    for topic in topics:
        if batch and sum(len(other.statements) for other in (*batch, topic)) > _BATCH_STATEMENTS:
            yield batch
            batch = []
        batch.append(topic)
    if batch:
        yield batch


def _settled(bank: Bank) -> list[str]:
    with suppress(OSError, ValueError, TypeError):
        return list(json.loads(bank.state(_SETTLED).read_bytes()))
    return []
