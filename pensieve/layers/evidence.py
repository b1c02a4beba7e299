"""What the layers add to a reflection: sources for an LLM, or else their plain evidence."""

from collections.abc import Iterator, Sequence

from pensieve.claims.cited_text import Claim
from pensieve.engines.base import Source
from pensieve.reflect.draft import draft
from pensieve.reflect.layers import Request, gather
from pensieve.search.view import View


def sources(layers: Sequence[View], request: Request) -> Iterator[Source]:
    """Yield each layer's sources and rules. Together they get about the project's budget."""
    for layer in layers:
        share = request.recall_tokens // len(layers)
        own = Request(request.question, recall_tokens=share, generated_tokens=share // 2)
        gathered = gather(layer, own)
        for source in (*gathered.sources, *gathered.rules):
            yield source._replace(note=source.note._replace(id=layer.bank.shown_id(source.note.id)))


def claims(layers: Sequence[View], request: Request) -> Iterator[Claim]:
    """Yield each layer's draft, under a heading that names the layer."""
    for layer in layers:
        bank = layer.bank
        for claim in draft(layer, Request(request.question, request.max_tokens // len(layers))):
            cited = tuple(one._replace(id=bank.shown_id(one.id)) for one in claim.citations)
            section = f"{bank.name}: {claim.section}" if claim.section else bank.name
            yield claim._replace(citations=cited, section=section)
