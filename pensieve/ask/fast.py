"""The answers that System 1 gives: from a route, or from a fresh mental model."""

from collections.abc import Sequence

from pensieve.ask import briefing
from pensieve.ask.answer import Answer, Briefing, Line, Spent
from pensieve.ask.system1 import Hit
from pensieve.bank import roles
from pensieve.bank.journal import Journal
from pensieve.bank.note import EVIDENCE_TYPES, Note
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

_POINTERS = 2
_ONE_READ = Spent(reads=1, searches=0, calls=1, llm_calls=0)


def from_route(view: View, question: Question, hit: Hit) -> Answer:
    route, note = hit
    quote = route.one_liner.removesuffix("…")
    lines = briefing.compose(question, [briefing.Reading(note, view.content(note))], quote=quote)
    if (
        quote
        and not route.learned
        and not any(squash(quote) in squash(line.text) for line in lines.known)
    ):
        lines.known.append(Line(route.one_liner, note.id, "MEMORY.md says"))
    said = " ".join(
        [*route.keywords, route.one_liner, note.title, *(note.tags or ()), view.content(note).body]
    )
    if missing := question.missing(frozenset(terms(said))):
        lines.explore.append(briefing.gap(question, missing, anything=True))
    others = [
        other for name in route.also if (other := view.get(name)) and other.type in EVIDENCE_TYPES
    ]
    lines.explore.extend(Line(other.title, other.id, "See also") for other in others[:_POINTERS])
    trace = [f"route “{', '.join(route.keywords)}”", f"read {note.id}"]
    return Answer(
        1,
        "route",
        "answered",
        lines,
        [note.id, *(other.id for other in others)],
        _ONE_READ,
        trace=trace,
    )


def from_model(view: View, note: Note) -> Answer:
    from pensieve.bank import claims

    content = view.content(note)
    found = claims.read(content.body)
    lines = Briefing([], [], [], [])
    for claim in found:
        role = roles.of_heading(claim.section)
        part = (
            lines.pitfalls
            if role == roles.PITFALL
            else lines.path
            if role == roles.PATH
            else lines.known
        )
        part.append(
            Line(
                claims.wording(claim, emphasis=""),
                claim.citations[0].id if claim.citations else note.id,
            )
        )
    own = (
        block.partition("-->")[2].rpartition("<!--")[0].strip()
        for block in claims.kept_blocks(content.body)
    )
    lines.known.extend(Line(text, note.id, "Added by hand") for text in own if text)
    sources = list(dict.fromkeys([note.id, *(citation.id for citation in claims.citations(found))]))
    engine = str(content.meta.get("engine", "extractive"))
    return Answer(
        1, "model", "answered", lines, sources, _ONE_READ, engine=engine, trace=[f"read {note.id}"]
    )


def count_use(view: View, sources: Sequence[str]) -> None:
    """Note that a row was used, which decides what goes first when MEMORY.md is full."""
    Journal(view.bank, "questions").add(route=sources[0])
