"""Checking and storing a reader's verdicts on a batch, and asking an LLM for them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from pensieve.engines import registry, schemas
from pensieve.engines.choice import Choice
from pensieve.facts.batches import Backlog, Batch, BatchLine
from pensieve.formats.statement import Statement
from pensieve.history import histories, judgements
from pensieve.history.judgements import REPEATS, REPLACES, Tie
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text import changes
from pensieve.text.question import Question
from pensieve.text.terms import terms

_BACKLOG_CALLS = 8  # The most that one run spends beyond a first reading of each new fact.
_NUMBERS = schemas.many({"type": "integer"})
VERDICT = schemas.record(fact={"type": "integer"}, repeats=_NUMBERS, replaces=_NUMBERS)
_VERDICTS = schemas.record(verdicts=schemas.many(VERDICT))


class Relation(Record):
    """A verdict on a numbered fact: the numbers of the earlier ones that it repeats or replaces."""

    fact: int
    repeats: list[int]
    replaces: list[int]


class Judged(Record):
    """What one reader has just done."""

    read: set[str]  # The ids of the facts that it was shown.
    refused: list[str]  # Each verdict that failed the check, with the reason.
    past: list[str]  # The statements that the others ended.
    llm_calls: int = 0


def by_engine(view: View, choice: Choice, new_ids: Collection[str], *, automatic: bool) -> Judged:
    """Have an LLM read the new facts. Unless `automatic`, it also starts on whatever else waits."""
    backlog = Backlog(view)
    batches = backlog.first_readings(new_ids)
    if not automatic:
        batches = chain(batches, islice(backlog.batches(), _BACKLOG_CALLS))
    engine = None
    done = Judged(set(), [], [])
    for batch in batches:
        engine = engine or registry.make(choice.name, view.bank, automatic=automatic)
        verdicts = engine.run("consolidate", _dated_once(batch), _VERDICTS)["verdicts"]
        relations = [Relation(**verdict) for verdict in verdicts]
        with view.bank.writing():  # Now, so that a later failure loses nothing.
            judged = record(view, engine.name, [dict(enumerate(batch.items, 1))], relations)
        done.read.update(judged.read)
        done.refused.extend(judged.refused)
        view.bank.listener.progress("Judging", len(done.read), len({*done.read, *new_ids}))
    return done._replace(llm_calls=engine.ledger.calls if engine else 0)


def as_data(batch: Batch, first_number: int = 1) -> list[dict[str, Any]]:
    """Return a batch's items as a reader is shown them."""
    shown, last_fact, shared_tags = [], "", batch.tags
    for number, item in enumerate(batch.items, first_number):
        one = item.statement
        extras = {
            "also_tagged": [tag for tag in one.tags if tag not in shared_tags],
            "continues": one.source == last_fact,
            "new": item.is_new,
            "event": one.event,
            "past": item.is_past,
        }
        line = {"number": number, "date": one.date, "text": one.text}
        shown.append(line | {name: value for name, value in extras.items() if value})
        last_fact = one.source
    return shown


def _dated_once(batch: Batch) -> list[dict[str, Any]]:
    """Like `as_data`, with a fact's date only on its first sentence, which saves an LLM's tokens."""
    lines = as_data(batch)
    for line in lines:
        if line.get("continues"):
            del line["date"]
    return lines


def record(
    view: View, reader: str, lists: Sequence[Mapping[int, BatchLine]], relations: Sequence[Relation]
) -> Judged:
    """Store each list of numbered items as seen, with the verdicts that pass the check.

    Hold the write lock.
    """
    ties: list[Tie] = []
    refused, past = [], []
    for number, relation, other in _pairs(relations):
        items = next((items for items in lists if number in items and other in items), None)
        if items is None:
            refused.append(f"{number} {relation} {other}: they are not two facts of one list.")
            continue
        later, earlier = items[number].statement, items[other].statement
        if relation == REPEATS and number < other:
            later, earlier = earlier, later
        if fault := _fault(later, relation, earlier):
            refused.append(f"{number} {relation} {other}: {fault}.")
            continue
        same = _in_the_same_words(earlier, items.values())
        ties += (Tie(later.name, relation, one.name) for one in same)
        if relation == REPLACES:
            past.append(earlier.text)
    sittings = [{item.statement.name: item for item in items.values()} for items in lists]
    judgements.record(view, reader, sittings, ties, instead_of=partial(_was_asked, sittings))
    read = {judgements.fact_of(name) for shown in sittings for name in shown}
    return Judged(read, refused, list(dict.fromkeys(past)))


def _was_asked(sittings: Sequence[Mapping[str, BatchLine]], tie: Tie) -> bool:
    """Whether the reader was asked about a tie, so that a second submission may take it back."""
    for shown in sittings:
        later, earlier = shown.get(tie.later), shown.get(tie.earlier)
        if later and earlier and not earlier.is_past and (later.is_new or earlier.is_new):
            return True
    return False


def _in_the_same_words(statement: Statement, items: Collection[BatchLine]) -> Iterator[Statement]:
    """Yield a statement and its earlier repeats, which share its verdict."""
    for other in (item.statement for item in items):
        is_comparable = other.order <= statement.order and other.tags == statement.tags
        if is_comparable and histories.says_again(statement, other):
            yield other


def _pairs(relations: Sequence[Relation]) -> Iterator[tuple[int, str, int]]:
    for relation in relations:
        yield from ((relation.fact, REPEATS, other) for other in relation.repeats)
        ended = (other for other in relation.replaces if other not in relation.repeats)
        yield from ((relation.fact, REPLACES, other) for other in ended)


def _fault(later: Statement, relation: str, earlier: Statement) -> str:
    """Return why a verdict cannot be right, or "" if it can."""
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
