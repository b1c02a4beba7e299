"""Keeping a rewritten text in its old order, so that its diff shows only what changed."""

from collections.abc import Sequence

from pensieve.formats.claims.cited_text import Claim


def as_before(claims: Sequence[Claim], previous: Sequence[Claim]) -> list[Claim]:
    """Return the claims in the order of `previous`. A new one stays behind its neighbour.

    A changed claim takes the place of the old one in its section that had the same sources.
    """
    places: dict[Claim, float] = {}
    free = list(enumerate(previous))
    for is_its_forerunner in (_is_same, has_same_sources):
        for claim in (claim for claim in claims if claim not in places):
            if old := next((old for old in free if is_its_forerunner(claim, old[1])), None):
                places[claim] = old[0]
                free.remove(old)
    last: dict[str, float] = {}
    for claim in claims:
        last[claim.section] = places.setdefault(claim, last.get(claim.section, -1))
    sections = list(dict.fromkeys(["", *(claim.section for claim in (*previous, *claims))]))
    return sorted(claims, key=lambda claim: (sections.index(claim.section), places[claim]))


def _is_same(new: Claim, old: Claim) -> bool:
    return (new.section, new.text) == (old.section, old.text)


def has_same_sources(new: Claim, old: Claim) -> bool:
    sources = [{citation.id for citation in claim.citations} for claim in (new, old)]
    return new.section == old.section and sources[0] == sources[1]
