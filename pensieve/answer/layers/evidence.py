"""What the layers add to a reflection: sources for an LLM, or else their plain evidence."""

from collections.abc import Sequence

from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect.dossier import Dossier
from pensieve.models.reflect.draft import draft
from pensieve.models.reflect.request import Request
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View


def sources(views: Sequence[View], request: Request) -> list[Hit]:
    """Return each layer's passages and rules. Together they get about the project's budget."""
    layers, found = views[1:], []
    for layer in layers:
        share = request.recall_tokens // len(layers)
        own = Request(request.question, recall_tokens=share, generated_tokens=share // 2)
        dossier = Dossier(layer, own)
        found += [*dossier.given, *dossier.rules]
    return found


def claims(views: Sequence[View], request: Request) -> list[Claim]:
    """Return each layer's draft, under a heading that names the layer."""
    layers, found = views[1:], []
    for layer in layers:
        bank = layer.bank
        for claim in draft(layer, Request(request.question, request.max_tokens // len(layers))):
            cited = tuple(one._replace(id=bank.shown_id(one.id)) for one in claim.citations)
            section = f"{bank.name}: {claim.section}" if claim.section else bank.name
            found.append(claim._replace(citations=cited, section=section))
    return found
