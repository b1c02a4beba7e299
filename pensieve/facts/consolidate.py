"""`consolidate`: merging new facts, and readers' new verdicts, into observations.

An observation whose facts and verdicts are unchanged is left alone. Only statements that are in no
observation are placed, so a fresh clone has nothing to write.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from pensieve import deps
from pensieve.bank import files
from pensieve.bank.folder import Bank
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import Scope, exactly
from pensieve.bank.state import Journal
from pensieve.deps import open_view
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.engines.choice import Choice
from pensieve.facts import judgements, judging, observations, statements
from pensieve.facts.anchors import Rendered
from pensieve.facts.batches import Backlog
from pensieve.facts.judging import Judged
from pensieve.facts.statements import Statement
from pensieve.facts.topics import Topic, Topics
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.text.terms import content_terms

_FEW = 40  # For more new statements than this, reading every observation beats searching.
_NEAREST, _SEARCH_TERMS = 12, 64
_LONG_FACT_CHARS, _OPENING = 1500, 8  # Of a longer fact, only the opening statements are merged.


class Consolidation(Record):
    facts: int
    created: int
    updated: int
    removed: int
    skipped: int  # Observations in an LLM's own words, which only an LLM rewrites unasked.
    dropped: int  # Ties that a reader proposed and the check refused.
    unfinished: int  # Statements that this run's reader has yet to judge.
    engine: str
    llm_calls: int

    @property
    def changed(self) -> bool:
        return bool(self.created or self.updated or self.removed)


@contextmanager
def locked_view(bank: Bank, scope: Scope) -> Iterator[View]:
    """Take the consolidation lock, waiting if need be, and yield a view of the scope."""
    with bank.lock("consolidate", wait=3600), open_view(bank, scope) as view:
        yield view


def consolidate(
    view: View, choice: Choice, *, automatic: bool = False, just_read: Collection[str] = ()
) -> Consolidation:
    """Have an LLM judge, if one is chosen, and update the observations. Use a `locked_view`.

    `just_read` are the ids of the facts that the calling agent has just judged.
    """

    def is_due(observation: Note) -> bool:
        doubts = Rendered(observation).doubts(view)
        return any(deps.certain(doubts) if automatic else doubts)

    fact_count = view.size(FACT_TYPES).notes
    view = quotable(view)
    new_facts = view.unconsolidated()
    judged = Judged(set(just_read), [], [])
    if choice.name not in (EXTRACTIVE, AGENT):
        (readable,) = choice.readable([view])
        new_ids = {fact.id for fact in new_facts}
        judged = judging.by_engine(readable, choice, new_ids, automatic=automatic)
    unfinished = len(Backlog(view).waiting()) if judged.read else 0

    read = view.each(sorted(judged.read))
    rejudged = [note for note in _generated(view, view.notes([OBSERVATION])) if is_due(note)]
    conversations = [fact for fact in read if view.content(fact).meta.get("conversation")]
    run = _Run(view.without([note.row for note in rejudged]), choice)
    run.fold([*new_facts, *conversations], [*_generated(view, view.withheld()), *rejudged])

    result = Consolidation(
        facts=fact_count,
        **run.tally,
        dropped=len(judged.refused),
        unfinished=unfinished,
        engine=choice.name,
        llm_calls=judged.llm_calls,
    )
    if result.changed or not automatic:
        Journal(view.bank, "events").add(event="consolidation", **vars(result))
    return result


def fold_again(view: View, orphans: Sequence[str]) -> None:
    """Consolidate facts that have just lost their observation. The caller holds the write lock."""
    view = quotable(view)
    _Run(view, Choice(EXTRACTIVE, explicit=False), is_locked=True).fold(view.each(orphans), [])


def pending(view: View) -> list[Note]:
    """Return the facts that the next consolidation would merge into observations."""
    facts = quotable(view).unconsolidated() if view.has_any(FACT_TYPES) else []
    return [fact for fact in facts if _to_merge(view, fact)]


def quotable(view: View) -> View:
    """Return the view without the facts that an observation may not quote."""
    return Audience.of_bank_file(view, "observations/new.md").view


def _to_merge(view: View, fact: Note) -> list[Statement]:
    """Return the statements of a fact that belong in observations.

    Of a conversation, those are the ones that a reader has read.
    """
    content, said = view.content(fact), statements.notable(view, fact)
    if content.meta.get("conversation"):
        return [one for one in said if judgements.of(view).reader_of(one.name)]
    is_long = len(content.body) > _LONG_FACT_CHARS and "original" not in content.meta
    return said[:_OPENING] if is_long else said


def _generated(view: View, notes: Iterable[Note]) -> list[Note]:
    """Return the observations among these notes that Pensieve wrote, once each."""
    return [note for note in dict.fromkeys(notes) if observations.is_generated(view, note)]


class _Run:
    """Places statements in topics, one set of tags at a time, and writes those that changed."""

    def __init__(self, view: View, choice: Choice, is_locked: bool = False) -> None:
        self.tally = {"created": 0, "updated": 0, "removed": 0, "skipped": 0}
        self._view, self._choice, self._is_locked = view, choice, is_locked
        self._outdated: dict[str, Note] = {}  # Outdated observations not yet rewritten, by id.
        self._former_homes: dict[str, str] = {}  # The outdated observation's id, by statement.
        self._loaded: set[Note] = set()

    def fold(self, new_facts: Sequence[Note], outdated: Sequence[Note]) -> None:
        """Merge new facts into observations, and redo the `outdated` ones."""
        view = self._view
        facts, waiting = list(new_facts), set[str]()
        for note in outdated:
            if self._may_rewrite(note):
                self._take_apart(note)
                facts += view.each(view.sources(note))
            else:
                self.tally["skipped"] += 1
                waiting.update(view.sources(note))
        unplaced: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
        for fact in dict.fromkeys(facts):
            if fact.type in FACT_TYPES and fact.tags is not None and fact.id not in waiting:
                unplaced[fact.tags] += _unplaced(view, fact)
        for tags, fact_statements in sorted(unplaced.items()):
            self._fold_tag_set(tags, statements.in_order(fact_statements))
        with self._writing():  # Last, so that a failure above loses nothing.
            for note in self._outdated.values():
                observations.withdraw(view, note)
                self.tally["removed"] += 1

    def _take_apart(self, observation: Note) -> None:
        self._outdated[observation.id] = observation
        for statement in self._statements_of(observation):
            self._former_homes[statement.name] = observation.id

    def _statements_of(self, observation: Note) -> list[Statement]:
        """Return the statements of an observation that may be about to be rewritten."""
        if self._view.content(observation).meta["ties_in_text"]:
            with self._writing():
                observations.keep_verdicts(self._view, observation)
        return statements.of_observation(self._view, observation)

    def _fold_tag_set(self, tags: tuple[str, ...], fact_statements: Sequence[Statement]) -> None:
        view, topics = self._view, Topics(tags)
        total = len(fact_statements)
        candidates = _nearby(view, fact_statements) if total <= _FEW else view.notes([OBSERVATION])
        self._load(topics, candidates)
        for done, statement in enumerate(fact_statements, 1):
            self._place(topics, statement)
            view.bank.listener.progress("Consolidating", done, total)
        with self._writing():
            for topic in topics.changed():
                self._write(tags, topic)

    def _load(self, topics: Topics, notes: Collection[Note]) -> None:
        """Add to `topics` each generated observation in `notes` that has the same tags."""
        own = {note for note in notes if note.tags == topics.tags} - self._loaded
        self._loaded |= own
        for note in sorted(_generated(self._view, own), key=lambda note: (note.date, note.id)):
            topics.add(Topic(self._statements_of(note), [note]))

    def _place(self, topics: Topics, statement: Statement) -> None:
        self._load(topics, _tied_observations(self._view, statement))
        homes = topics.homes(statement)
        if all(self._may_rewrite(note) for topic in homes for note in topic.observations):
            topics.place(statement, homes)
        else:
            self.tally["skipped"] += 1

    def _write(self, tags: tuple[str, ...], topic: Topic) -> None:
        view = self._view
        name = observations.name_for(tags, topic.statements)
        former = [name, *(self._former_homes.get(one.name, "") for one in topic.statements)]
        old = [*topic.observations]
        old += filter(None, (self._outdated.pop(one, None) for one in former))
        while not old and view.meanings(name):  # Another note has that name.
            name += "-2"
        path = old[0].path if old else f"{name}.md"
        own = [text for note in old for text in observations.own_text(view, note)]
        text = observations.text_for(view, topic.statements, own)
        if text is None:
            return
        if not old or files.digest(text) != old[0].hash:
            view.bank.write(path, text)
            self.tally["updated" if old else "created"] += 1
        for note in old[1:]:
            view.bank.remove(note.path)
            self.tally["removed"] += 1

    def _may_rewrite(self, observation: Note) -> bool:
        is_quoted = self._view.content(observation).meta["verbatim"]
        return is_quoted or self._choice.may_replace(observations.author(self._view, observation))

    def _writing(self) -> AbstractContextManager[None]:
        return nullcontext() if self._is_locked else self._view.bank.writing()


def _unplaced(view: View, fact: Note) -> list[Statement]:
    """Return the statements of a fact that belong in an observation, and are in none."""
    placed: set[str] = set()
    for note in _generated(view, view.observations_of(fact)):
        placed.update(statement.name for statement in statements.of_observation(view, note))
    return [one for one in _to_merge(view, fact) if one.name not in placed]


def _nearby(view: View, fact_statements: Sequence[Statement]) -> list[Note]:
    """Return the observations whose words these statements may repeat or replace."""
    rows: set[int] = set()
    for statement in fact_statements:
        own = view.under(exactly(view.require(statement.source).tags or ()))
        wanted = sorted(set(content_terms(statement.text)))[:_SEARCH_TERMS]
        rows.update(row for row, _ in own.matching(wanted, [OBSERVATION], _NEAREST))
    return list(view.at_rows(rows).values())


def _tied_observations(view: View, statement: Statement) -> list[Note]:
    """Return the observations of whatever a caller or a reader has tied to a statement."""
    facts = [*view.each(statement.replaces), *view.successors(statement.source)]
    found = [note for fact in facts for note in view.observations_of(fact)]
    later = judgements.of(view).later(statement.name)
    for name in (*statement.same_as, *statement.ends, *later):
        if other := statements.named(view, name):
            found += statements.observations_of(view, other)
    return found
