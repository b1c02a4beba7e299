"""Finding the statements that may share a history with others, by look-ups in the index.

Two statements are relatives by a fact's `replaces`, by a reader's verdict, or by their own words.
Each finds the other, so a history is the same whichever of its statements is asked about. But words
alone do not lead to an assistant's turn, or to a passage with a credential.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from pensieve.bank.note import FACT_TYPES
from pensieve.formats.statement import Statement, term_keys, word_keys
from pensieve.history import inherited, judgements, statements
from pensieve.history.judgements import Tie
from pensieve.search.view import View
from pensieve.text import changes


def with_all(
    view: View, given: Iterable[Statement], admits: Callable[[Statement], bool] = lambda _: True
) -> list[Statement]:
    """Return the statements and, at any remove, the relatives that `admits` accepts, once each."""
    found = {one.name: one for one in given}
    # Thousands of repeats may share their keys and words, so each is looked up once.
    sought: set[str] = set()
    worded: set[tuple[tuple[str, ...], str]] = set()
    ties: set[Tie] = set()

    def named(names: Iterable[str]) -> list[Statement]:
        return statements.all_named(view, (name for name in names if name not in found))

    waiting = list(found.values())
    for one in waiting:  # The loop appends to this list.
        keys, older = set(word_keys(one)) - sought, set(inherited.ties_near(view, one)) - ties
        is_newly_worded = (one.tags, one.text) not in worded
        worded.add((one.tags, one.text))
        sought |= keys
        ties |= older
        later = [*_successors(view, one), *named(judgements.of(view).later(one.name))]
        others = [
            *_predecessors(view, one),
            *named([*one.same_as, *one.ends, *(name for tie in older for name in tie.names)]),
            *_by_words(view, keys),
            *(_by_a_value_given_up(view, one) if is_newly_worded else ()),
        ]
        # What is said to end a statement must be known, so beside a credential it comes masked.
        for other in (
            *map(partial(statements.made_readable, view), later),
            *filter(partial(statements.is_notable, view), others),
        ):
            if other.name not in found and admits(other):
                found[other.name] = other
                waiting.append(other)
    return list(inherited.applied(waiting, ties)) if ties else waiting


def _successors(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the first statement of each fact that `replaces` this one's. It takes over the past."""
    for successor in view.successors(statement.source):
        if successor.type in FACT_TYPES:
            yield from statements.of_note(view, successor)[:1]


def _predecessors(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the statements whose `_successors` this one is among."""
    replaced = [fact for fact in view.each(statement.replaces) if fact.type in FACT_TYPES]
    if replaced and statement in statements.of_note(view, view.require(statement.source))[:1]:
        yield from (one for fact in replaced for one in statements.of_note(view, fact))


def _by_words(view: View, keys: set[str]) -> Iterator[Statement]:
    """Yield the statements that have one of these `word_keys`."""
    found = statements.filed_under(view, keys)
    return (one for one in found if not keys.isdisjoint(word_keys(one)))


def _by_a_value_given_up(view: View, statement: Statement) -> Iterator[Statement]:
    """Yield the statements that give up this one's value, and those whose value it gives up.

    Their dates are for the fold to weigh.
    """
    for other in statements.filed_under(view, term_keys(statement)):
        if changes.replaces(other.text, statement.text):
            yield other
    if needed := changes.terms_of_what_it_ends(statement.text):
        for other in statements.at(view, view.facts_with_all(needed, statement.tags)):
            if changes.replaces(statement.text, other.text):
                yield other
