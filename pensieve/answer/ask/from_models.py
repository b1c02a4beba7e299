"""A mental model's claims as a briefing."""

from pensieve.answer.ask import briefing
from pensieve.answer.ask.answer import Briefing, Spent
from pensieve.bank.note import Note
from pensieve.code import quotes
from pensieve.deps import actions
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models import model as models
from pensieve.models import serving
from pensieve.search.ranking.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.search.ranking.hit import NEXT, PITFALL, Hit
from pensieve.search.view import View
from pensieve.text.sentences import squash

_VIA = {roles.PITFALL: PITFALL, roles.PATH: NEXT}


def from_model(view: View, note: Note) -> Briefing:
    """Return the answer of a fresh model, with each claim at the place that it cites."""
    model = models.load(view, note)
    hits, sources = _hits_and_sources(view, model)
    return briefing.make(view, hits, ANSWERED, sources)._replace(
        via="model",
        engine=model.engine or "extractive",
        spent=Spent(reads=1, calls=1),
        trace=[f"read {note.id}"],
    )


def _hits_and_sources(view: View, model: models.Model) -> tuple[list[Hit], list[str]]:
    note, served = model.note, serving.served(view, model)
    hits = []
    for claim in served.claims:
        via = _VIA.get(roles.of_heading(claim.section), "")
        hits.append(_at_its_source(view, note, claim)._replace(via=via))
    hits += (Hit.saying(view, note, text, caption="Added by hand") for text in served.own)
    return hits, [note.id, *(citation.id for citation in cited_text.citations(served.claims))]


def _at_its_source(view: View, model: Note, claim: Claim) -> Hit:
    text = cited_text.wording(claim, emphasis="")
    cited = claim.citations[0] if claim.citations else None
    if cited and cited.is_of_code:
        file = quotes.as_note(quotes.path_of(cited.id))
        return Hit.saying(view, file, text, quotes.line_of(view, cited) or 1)
    source = view.get(cited.id) if cited else None
    if cited is None or source is None:
        return Hit.saying(view, model, text, caption="Edited by hand")
    holding = (one.line for one in view.content(source).passages if one.holds(cited.quote))
    return Hit.saying(view, source, text, next(holding, 1))


def with_draft(plain: Briefing, note: Note) -> Briefing:
    """Return `plain` with the other claims of a draft after its own hits.

    Only `plain` can make it `answered`. It stays `unknown` if no note matches the draft's query.
    """
    view = plain.view
    model = models.load(view, note)

    def notice(command: str) -> Hit:
        text = f"{serving.draft_notice(model)} `{command}`"
        return Hit.naming(view, note, text)

    if plain.outcome == UNKNOWN and not serving.has_a_match(view, model):
        return plain.adding(notice(view.command("model", "show", model.id)))
    said = [squash(hit.text) for hit in plain.hits]
    drafted, sources = _hits_and_sources(view, model)
    new = (hit for hit in drafted if not any(text in squash(hit.text) for text in said))
    hits = [*plain.hits, *(hit._replace(caption=hit.caption or "Draft") for hit in new)]
    outcome = ANSWERED if plain.is_sure else PARTIAL
    return briefing.make(view, hits, outcome, [*sources, *plain.sources], plain.doubts)._replace(
        explore=[notice(actions.brief(model.id).command(view))],
        via="model",
        spent=plain.spent._replace(reads=plain.spent.reads + 1, calls=plain.spent.calls + 1),
        trace=[*plain.trace, f"read {note.id}"],
    )
