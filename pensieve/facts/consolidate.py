"""`consolidate`: merging new facts into observations.

An observation whose facts are unchanged is left alone. Only statements that are in no observation
are placed, so the work grows with what is new, and a fresh clone has nothing to do.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from pensieve.bank.folder import Bank
from pensieve.bank.journal import Journal
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import exactly
from pensieve.engines.base import EXTRACTIVE
from pensieve.engines.choice import Choice
from pensieve.facts import observations, small_talk, statements
from pensieve.facts.statements import Statement
from pensieve.facts.topics import Topic, Topics
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View, open_view
from pensieve.text.secrets import find_secret
from pensieve.text.sentences import count
from pensieve.text.terms import content_terms

_BATCH = 25  # Statements in one call to an LLM.
_FEW = 40  # For more new statements than this, reading every observation beats searching.
_NEAREST, _SEARCH_TERMS = 12, 64
_LONG_FACT_CHARS, _OPENING = 1500, 8  # A longer fact gives only its opening statements.


class Consolidation(Record):
    facts: int
    created: int
    updated: int
    removed: int
    skipped: int  # Written by an LLM that is not available now, and left as they are.
    dropped: int  # Links between statements that an LLM proposed and the check refused.
    unfinished: int  # Statements that the LLM gave no verdict on.
    engine: str
    llm_calls: int

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed)


def consolidate(bank: Bank, choice: Choice, *, automatic: bool = False) -> Consolidation:
    with locked_view(bank) as view:
        return consolidate_in(view, choice, automatic=automatic)


@contextmanager
def locked_view(bank: Bank) -> Iterator[View]:
    """Take the consolidation lock, waiting if need be, and yield a view of the bank."""
    with bank.lock("consolidate", wait=3600), open_view(bank) as view:
        yield view


def consolidate_in(view: View, choice: Choice, *, automatic: bool = False) -> Consolidation:
    """Merge new facts into observations. `view` must come from `locked_view`."""
    facts, view = view.size(FACT_TYPES).notes, _quotable(view)
    bank, run = view.bank, _Run(view, choice, automatic)
    outdated = [note for note in view.withheld() if observations.is_generated(view, note)]
    run.fold(view.unconsolidated(), outdated)
    names = ("created", "updated", "removed", "skipped", "dropped", "unfinished")
    counts = {name: run.tally[name] for name in names}
    result = Consolidation(facts=facts, engine=choice.name, llm_calls=run.llm_calls, **counts)
    if result.unfinished:
        passed_over = count(result.unfinished, "statement")
        bank.warn(f"The LLM gave no verdict on {passed_over}. Each stands by itself.")
    if result.changed or not automatic:
        Journal(bank, "events").add(event="consolidation", **vars(result))
    return result


def fold_again(view: View, orphans: Sequence[str]) -> None:
    """Consolidate facts that have just lost their observation. The caller holds the write lock."""
    choice = Choice(EXTRACTIVE, explicit=False)
    view = _quotable(view)
    facts = list(filter(None, map(view.get, orphans)))
    _Run(view, choice, automatic=False, is_locked=True).fold(facts, [])


def pending(view: View) -> list[Note]:
    """Return the facts that the next consolidation would merge into observations."""
    facts = _quotable(view).unconsolidated() if view.has_any(FACT_TYPES) else []
    return [fact for fact in facts if _worth_folding(view, fact)]


def _quotable(view: View) -> View:
    """Return the view without the facts that an observation may not quote."""
    return Audience.of_bank_file(view, "observations/new.md").view


class _Run:
    def __init__(
        self, view: View, choice: Choice, automatic: bool, is_locked: bool = False
    ) -> None:
        self.tally = Counter[str]()
        self.llm_calls = 0
        self._view, self._choice = view, choice
        self._automatic, self._is_locked = automatic, is_locked
        self._outdated: dict[str, Note] = {}  # Outdated observations not yet rewritten, by id.
        self._loaded: set[Note] = set()

    def fold(self, new_facts: Sequence[Note], outdated: Sequence[Note]) -> None:
        """Merge new facts into observations, and redo the `outdated` ones, whose facts changed."""
        view = self._view
        facts, waiting = list(new_facts), set[str]()
        for note in outdated:
            if self._may_rewrite(note):
                self._outdated[note.id] = note
                facts += filter(None, map(view.get, view.sources(note)))
            else:
                self.tally["skipped"] += 1
                waiting.update(view.sources(note))
        unplaced: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
        for fact in dict.fromkeys(facts):
            if fact.type in FACT_TYPES and fact.tags is not None and fact.id not in waiting:
                unplaced[fact.tags] += _unplaced(view, fact)
        for tags, fact_statements in sorted(unplaced.items()):
            self._fold_tag_set(tags, sorted(fact_statements, key=lambda statement: statement.order))
        with self._writing():  # Last, so that a failure above loses nothing.
            for note in self._outdated.values():
                observations.withdraw(view, note)
                self.tally["removed"] += 1

    def _fold_tag_set(self, tags: tuple[str, ...], fact_statements: Sequence[Statement]) -> None:
        view, topics = self._view, Topics(tags)
        total = len(fact_statements)
        candidates = _nearby(view, fact_statements) if total <= _FEW else view.notes([OBSERVATION])
        self._load(topics, candidates)
        try:
            for start in range(0, total, _BATCH):
                batch = fact_statements[start : start + _BATCH]
                for statement in self._judged(batch):
                    self._place(topics, statement)
                view.bank.listener.progress("Consolidating", start + len(batch), total)
        finally:  # Save the results so far, even if a later LLM call fails.
            with self._writing():
                for topic in topics.changed():
                    self._write(tags, topic)

    def _load(self, topics: Topics, notes: Collection[Note]) -> None:
        """Add to `topics` each generated observation in `notes` that has the same tags."""
        view = self._view
        own = {note for note in notes if note.tags == topics.tags} - self._loaded
        self._loaded |= own
        for note in sorted(own, key=lambda note: (note.date, note.id)):
            if observations.is_generated(view, note):
                by_llm = observations.author(view, note) != EXTRACTIVE
                topics.add(Topic(observations.statements_of(view, note), [note], by_llm=by_llm))

    def _judged(self, batch: Sequence[Statement]) -> Sequence[Statement]:
        if self._choice.name == EXTRACTIVE:
            return batch
        from pensieve.facts import judging

        engine = self._choice.make(self._view.bank, automatic=self._automatic)
        judged = judging.judge(self._view, engine, batch)
        self.llm_calls += engine.llm_calls
        self.tally["dropped"] += judged.dropped
        self.tally["unfinished"] += len(batch) - len(judged.statements)
        return judged.statements

    def _place(self, topics: Topics, statement: Statement) -> None:
        self._load(topics, _observations_of(self._view, statement.tied_facts))
        homes = topics.homes(statement)
        if all(self._may_rewrite(note) for topic in homes for note in topic.observations):
            is_judged = bool(homes) and self._choice.name != EXTRACTIVE
            topics.place(statement, homes, by_llm=is_judged)
        else:
            self.tally["skipped"] += 1

    def _write(self, tags: tuple[str, ...], topic: Topic) -> None:
        view = self._view
        name = observations.name_for(tags, topic.statements)
        old = list(topic.observations)
        if name in self._outdated:
            old.append(self._outdated.pop(name))
        while not old and view.meanings(name):  # A person's note has that name.
            name += "-2"
        path = old[0].path if old else f"{name}.md"
        own = [text for note in old for text in observations.own_text(view, note)]
        author = self._choice.name if topic.by_llm else EXTRACTIVE
        if not observations.write(view, path, topic.statements, author, own):
            return
        self.tally["updated" if old else "created"] += 1
        for note in old[1:]:
            view.bank.remove(note.path)
            self.tally["removed"] += 1

    def _may_rewrite(self, observation: Note) -> bool:
        return self._choice.may_replace(observations.author(self._view, observation))

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._is_locked else self._view.bank.writing()


def _worth_folding(view: View, fact: Note) -> list[Statement]:
    content = view.content(fact)
    by_text: dict[str, Statement] = {}
    for passage in content.passages:
        if not find_secret(passage.text):
            by_text |= {one.text: one for one in statements.of_passage(view, fact, passage)}
    fact_statements = [by_text[text] for text in by_text if not small_talk.is_a_pleasantry(text)]
    if "original" in content.meta:
        return fact_statements
    if content.meta.get("conversation"):
        return [
            statement
            for statement in fact_statements
            if not small_talk.is_small_talk(statement.text)
        ]
    return fact_statements if len(content.body) <= _LONG_FACT_CHARS else fact_statements[:_OPENING]


def _unplaced(view: View, fact: Note) -> list[Statement]:
    placed: set[str] = set()
    for note in view.observations_of(fact):
        if observations.is_generated(view, note):
            placed.update(statement.key for statement in observations.statements_of(view, note))
    return [statement for statement in _worth_folding(view, fact) if statement.key not in placed]


def _nearby(view: View, fact_statements: Sequence[Statement]) -> list[Note]:
    """Return the observations that these statements could belong to."""
    rows: set[int] = set()
    successors: list[str] = []
    for statement in fact_statements:
        own = view.under(exactly(view.require(statement.source).tags or ()))
        wanted = sorted(set(content_terms(statement.text)))[:_SEARCH_TERMS]
        rows.update(row for row, _ in own.matching(wanted, [OBSERVATION], _NEAREST))
        successors += (other.id for other in view.successors(statement.source))
    return [*view.at_rows(rows).values(), *_observations_of(view, successors)]


def _observations_of(view: View, facts: Sequence[str]) -> list[Note]:
    found = filter(None, map(view.get, facts))
    return [note for fact in found for note in view.observations_of(fact)]
