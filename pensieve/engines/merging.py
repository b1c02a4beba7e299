"""Folding statements together: into topics, and a topic into claims with proof counts and dated changes."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from pensieve.bank.claims import Claim
from pensieve.engines import frames
from pensieve.engines.base import Statement
from pensieve.engines.citations import cite
from pensieve.engines.frames import Frame, frame

# These bounds keep the work linear in the number of facts, and an observation short enough to read.
_WORDINGS, _STATEMENTS, _RECENT = 16, 500, 3
_CITATIONS = 5


def in_order(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(
        statements, key=lambda statement: (statement.date, statement.order, statement.source)
    )


def topics(statements: Iterable[Statement]) -> list[list[Statement]]:
    """Group statements, oldest first. A newer fact never regroups older ones, so observations keep their names."""
    found: list[list[Statement]] = []
    wordings: list[list[Frame]] = []
    recent: dict[object, deque[int]] = defaultdict(lambda: deque(maxlen=_RECENT))
    for statement in in_order(statements):
        new = frame(statement.text)
        keys = [
            (new.terms,),
            (new.about, new.relation),
            *((new.about[:1], t) for t in (*new.terms[1:12], *new.former)),
        ]
        near = [
            at
            for at in dict.fromkeys(at for key in keys for at in reversed(recent[key]))
            if len(found[at]) < _STATEMENTS
        ]
        home = next(
            (at for at in near if any(frames.repeats(new, old) for old in wordings[at])), None
        )
        if home is None:
            roomy = (at for at in near if len(wordings[at]) < _WORDINGS)
            home = next(
                (at for at in roomy if any(frames.related(new, old) for old in wordings[at])),
                len(found),
            )
            if home == len(found):
                found.append([])
                wordings.append([])
            wordings[home].append(new)
        found[home].append(statement)
        for key in keys:
            if home not in recent[key]:
                recent[key].append(home)
    return found


def claim_of(statement: Statement) -> Claim:
    return Claim(statement.text, (cite(statement.source, statement.text),), date=statement.date)


def fold(
    claims: Sequence[Claim], events: frozenset[str], settled: Sequence[list[Claim]] = ()
) -> list[list[Claim]]:
    """Merge claims given oldest first. Each result is a claim that holds now, then those it replaced; newest first.

    `events` are texts that tell what happened: they can end a state, but nothing ends them. `settled` are
    results of an earlier fold, which are not judged against each other again.
    """
    threads = [list(thread) for thread in reversed(settled)]
    for claim in claims:
        new = frame(claim.text)
        same = next((thread for thread in threads if _repeats(claim, thread[0], events)), None)
        if same:
            same[0] = _merged(same[0], claim)
            continue
        states = [
            thread
            for thread in threads
            if thread[0].text not in events and thread[0].date <= claim.date
        ]
        rivals = sum(
            frame(t[0].text)[:2] in (new[:2], (new.subject, frames.PREFERS)) for t in states
        )
        ended = [
            thread
            for thread in states
            if frames.replaces(new, frame(thread[0].text), only_candidate=rivals == 1)
            or any(frames.repeats(new, frame(past.text)) for past in thread[1:])  # A change back.
        ]
        earlier = [
            past._replace(until=past.until or claim.date) for thread in ended for past in thread
        ]
        threads = [thread for thread in threads if thread not in ended]
        threads.append([claim._replace(changed=claim.changed or bool(ended)), *earlier])
    return threads[::-1]


def _repeats(claim: Claim, other: Claim, events: frozenset[str]) -> bool:
    if claim.text in events and claim.date != other.date:
        return False  # It happened twice.
    return claim.text == other.text or frames.repeats(frame(claim.text), frame(other.text))


def _merged(first: Claim, again: Claim) -> Claim:
    """The first wording stays, so that a repeat changes little in the file."""
    cited = {citation.id for citation in first.citations}
    new = tuple(citation for citation in again.citations if citation.id not in cited)
    return first._replace(
        citations=(first.citations + new)[:_CITATIONS], proof=first.proof + again.proof * bool(new)
    )
