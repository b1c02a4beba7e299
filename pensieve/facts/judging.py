"""Asking an LLM which statements a new one repeats or replaces, and checking its verdicts."""

from collections.abc import Sequence

from pensieve.engines.base import Comparison, Engine, Relation
from pensieve.facts import changes, timeline
from pensieve.facts.statements import Statement
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

_NEAREST = 6


class Judged(Record):
    statements: list[Statement]  # The statements that got or needed no verdict, with their links.
    dropped: int  # Links that failed the check.


def judge(view: View, engine: Engine, new: Sequence[Statement]) -> Judged:
    """Link each new statement to earlier ones that it repeats or replaces, in one engine call."""
    candidates = {}
    for statement in new:
        if histories := timeline.earlier_than(view, statement, _NEAREST):
            candidates[statement] = [history.latest for history in histories]
    comparisons = [Comparison(*pair) for pair in candidates.items()]
    relations = engine.relate(comparisons) if comparisons else []
    judged = {statement: statement for statement in new}
    dropped = 0
    for (statement, earlier), relation in zip(candidates.items(), relations, strict=True):
        if relation is None:
            del judged[statement]  # It joins no observation, so it stays visible by itself.
        else:
            judged[statement], refused = _tied(statement, earlier, relation)
            dropped += refused
    return Judged(list(judged.values()), dropped)


def _tied(new: Statement, earlier: Sequence[Statement], verdict: Relation) -> tuple[Statement, int]:
    """Return the statement with the verdict's links that pass the check, and how many failed."""

    def numbered(numbers: Sequence[int]) -> list[Statement]:
        return [earlier[at] for at in numbers if 0 <= at < len(earlier)]

    repeated = [old for old in numbered(verdict.repeats) if _could_repeat(new, old)]
    ended = [old for old in numbered(verdict.replaces) if not old.event and old not in repeated]
    refused = len(verdict.repeats) + len(verdict.replaces) - len(repeated) - len(ended)
    same_as = repeated[0].key if repeated else ""
    replaces = (*new.replaces, *(old.key for old in ended))
    return new._replace(same_as=same_as, replaces=replaces), refused


def _could_repeat(new: Statement, old: Statement) -> bool:
    """Whether `new` adds no name, number or negation to `old`, whose words a repeat is shown in."""
    if changes.wording(new.text).negated != changes.wording(old.text).negated:
        return False
    known = set(terms(old.text))
    return all(name.credit(known) for name in Question.parse(new.text).names)
