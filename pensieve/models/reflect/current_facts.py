"""Listing the facts that hold now, within a token limit: for a draft, and for `facts`."""

from collections.abc import Iterable, Sequence

from pensieve.bank.note import Note
from pensieve.engines.fitting import size_of
from pensieve.facts.observations import showing_all
from pensieve.formats.claims.cited_text import Claim, cite
from pensieve.formats.statement import Statement
from pensieve.history import histories, statements
from pensieve.history.histories import FactHistory
from pensieve.models.reflect.dossier import newest
from pensieve.search.view import View
from pensieve.text.phrases import say_as

_LEAST_CLAIM_TOKENS = 16  # With its date. It bounds how many facts are read.
_LONG_TOKENS = 256  # A longer claim that does not fit is passed over, and does not end the list.


def current_facts(
    view: View, max_tokens: int, best: Sequence[Statement], facts: Iterable[Note]
) -> list[Claim]:
    """Return as many dated claims as fit: those for the `best` statements, and then for `facts`.

    Both groups are shown newest first. A statement that has ended gives way to what replaced it.
    """
    best = best[: most_in(max_tokens)]
    found = _holding_now(view, facts, most_in(max_tokens), best)
    matching = [one for statement in best for one in found if one.claim_of(statement)]
    sample = " ".join(history.claims[0].text for history in found)
    headings = say_as(sample, "Facts"), say_as(sample, "Other facts")
    shown = [history for history in found if history in matching] or found
    groups = {history: _claims(view, history, headings[0]) for history in shown}
    groups |= {one: _claims(view, one, headings[1]) for one in found if one not in groups}
    by_priority = [groups[history] for history in dict.fromkeys([*matching, *groups])]
    kept = [by_priority[at] for at in fitting_places(by_priority, max_tokens)]
    return [claim for group in groups.values() if group in kept for claim in group]


def most_in(max_tokens: int) -> int:
    """Return how many statements could fit at best."""
    return max_tokens // _LEAST_CLAIM_TOKENS


def _holding_now(
    view: View, facts: Iterable[Note], most: int, also: Sequence[Statement]
) -> list[FactHistory]:
    """Return the histories of the facts' `most` newest statements and of `also`, newest first."""
    recent = newest(view, facts, most)
    said = statements.in_order(one for fact in recent for one in statements.notable(view, fact))
    return histories.of_statements(view, [*also, *said[::-1][:most]])


def fitting_places(groups: Sequence[Sequence[Claim]], room: int) -> list[int]:
    """Return the places of the first groups of claims that fit in `room` tokens.

    Footnotes take no room, since a list that has none for them is shown without.
    """
    places: list[int] = []
    headed: set[str] = set()
    for at, group in enumerate(groups):
        bare = [claim._replace(citations=()) for claim in group]
        if group[0].section in headed:
            bare = [claim._replace(section="") for claim in bare]
        cost = size_of(bare) + 1  # For the line break.
        if cost <= room:
            places.append(at)
            headed.add(group[0].section)
            room -= cost
        elif cost <= _LONG_TOKENS:
            break
    return places


def _claims(view: View, history: FactHistory, section: str) -> list[Claim]:
    """Return the claim that holds. A view of a period also gets those that ended within it."""
    claims = history.claims if view.days else history.claims[:1]
    observation = showing_all(view, history)
    return [_citing(view, observation, claim)._replace(section=section) for claim in claims]


def _citing(view: View, observation: Note | None, claim: Claim) -> Claim:
    """Return the claim with one citation of its observation, if it has one with those words."""
    if observation:
        citation = cite(observation.id, claim.text)
        if view.content(observation).says(citation.quote):
            return claim._replace(citations=(citation,))
    return claim
