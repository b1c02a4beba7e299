"""`reflect`: one cited answer, drawn from models, observations, and facts and entries in turn."""

from collections.abc import Sequence
from typing import NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank.claims import Claim
from pensieve.bank.note import MODEL, Note
from pensieve.engines import citations, frames, tokens
from pensieve.engines.base import EXTRACTIVE, Engine, Task
from pensieve.reflect.layers import Request, gather, still_holding
from pensieve.reflect.tools import Tools
from pensieve.search.view import View


class Result(NamedTuple):
    claims: list[Claim]
    shown: dict[str, Note]  # All that the engine saw and could cite.
    seen_tags: set[tuple[str, ...]]  # The tag sets of all that could have shaped the text.
    structured: object
    dropped: int


def reflect(view: View, request: Request, engine: Engine) -> Result:
    question, sources, rules = gather(view, request)
    is_llm = engine.name != EXTRACTIVE
    if not sources and not (is_llm and view.has_any(request.types)):
        return Result([], {}, set(), None, 0)
    tools = Tools(view, request)
    tools.show([*sources, *rules])
    previous = still_holding(view, request.previous) if is_llm else request.previous
    tools.show_cited(previous if is_llm else ())
    task = Task(
        question, sources, request.max_tokens, rules, previous, tools.offered(), request.background
    )
    checked = citations.check(engine.answer(task), tools.citable())
    claims = _fitted(
        [_as_before(claim, previous) if is_llm else claim for claim in checked.claims], request
    )
    structured = (
        engine.structure(request.question, claims, request.schema)
        if request.schema and claims
        else None
    )
    used = (
        tools.seen.values()
        if is_llm
        else [tools.shown[citation.id] for citation in cited.citations(claims)]
    )
    return Result(
        claims,
        tools.shown,
        {tags for note in used for tags in _tag_sets(view, note)},
        structured,
        checked.dropped,
    )


def _tag_sets(view: View, note: Note) -> list[tuple[str, ...]]:
    recorded = view.content(note).meta.get("source_tags") if note.type == MODEL else None
    return [
        note.tags or (),
        *(tuple(map(str, tags)) for tags in recorded or () if isinstance(tags, list)),
    ]


def _as_before(claim: Claim, previous: Sequence[Claim]) -> Claim:
    """The earlier wording of a claim that only rephrases it."""
    sources = {citation.id for citation in claim.citations}
    for old in previous:
        if {citation.id for citation in old.citations} == sources and frames.repeats(
            *map(frames.frame, (claim.text, old.text))
        ):
            return old._replace(section=claim.section)
    return claim


def _fitted(claims: list[Claim], request: Request) -> list[Claim]:
    """Each section's claims together, less the last ones while the whole is over the limit."""
    sections = list(dict.fromkeys(["", *(claim.section for claim in claims)]))
    claims = sorted(claims, key=lambda claim: sections.index(claim.section))
    while claims and tokens.count(cited.render(claims, request.previous_text)) > request.max_tokens:
        claims.pop()
    return claims
