"""What facts and observations amount to together: each thing that holds now, with what it replaced."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank.claims import Claim
from pensieve.bank.note import FACT_TYPES
from pensieve.engines import frames, merging
from pensieve.engines.base import Source, Statement
from pensieve.engines.citations import cite
from pensieve.search import excerpts
from pensieve.text.terms import terms


class Thread(NamedTuple):
    claims: list[Claim]  # The first holds now. The rest are what it replaced, newest first.
    tags: tuple[str, ...]
    event: bool
    latest: str  # When its newest source was stored.
    terms: frozenset[str]  # Of its claims and its tags.


def statements(source: Source) -> list[Statement]:
    """What a fact says, a sentence at a time."""
    note, content = source.note, source.content
    texts = [excerpt.text for excerpt in excerpts.excerpts(content.passages)] or [note.lead]
    order = str(content.meta.get("created", ""))
    return [
        Statement(text, note.id, note.date, order, note.type == "experience")
        for text in texts
        if text
    ]


def of(sources: Sequence[Source]) -> list[Thread]:
    """Fold facts that are not yet consolidated into the observations, within each exact tag set."""
    tag_sets = sorted({source.note.tags or () for source in sources})
    return [
        thread
        for tags in tag_sets
        for thread in _within([s for s in sources if (s.note.tags or ()) == tags], tags)
    ]


def _within(group: Sequence[Source], tags: tuple[str, ...]) -> Iterator[Thread]:
    settled: list[list[Claim]] = []
    fresh: list[Statement] = []
    for source in group:
        claims = [] if source.note.type in FACT_TYPES else cited.read(source.content.body)
        fresh += [] if claims else statements(source)
        for at, claim in enumerate(claims):
            claim = claim._replace(citations=(cite(source.note.id, claim.text),))
            if claim.until and at:
                settled[-1].append(claim)
            else:
                settled.append([claim])
    folded = {name for source in group for name, _ in source.content.draws_on}
    known = [frames.frame(claim.text) for thread in settled for claim in thread]
    fresh = [
        s
        for s in fresh
        if s.source not in folded or not any(frames.repeats(frames.frame(s.text), k) for k in known)
    ]
    events = frozenset(statement.text for statement in fresh if statement.event)
    stored = {
        source.note.id: str(
            source.content.meta.get("updated") or source.content.meta.get("created")
        )
        for source in group
    }
    for claims in merging.fold(
        list(map(merging.claim_of, merging.in_order(fresh))), events, settled
    ):
        latest = max(stored[citation.id] for citation in claims[0].citations)
        held = frozenset(terms(" ".join([*(claim.text for claim in claims), *tags])))
        yield Thread(claims, tags, claims[0].text in events, latest, held)
