"""`facts`: what holds now in a scope, as one dated list."""

from collections.abc import Sequence

from pensieve.bank.note import FACT_TYPES
from pensieve.engines import tokens
from pensieve.facts.batches import Backlog
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.history import histories, statements
from pensieve.history.histories import FactHistory
from pensieve.models.reflect.current_facts import fitting_places, most_in
from pensieve.record import Record
from pensieve.search.view import View

_ALWAYS_READ = 256  # Statements, however few fit, so that a person's are counted exactly.


class CurrentFact(Record):
    """One statement that holds now. A fact of several sentences gives one for each."""

    id: str  # Of the fact that last said it.
    text: str
    date: str
    tags: list[str]


class Facts(Record):
    text: str  # The list as markdown, with a last line for the counts. It fits `max_tokens`.
    facts: list[CurrentFact]
    left_out: int  # In a scope too large to read through, the oldest count even if they have ended.
    unjudged: int  # Statements, listed or not, that wait for a reader and may end an earlier one.


def listing(views: Sequence[View], max_tokens: int) -> Facts:
    """Return the newest statements that hold in the views, as many as fit."""
    found: list[tuple[View, FactHistory]] = []
    total = unjudged = 0
    for view in views:
        facts = view.notes(FACT_TYPES)
        said = statements.in_order(one for fact in facts for one in statements.readable(view, fact))
        holding = histories.of_statements(view, said[-max(_ALWAYS_READ, most_in(max_tokens)) :])
        found += ((view, history) for history in holding)
        read = {name for history in holding for name in history.names}
        total += len(holding) + sum(one.name not in read for one in said)
        unjudged += len(Backlog(view).waiting())
    found.sort(key=lambda pair: _age(pair[1]), reverse=True)

    claims = _labelled(found)
    room = max_tokens - tokens.count(f"\n\n{_counts(total, unjudged)}")
    places = fitting_places([[claim] for claim in claims], room)
    left_out = total - len(places)
    lines = cited_text.render([claims[at] for at in places])
    text = f"{lines}\n\n{_counts(left_out, unjudged)}".strip() or "No fact is in this scope."
    return Facts(text, [_fact(*found[at]) for at in places], left_out, unjudged)


def _age(history: FactHistory) -> tuple[str, str, str, list[int]]:
    """Return a key by which the newest sorts last. Outside a conversation, so does an opening."""
    date, moment, source, position = history.latest.order
    direction = 1 if history.latest.is_spoken else -1
    return date, moment, source, [direction * number for number in position]


def _labelled(found: Sequence[tuple[View, FactHistory]]) -> list[Claim]:
    """Return a claim for each history, led by its layer and by the tags that tell it apart."""
    tag_sets = [set(history.latest.tags) for _, history in found if history.latest.tags]
    common = set.intersection(*tag_sets) if tag_sets else set()
    claims = []
    for view, history in found:
        latest = history.latest
        names = [view.bank.name, *(tag for tag in latest.tags if tag not in common)]
        label = ", ".join(filter(None, names))
        text = f"({label}) {latest.text}" if label else latest.text
        claims.append(Claim(text, citations=(), date=latest.date))
    return claims


def _counts(left_out: int, unjudged: int) -> str:
    """Return the list's last line, or "" if it is whole and judged."""
    parts = []
    if left_out:
        parts.append(f"{left_out:,} left out.")
    if unjudged:
        parts.append(f"{unjudged:,} unjudged, so a newer fact may end an older one.")
    return " ".join(parts)


def _fact(view: View, history: FactHistory) -> CurrentFact:
    latest = history.latest
    return CurrentFact(
        view.bank.shown_id(latest.source), latest.text, latest.date, list(latest.tags)
    )
