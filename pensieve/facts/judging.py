"""Having an LLM say, by meaning, which statements a new one repeats or replaces. Code checks it."""

from collections.abc import Sequence
from typing import NamedTuple

from pensieve.engines.base import Comparison, Verdict
from pensieve.engines.llm import LlmEngine
from pensieve.search.view import View
from pensieve.select import changes, timeline
from pensieve.select.statements import Statement
from pensieve.text.question import Question
from pensieve.text.terms import terms

_NEAREST = 6


class Judged(NamedTuple):
    statements: list[Statement]  # Those that are accounted for, each with what it was tied to.
    dropped: int  # Ties that did not pass the check.


def judge(view: View, engine: LlmEngine, new: Sequence[Statement]) -> Judged:
    """One call for all of `new`. A statement with nothing before it to compare with needs none."""
    compared = {}
    for statement in new:
        note = view.require(statement.source)
        threads = timeline.nearest_current(view, note, statement.text, _NEAREST, before=statement)
        compared[statement] = [thread.latest for thread in threads]
    asked = [statement for statement in new if compared[statement]]
    comparisons = [Comparison(statement, compared[statement]) for statement in asked]
    verdicts = dict(zip(asked, engine.relate(comparisons) if asked else [], strict=True))
    kept, dropped = [], 0
    for statement in new:
        verdict = verdicts.get(statement, Verdict([], []))
        if verdict is None:
            continue  # It stays visible by itself, and is put to the LLM again next time.
        earlier = compared[statement]
        repeated = [earlier[at] for at in verdict.repeats if 0 <= at < len(earlier)]
        repeated = [other for other in repeated if _could_repeat(statement, other)]
        ended = [earlier[at] for at in verdict.replaces if 0 <= at < len(earlier)]
        ended = [other for other in ended if not other.event and other not in repeated]
        dropped += len(verdict.repeats) + len(verdict.replaces) - len(repeated) - len(ended)
        replaces = (*statement.replaces, *(other.key for other in ended))
        kept.append(
            statement._replace(same_as=repeated[0].key if repeated else "", replaces=replaces)
        )
    return Judged(kept, dropped)


def _could_repeat(new: Statement, old: Statement) -> bool:
    """A repeat is shown in the old words, so it may bring no name, number or negation of its own."""
    known = set(terms(old.text))
    adds_a_name = any(not name.credit(known) for name in Question.parse(new.text).names)
    return (
        not adds_a_name and changes.wording(new.text).negated == changes.wording(old.text).negated
    )
