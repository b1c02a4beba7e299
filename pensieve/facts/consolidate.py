"""`consolidate`: folding new facts into observations.

An observation whose facts are unchanged stands as it is. Only the statements that none holds are
placed, so the work grows with what is new, and a fresh clone finds nothing to do.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import exactly
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import Choice
from pensieve.facts import observations
from pensieve.facts.topics import Topic, Topics
from pensieve.search.view import View, open_view
from pensieve.select import small_talk, statements
from pensieve.select.statements import Statement
from pensieve.text.terms import content_terms

_BATCH = 25  # Statements in one call to an LLM.
_FEW = 40  # For more new statements than this, reading every observation beats searching.
_NEAREST = 12
_LONG_FACT_CHARS, _OPENING = 1500, 8  # Of a longer fact, only so many statements are folded in.


@dataclass(frozen=True)
class Consolidation:
    facts: int
    created: int
    updated: int
    removed: int
    skipped: int  # Written by an LLM that is not available now, and left as they are.
    dropped: int  # Ties that an LLM made and the check refused.
    unfinished: int  # Statements that the LLM gave no verdict on.
    engine: str
    llm_calls: int

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed)


def consolidate(bank: Bank, choice: Choice, *, automatic: bool = False) -> Consolidation:
    with bank.lock("consolidate", wait=3600), open_view(bank) as view:
        run = _Run(view, choice, automatic)
        outdated = [note for note in view.withheld() if observations.is_generated(view, note)]
        run.fold(view.unconsolidated(), outdated)
        facts = view.size(FACT_TYPES).notes
    names = ("created", "updated", "removed", "skipped", "dropped", "unfinished")
    counts = {name: run.tally[name] for name in names}
    result = Consolidation(facts=facts, engine=choice.name, llm_calls=run.llm_calls, **counts)
    if result.unfinished:
        bank.warn(
            f"The LLM passed over {result.unfinished} statements. They stand by themselves for now."
        )
    if result.changed or not automatic:
        Journal(bank, "events").add(event="consolidation", **vars(result))
    return result


def fold_again(view: View, orphans: Sequence[Note]) -> None:
    """Fold in facts that have just lost their observation. The caller holds the write lock."""
    _Run(view, Choice(EXTRACTIVE, explicit=False), automatic=False, is_locked=True).fold(
        orphans, []
    )


def pending(view: View) -> list[Note]:
    """The facts that the next consolidation would fold in."""
    return [fact for fact in view.unconsolidated() if _worth_folding(view, fact)]


class _Run:
    def __init__(
        self, view: View, choice: Choice, automatic: bool, is_locked: bool = False
    ) -> None:
        self.tally = Counter[str]()
        self.llm_calls = 0
        self._view, self._choice = view, choice
        self._automatic, self._is_locked = automatic, is_locked

    def fold(self, new_facts: Sequence[Note], outdated: Sequence[Note]) -> None:
        view = self._view
        left = [n for n in outdated if not self._choice.may_replace(observations.author(view, n))]
        self.tally["skipped"] += len(left)
        waiting = {name for note in left for name in view.sources(note)}
        outdated = [note for note in outdated if note not in left]
        orphans = (view.get(name) for note in outdated for name in view.sources(note))
        loose: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
        for fact in dict.fromkeys([*new_facts, *filter(None, orphans)]):
            if fact.type in FACT_TYPES and fact.tags is not None and fact.id not in waiting:
                loose[fact.tags] += _unplaced(view, fact)

        replaceable = {note.id: note for note in outdated}
        for tags, said in sorted(loose.items()):
            self._fold_tag_set(
                tags, sorted(said, key=lambda statement: statement.order), replaceable
            )
        with self._writing():  # Last, so that a failure above loses nothing.
            for note in replaceable.values():
                observations.withdraw(view, note)
                self.tally["removed"] += 1

    def _fold_tag_set(
        self, tags: tuple[str, ...], said: Sequence[Statement], replaceable: dict[str, Note]
    ) -> None:
        view, topics = self._view, Topics()
        loaded: set[str] = set()

        def load(notes: Collection[Note]) -> None:
            for note in sorted(notes, key=lambda note: (note.date, note.id)):
                if (
                    note.tags == tags
                    and note.id not in loaded
                    and observations.is_generated(view, note)
                ):
                    loaded.add(note.id)
                    by_llm = observations.author(view, note) != EXTRACTIVE
                    topics.add(Topic(observations.statements_of(view, note), [note], by_llm=by_llm))

        load(_nearby(view, said) if len(said) <= _FEW else view.notes([OBSERVATION]))
        try:
            for start in range(0, len(said), _BATCH):
                batch = said[start : start + _BATCH]
                for statement in self._judged(batch):
                    tied = [
                        statement.same_as,
                        *(name for name in statement.replaces if "\n" in name),
                    ]
                    tied = list(filter(None, tied))
                    load(_observations_of(view, [name.partition("\n")[0] for name in tied]))
                    self._place(topics, statement, tied)
                view.bank.listener.progress("Consolidating", start + len(batch), len(said))
        finally:  # What has been paid for is kept, even if a later call fails.
            with self._writing():
                for topic in topics.changed():
                    self._write(tags, topic, replaceable)

    def _judged(self, batch: Sequence[Statement]) -> Sequence[Statement]:
        if self._choice.name == EXTRACTIVE:
            return batch
        from pensieve.engines.llm import LlmEngine
        from pensieve.facts import judging

        engine = self._choice.make(self._view.bank, automatic=self._automatic)
        assert isinstance(engine, LlmEngine)
        judged = judging.judge(self._view, engine, batch)
        self.llm_calls += engine.llm_calls
        self.tally["dropped"] += judged.dropped
        self.tally["unfinished"] += len(batch) - len(judged.statements)
        return judged.statements

    def _place(self, topics: Topics, statement: Statement, tied: Sequence[str]) -> None:
        homes = topics.homes(statement, tied)
        authors = (
            observations.author(self._view, n) for topic in homes for n in topic.observations
        )
        if all(map(self._choice.may_replace, authors)):
            is_judged = bool(homes) and self._choice.name != EXTRACTIVE
            topics.place(statement, homes, by_llm=is_judged)
        else:
            self.tally["skipped"] += 1

    def _write(self, tags: tuple[str, ...], topic: Topic, replaceable: dict[str, Note]) -> None:
        view = self._view
        name = observations.name_for(tags, min(topic.statements, key=lambda s: s.order))
        old = [*topic.observations, *([replaceable.pop(name)] if name in replaceable else [])]
        while not old and view.meanings(name):  # A person's note has that name.
            name += "-2"
        own = [text for note in old for text in observations.own_text(view, note)]
        by = self._choice.name if topic.by_llm else EXTRACTIVE
        if observations.write(
            view, old[0].path if old else f"{name}.md", topic.statements, by, own
        ):
            self.tally["updated" if old else "created"] += 1
            for note in old[1:]:
                view.bank.remove(note.path)
                self.tally["removed"] += 1

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._is_locked else self._view.bank.writing()


def _worth_folding(view: View, fact: Note) -> list[Statement]:
    content = view.content(fact)
    said = list(
        {statement.text: statement for statement in statements.of_note(view, fact)}.values()
    )
    if "original" in content.meta:
        return said
    if content.meta.get("conversation"):
        return [statement for statement in said if not small_talk.is_small_talk(statement.text)]
    return said if len(content.body) <= _LONG_FACT_CHARS else said[:_OPENING]


def _unplaced(view: View, fact: Note) -> list[Statement]:
    homes = (note for note in view.observations_of(fact) if observations.is_generated(view, note))
    placed = {
        statement.key for note in homes for statement in observations.statements_of(view, note)
    }
    return [statement for statement in _worth_folding(view, fact) if statement.key not in placed]


def _nearby(view: View, said: Sequence[Statement]) -> list[Note]:
    """The observations that these statements could belong with."""
    rows: set[int] = set()
    named = []
    for statement in said:
        own = view.under(exactly(view.require(statement.source).tags or ()))
        wanted = sorted(set(content_terms(statement.text)))[:64]
        rows.update(row for row, _ in own.matching(wanted, [OBSERVATION], _NEAREST))
        named += [*statement.replaces, *(other.id for other in view.successors(statement.source))]
    return [*view.at_rows(rows).values(), *_observations_of(view, named)]


def _observations_of(view: View, facts: Sequence[str]) -> list[Note]:
    return [
        note for fact in filter(None, map(view.get, facts)) for note in view.observations_of(fact)
    ]
