"""Fitting claims into a token limit."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from pensieve.engines import tokens
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim


def fit(claims: Sequence[Claim], max_tokens: int, previous_text: str = "") -> list[Claim]:
    """Group the claims by section, and drop claims from the end until they fit `max_tokens`."""
    sections = list(dict.fromkeys(["", *(claim.section for claim in claims)]))
    ordered = sorted(claims, key=lambda claim: sections.index(claim.section))

    def size(number: int) -> int:
        return tokens.count(cited_text.render(ordered[:number], previous_text))

    return ordered[: bisect_right(range(1, len(ordered) + 1), max_tokens, key=size)]


def draft_within(text: str, max_tokens: int) -> str:
    """Return a draft as a caller gets it: with no footnotes to facts, if they do not fit.

    Such a footnote only repeats its claim, so the room is better spent on more facts.
    """
    bare = cited_text.without_footnotes_to_facts(text)
    if bare == text or tokens.count(cited_text.generated_part(text)) <= max_tokens:
        return text
    return bare


def that_fit(groups: Iterable[Sequence[Claim]], max_tokens: int) -> list[Claim]:
    """Return the claims of each group that fits whole in the room that earlier groups leave."""
    kept: list[Claim] = []
    for group in groups:
        new = [claim for claim in group if claim not in kept]
        headed = {claim.section for claim in kept}
        shown = [claim._replace(section="") if claim.section in headed else claim for claim in new]
        cost = size_of(shown)
        if cost <= max_tokens:
            kept += new
            max_tokens -= cost
    return kept


def size_of(claims: Sequence[Claim]) -> int:
    """Return the tokens that the claims take, with their headings and footnotes."""
    return tokens.count(cited_text.render(claims))
