"""`consolidate`: merging new facts, and readers' new verdicts, into observations.

An observation whose facts and verdicts are unchanged is left alone, so a fresh clone has nothing to
write.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from pensieve import deps
from pensieve.bank.folder import Bank
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import Scope
from pensieve.bank.state import Journal
from pensieve.deps import open_view
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.engines.choice import Choice
from pensieve.facts import judging, observations
from pensieve.facts.batches import Backlog
from pensieve.facts.judging import Judged
from pensieve.facts.observations import Rendered
from pensieve.facts.rendering import Rendering
from pensieve.record import Record
from pensieve.search.audience import Audience
from pensieve.search.view import View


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
    written = Rendering(view.without([note.row for note in rejudged]), choice)
    written.run([*new_facts, *conversations], [*_generated(view, view.withheld()), *rejudged])

    result = Consolidation(
        facts=fact_count,
        created=written.created,
        updated=written.updated,
        removed=written.removed,
        skipped=len(written.skipped),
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
    Rendering(view, Choice(EXTRACTIVE, explicit=False), is_locked=True).run(view.each(orphans))


def pending(view: View) -> list[Note]:
    """Return the facts that the next consolidation would merge into observations."""
    facts = quotable(view).unconsolidated() if view.has_any(FACT_TYPES) else []
    return [fact for fact in facts if observations.to_render(view, fact)]


def quotable(view: View) -> View:
    """Return the view without the facts that an observation may not quote."""
    return Audience.of_bank_file(view, "observations/new.md").view


def _generated(view: View, notes: Iterable[Note]) -> list[Note]:
    """Return the observations among these notes that Pensieve wrote, once each."""
    return [note for note in dict.fromkeys(notes) if observations.is_generated(view, note)]
