"""The ties that an earlier release kept only in an observation's text.

`formats/migrations.py` marks such an observation as it is loaded. An LLM's ties are verdicts, which
go to `judged.txt` before the file is written again. Any other is a guess by a rule that is gone,
and lasts until then, or until a reader has seen the statement.
"""

from collections.abc import Collection, Iterable, Iterator

from pensieve.bank.note import Note
from pensieve.formats.migrations import GUESSES, VERDICTS
from pensieve.formats.statement import Statement
from pensieve.history import judgements, statements
from pensieve.history.judgements import REPEATS, REPLACES, Judgements, Tie
from pensieve.search.view import View


class _Guess(Tie):
    """A tie that no reader made."""


def has_ties(view: View, observation: Note) -> bool:
    return bool(view.content(observation).meta["ties_in_text"])


def ties_near(view: View, statement: Statement) -> Iterator[Tie]:
    """Yield the ties of the observations that may show a statement."""
    for observation in view.observations_quoting(statement.source, statement.citation.quote):
        if has_ties(view, observation):
            yield from _in_force(view, observation)


def applied(given: Iterable[Statement], ties: Collection[Tie]) -> Iterator[Statement]:
    """Yield the statements with these ties, beside those that they have."""
    shown = Judgements("\n".join(map(str, ties)))
    guessed = {tie.earlier for tie in ties if isinstance(tie, _Guess)}
    for one in given:
        same_as, ends = shown.earlier(one.name)
        yield one._replace(
            same_as=one.same_as + same_as, ends=one.ends + ends, is_guessed_past=one.name in guessed
        )


def keep_verdicts(view: View, observation: Note) -> None:
    """Copy to `judged.txt` the verdicts that only this observation holds. Hold the write lock."""
    meta = view.content(observation).meta
    if meta["ties_in_text"] == VERDICTS:
        read = (one.name for one in statements.cited_by(view, observation))
        judgements.record(view, str(meta["engine"]), [read], _shown(view, observation))


def _in_force(view: View, observation: Note) -> list[Tie]:
    def is_open(name: str) -> bool:
        is_judged = judged.reader_of(name) or judged.later(name)
        return not (is_judged or view.successors(judgements.fact_of(name)))

    def work_out() -> list[Tie]:
        ties = list(_shown(view, observation))
        if view.content(observation).meta["ties_in_text"] != GUESSES:
            return ties
        pasts = (tie for tie in ties if tie.relation == REPLACES and is_open(tie.earlier))
        return [_Guess(**vars(tie)) for tie in pasts]

    judged = judgements.of(view)
    return statements.once(view, ("inherited", observation.row), work_out)


def _shown(view: View, observation: Note) -> Iterator[Tie]:
    is_verbatim = view.content(observation).meta["verbatim"]
    above: list[Statement] = []  # The statements of the current claim, and of past ones so far.
    for claim, behind in statements.by_claim(view, observation):
        if is_verbatim:  # An LLM's own words may sum up facts that differ.
            yield from (Tie(one.name, REPEATS, behind[0].name) for one in behind[1:])
        above = above if claim.until else []
        for later in (one for one in above if one.date == claim.until):
            yield from (Tie(later.name, REPLACES, one.name) for one in behind)
        above += behind
