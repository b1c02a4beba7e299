"""Listing the facts that hold now, within a token limit."""

import re
from collections.abc import Iterable, Sequence

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.engines.fitting import size_of, that_fit
from pensieve.facts import histories, statements
from pensieve.facts.histories import FactHistory
from pensieve.facts.statements import Statement
from pensieve.formats.claims.cited_text import Citation, Claim, cite
from pensieve.models.reflect.dossier import newest
from pensieve.search.view import View
from pensieve.text.phrases import say_as

_LEAST_CLAIM_TOKENS = 24  # With its date and its footnote. It bounds how many facts are read.
# A word, or one character where no spaces are used.
_WORD = r"[\u2e80-\U0010ffff]|[^\s\u2e80-\U0010ffff]+"
_SHORT_QUOTE_BYTES = 12


def current_facts(
    view: View,
    max_tokens: int,
    best: Sequence[Statement] = (),
    facts: Iterable[Note] | None = None,
) -> list[Claim]:
    """Return as many dated claims as fit: those for the `best` statements, and then the newest.

    Both groups are shown newest first. A statement that has ended gives way to what replaced it.
    The newest are taken from `facts`, which by default are all those in the view.
    """
    most = max_tokens // _LEAST_CLAIM_TOKENS
    recent = newest(view, view.notes(FACT_TYPES) if facts is None else facts, most)
    said = statements.in_order(one for fact in recent for one in statements.notable(view, fact))
    found = histories.of_statements(view, [*best[:most], *said[::-1][:most]])
    matching = [one for statement in best[:most] for one in found if one.claim_of(statement)]
    sample = " ".join(history.claims[0].text for history in found)
    headings = say_as(sample, "Facts"), say_as(sample, "Other facts")
    shown = [history for history in found if history in matching] or found
    groups = [_claims(view, history, headings[0]) for history in shown]
    others = [history for history in found if history not in shown]
    groups += (_claims(view, history, headings[1]) for history in others)
    priority = [*map(shown.index, matching), *range(len(groups))]

    if size_of([claim for group in groups for claim in group]) > max_tokens:
        groups = _with_short_quotes(view, groups)
    kept = that_fit((groups[at] for at in dict.fromkeys(priority)), max_tokens)
    return [claim for group in groups for claim in group if claim in kept]


def _claims(view: View, history: FactHistory, section: str) -> list[Claim]:
    """Return the claim that holds. A view of a period also gets those that ended within it."""
    claims = history.claims if view.days else history.claims[:1]
    return [_citing(view, history.observation, claim)._replace(section=section) for claim in claims]


def _citing(view: View, observation: str, claim: Claim) -> Claim:
    """Return the claim with one citation of its observation, if it has one with those words."""
    note, citation = view.get(observation), cite(observation, claim.text)
    if note and view.content(note).says(citation.quote):
        return claim._replace(citations=(citation,))
    return claim


def _with_short_quotes(view: View, groups: Sequence[Sequence[Claim]]) -> list[list[Claim]]:
    """Cut each quote to the opening words that tell it apart, in the list and in its own note.

    A claim has its fact's words already, so the room is better spent on more facts.
    """
    listed = "\n".join(claim.text for group in groups for claim in group)

    def shortened(citation: Citation) -> Citation:
        passages = view.content(view.require(citation.id)).passages
        in_note = "\n".join(passage.text for passage in passages)
        for word in re.finditer(_WORD, citation.quote):
            start = citation.quote[: word.end()]
            is_long_enough = len(start.encode()) >= _SHORT_QUOTE_BYTES
            if is_long_enough and listed.count(start) == in_note.count(start) == 1:
                return citation._replace(quote=start)
        return citation

    return [
        [claim._replace(citations=tuple(map(shortened, claim.citations))) for claim in group]
        for group in groups
    ]
