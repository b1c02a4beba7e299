"""`reflect`: one cited answer. An LLM writes it, or it is put together from the evidence itself."""

from collections.abc import Iterable, Sequence

from pensieve.bank.note import MODEL, Note
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines import fitting
from pensieve.engines.base import Engine, Task
from pensieve.record import Record
from pensieve.reflect import layers, pages
from pensieve.reflect.draft import draft
from pensieve.reflect.layers import Request
from pensieve.reflect.tools import Tools
from pensieve.search.view import View
from pensieve.text import changes


class Result(Record):
    claims: list[Claim]
    shown: dict[str, Note]  # All that the engine saw and could cite.
    seen_tags: set[tuple[str, ...]]  # The tag sets of all that could have shaped the text.
    structured: object = None
    dropped: int = 0


def reflect(view: View, request: Request, engine: Engine) -> Result:
    if not engine.can_read:
        return extracted(view, request)
    tools = Tools(view, request)
    if not view.has_any(request.types) and not (tools.code.paths or request.borrowed):
        return Result([], {}, set())
    gathered = layers.gather(view, request)
    sources, rules = gathered.sources, gathered.rules
    previous = layers.still_holding(view, request.previous, tools.code.paths)
    tools.show([*sources, *(rule for rule in rules if view.get(rule.note.id))])
    tools.omitted = pages.omitted(view, request, sources)
    sources += tools.code.search(request.question)  # Some engines call no tools.
    sources += request.borrowed
    tools.show_cited(previous)
    task = Task(gathered.question, sources, request.max_tokens, rules, previous, tools.offered())
    task = task._replace(omitted=len(tools.omitted), only_changes=request.changes is not None)
    borrowed = {source.note.id: source.content for source in request.borrowed}
    written = [quotes.with_comment_marks(view, claim) for claim in engine.answer(task)]
    checked = citations.check(written, tools.citable(written) | borrowed)
    claims = [_as_before(claim, previous) for claim in checked.claims]
    claims = fitting.fit(claims, request.max_tokens, request.previous_text)
    structured = None
    if request.schema and claims:
        structured = engine.structure(request.question, claims, request.schema)
    seen_tags = tag_sets(view, tools.seen.values())
    return Result(claims, tools.shown, seen_tags, structured, checked.dropped)


def extracted(view: View, request: Request) -> Result:
    """The answer with no LLM."""
    claims = fitting.fit(draft(view, request), request.max_tokens, request.previous_text)
    notes = {source.id: view.require(source.id) for source in cited_text.citations(claims)}
    return Result(claims, notes, tag_sets(view, notes.values()))


def tag_sets(view: View, notes: Iterable[Note]) -> set[tuple[str, ...]]:
    """The tags of each note, and of whatever a model among them was made from."""
    found = set()
    for note in notes:
        found.add(note.tags or ())
        recorded = view.content(note).meta.get("source_tags") if note.type == MODEL else None
        found.update(tuple(map(str, tags)) for tags in recorded or () if isinstance(tags, list))
    return found


def _as_before(claim: Claim, previous: Sequence[Claim]) -> Claim:
    """The earlier wording of a claim that only rephrases it."""
    sources = {citation.id for citation in claim.citations}
    for old in previous:
        same_sources = {citation.id for citation in old.citations} == sources
        if same_sources and changes.repeats(claim.text, old.text):
            return old._replace(section=claim.section)
    return claim
