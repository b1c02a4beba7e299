"""Trimming an answer to its token limit."""

from collections.abc import Sequence

from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.engines import tokens


def fit(claims: Sequence[Claim], max_tokens: int, previous_text: str = "") -> list[Claim]:
    """Group the claims by section, and drop claims from the end until they fit `max_tokens`."""
    sections = list(dict.fromkeys(["", *(claim.section for claim in claims)]))
    ordered = sorted(claims, key=lambda claim: sections.index(claim.section))
    kept: list[Claim] = []
    for claim in ordered:
        if tokens.count(cited_text.render([*kept, claim], previous_text)) > max_tokens:
            break
        kept.append(claim)
    return kept
