"""Checking and storing a reader's verdicts on a batch, and asking an LLM for them."""

from collections.abc import Iterator, Sequence
from typing import Any

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.engines.base import Relation
from pensieve.engines.choice import Choice
from pensieve.facts import batches, judgements
from pensieve.facts.batches import Item
from pensieve.facts.judgements import REPEATS, REPLACES, Tie
from pensieve.facts.statements import Statement
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import terms

_BACKLOG_CALLS = 8  # The most that one run spends on facts that are already consolidated.


class Checked(Record):
    refused: list[str]  # Each verdict that failed the check, with the reason.
    past: list[str]  # The statements that the others ended.


class Judged(Record):
    dropped: int
    unfinished: int
    llm_calls: int


def by_engine(view: View, choice: Choice, new_facts: Sequence[Note], *, automatic: bool) -> Judged:
    """Have an LLM judge the new facts. Unless `automatic`, it also starts on older, unjudged ones."""
    waiting = batches.unjudged(view, new_facts if automatic else view.notes(FACT_TYPES))
    if not waiting:
        return Judged(0, 0, 0)
    engine, new_ids = choice.make(view.bank, automatic=automatic), {fact.id for fact in new_facts}
    total = left = sum(map(len, waiting.values()))
    dropped = backlog_calls = 0
    for tags, unread in waiting.items():
        while unread:
            new = [statement for statement in unread if statement.source in new_ids]
            if not new and (backlog_calls := backlog_calls + 1) > _BACKLOG_CALLS:
                break
            batch = batches.first_of(view, tags, new or unread)
            relations = engine.relate(as_data(batch.items))
            with view.bank.writing():  # Now, so that a later failure loses nothing.
                checked = record(view, engine.name, dict(enumerate(batch.items, 1)), relations)
            dropped += len(checked.refused)
            read = {item.statement.name for item in batch.items if item.is_new}
            unread, left = [one for one in unread if one.name not in read], left - len(read)
            view.bank.listener.progress("Judging", total - left, total)
    return Judged(dropped, left, engine.llm_calls)


def as_data(items: Sequence[Item], first_number: int = 1) -> list[dict[str, Any]]:
    """Return a batch's items as a reader is shown them."""
    shown, last_fact = [], ""
    for number, item in enumerate(items, first_number):
        one = item.statement
        flags = {"continues": one.source == last_fact, "new": item.is_new, "event": one.event}
        line = {"number": number, "date": one.date, "text": one.text}
        shown.append(line | {name: True for name, is_set in flags.items() if is_set})
        last_fact = one.source
    return shown


def record(
    view: View, reader: str, items: dict[int, Item], relations: Sequence[Relation]
) -> Checked:
    """Store the verdicts that pass the check, and every new item as read. Hold the write lock."""
    ties: list[Tie] = []
    faults, past = [], []
    for number, relation, other in _pairs(relations):
        later, earlier = items.get(number), items.get(other)
        if later and earlier and relation == REPEATS and number < other:
            later, earlier = earlier, later
        if not (later and earlier):
            faults.append(f"{number} {relation} {other}: there is no such fact in the list.")
        elif fault := _fault(view, later.statement, relation, earlier.statement):
            faults.append(f"{number} {relation} {other}: {fault}.")
        else:
            names = (earlier.statement.name, *earlier.repeated)
            ties += (Tie(later.statement.name, relation, name) for name in names)
            past += [earlier.statement.text] if relation == REPLACES else []
    new = [item.statement.name for item in items.values() if item.is_new]
    shown = {name for item in items.values() for name in (item.statement.name, *item.repeated)}

    def was_asked(tie: Tie) -> bool:
        return {tie.later, tie.earlier} <= shown and (tie.later in new or tie.earlier in new)

    judgements.record(view, reader, new, ties, instead_of=was_asked)
    return Checked(faults, list(dict.fromkeys(past)))


def _pairs(relations: Sequence[Relation]) -> Iterator[tuple[int, str, int]]:
    for relation in relations:
        yield from ((relation.fact, REPEATS, other) for other in relation.repeats)
        ended = (other for other in relation.replaces if other not in relation.repeats)
        yield from ((relation.fact, REPLACES, other) for other in ended)


def _fault(view: View, later: Statement, relation: str, earlier: Statement) -> str:
    """Return why a verdict cannot be right, or "" if it can."""
    if view.require(later.source).tags != view.require(earlier.source).tags:
        return "they have different tags"
    if later.order <= earlier.order:
        return "a fact can only repeat or replace an earlier one"
    if relation == REPLACES:
        return "an event is never replaced" if earlier.event else ""
    if (later.event or earlier.event) and later.date != earlier.date:
        return "events on different days are not one event"
    # A repeat is shown in the earlier words, so it must add nothing to them.
    if changes.wording(later.text).negated != changes.wording(earlier.text).negated:
        return "only one of them is a denial"
    known = set(terms(earlier.text))
    added = [name.word for name in Question.parse(later.text).names if not name.credit(known)]
    return f"the earlier one does not say “{added[0]}”" if added else ""
