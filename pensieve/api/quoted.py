"""The public results that quote passages, and how each is made from hits.

Inside the package a passage that was found is a `Hit`. These classes only fix the names and the
JSON that programs see.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from pensieve import deps
from pensieve.answer.ask.answer import CONFIRM as CONFIRM
from pensieve.answer.ask.answer import NO_ANSWER as NO_ANSWER
from pensieve.answer.ask.answer import Briefing, Remark, Spent
from pensieve.record import Record
from pensieve.search.ranking.hit import PITFALL, Hit
from pensieve.sequences import grouped
from pensieve.text import citations, sentences

if TYPE_CHECKING:
    from pensieve.answer.why import ModelState
    from pensieve.code.commits import Commit
    from pensieve.models.states import StaleModel
    from pensieve.search.view import View


# ask


class Line(Record):
    text: str
    source: str | None  # None for a line that no note states, such as a gap or a commit.
    label: str | None = None
    path: str | None = None  # From the project's root. In a layer it is absolute.
    line: int | None = None
    heading: str | None = None  # The note's title, and the headings down to the passage.
    drift: Sequence[str] = ()  # How the code that the passage rests on has changed, if it has.
    layer: str | None = None  # The bank that it is from, unless that is the project's.


class Sections(Record):
    known: list[Line]
    pitfalls: list[Line]
    path: list[Line]
    explore: list[Line]


class Answer(Record):
    system: int
    via: str  # route, model, slow, graph or search
    outcome: str  # answered, partial or unknown
    briefing: Sections
    sources: list[str]
    spent: Spent
    stopped: str  # answered, budget or no_new_information
    learned: str | None  # route or slow
    engine: str
    dropped: int  # Claims of an LLM whose citations did not hold.
    stale_models: "list[StaleModel]"  # They would have answered, were they fresh.
    drifted: list[str]  # Sources that cite code which has changed or gone.
    trace: list[str]
    language: str  # Of the question, and so of the briefing's own words.


def answer(found: Briefing, language: str) -> Answer:
    bank = found.view.bank
    parts = (found.known, [*found.changes, *found.pitfalls], found.path, found.explore)
    of_other_banks = (hit.id for hit in found.known if hit.view is not found.view)
    return Answer(
        system=found.system,
        via=found.via,
        outcome=found.outcome,
        briefing=Sections(*(list(map(_line, part)) for part in parts)),
        sources=[*map(bank.shown_id, found.sources), *dict.fromkeys(of_other_banks)],
        spent=found.spent,
        stopped=found.stopped,
        learned=found.learned,
        engine=found.engine,
        dropped=found.dropped,
        stale_models=list(found.stale_models),
        drifted=list(map(bank.shown_id, found.drifted)),
        trace=list(found.trace),
        language=language,
    )


def with_short_citations(lines: Sections) -> Sections:
    """Return the sections with each cited path given only once. To Explore stays as it is."""
    parts = (lines.known, lines.pitfalls, lines.path)
    texts = iter(citations.shorten([line.text for part in parts for line in part]))
    known, pitfalls, path = ([line._replace(text=next(texts)) for line in part] for part in parts)
    return Sections(known, pitfalls, path, lines.explore)


def _line(hit: Hit | Remark) -> Line:
    if isinstance(hit, Remark):
        return Line(hit.text, None, hit.label)
    path, line = (hit.path, hit.line) if hit.line else (None, None)
    return Line(hit.text, hit.id, hit.label, path, line, hit.heading, hit.drift, hit.view.bank.name)


# recall


class Snippet(Record):
    heading: str
    line: int
    text: str
    drift: list[str]


class RecalledNote(Record):
    id: str
    path: str  # From the bank's root. In a layer it is absolute.
    type: str
    title: str
    tags: list[str]
    score: float
    text: str
    line: int
    date: str | None
    retired: bool
    passages: list[Snippet]
    chunks: list[str]
    replaced_by: list[str]  # The facts that are recorded as ending this one.
    drift: list[str]  # The same as in a passage, for the whole note.
    layer: str | None
    label: str | None = None  # "Proposed" or "Draft", if it is not yet in force.


def recalled(hits: Sequence[Hit], *, chunks: bool | None) -> RecalledNote:
    """Return the result for one note's hits. With `chunks` None, the config decides."""
    from pensieve.answer.ask.recall import replaced_by

    best, view, note = hits[0], hits[0].view, hits[0].note
    with_chunks = view.bank.config.recall_include_chunks if chunks is None else chunks
    headings = {hit.passage.headings for hit in hits}
    originals = (one for one in view.content(note).passages if with_chunks and one.is_chunk)
    return RecalledNote(
        id=best.id,
        path=view.bank.given_name(note.path),
        type=note.type,
        title=note.title,
        tags=list(note.tags or ()),
        score=round(best.score, 3),
        text="\n\n".join(hit.text for hit in hits),
        line=best.line,
        date=note.date or None,
        retired=note.retired,
        passages=[Snippet(hit.passage.heading, hit.line, hit.text, [*hit.drift]) for hit in hits],
        chunks=[one.text for one in originals if one.headings in headings],
        replaced_by=[view.bank.shown_id(other.id) for other in replaced_by(view, note)],
        drift=deps.messages(deps.doubts(view, note)),
        layer=view.bank.name,
        label=note.label or None,
    )


def within(
    notes: Sequence[RecalledNote], max_tokens: int, count: Callable[[str], int]
) -> Iterator[RecalledNote]:
    """Yield the notes whose text fits a token budget. The first is cut to fit, and never left out."""
    for at, note in enumerate(notes):
        if at == 0 and count("\n".join([note.text, *note.chunks])) > max_tokens:
            text = note.passages[0].text
            while count(text) > max_tokens:
                text = sentences.shorten(text, len(text) * 3 // 4 - 1) if len(text) > 4 else ""
            first = note.passages[0]._replace(text=text)
            note = note._replace(text=text, passages=[first], chunks=[])
        max_tokens -= count("\n".join([note.text, *note.chunks]))
        if max_tokens < 0:
            return
        yield note


# why


class Mention(Record):
    id: str
    title: str
    text: str
    line: int
    drift: list[str]
    layer: str | None
    type: str


class Why(Record):
    path: str  # The first of `paths`.
    paths: list[str]
    decisions: list[Mention]  # With maxims.
    pitfalls: list[Mention]
    notes: list[Mention]
    models: "list[ModelState]"
    history: "list[Commit]"  # Newest first. Those with no body count only as a last resort.


def why(views: "Sequence[View]", asked: Sequence[str]) -> Why:
    """Return the project's account of some code, with the layers' rules for its paths."""
    from pensieve.answer import why
    from pensieve.answer.concerns import DECISION, MAXIM, OTHER
    from pensieve.answer.layers import lists

    project = views[0]
    places = why.places(project, asked)
    own = why.passages(project, places)
    rules = [hit for hit in own if hit.via in (MAXIM, DECISION)]
    ruling = {hit.note for hit in rules}
    rules = lists.with_rules(views, rules, [place.path for place in places])
    return Why(
        path=places[0].citation,
        paths=[place.citation for place in places],
        decisions=_one_a_note(rules),
        pitfalls=[_mention([hit]) for hit in own if hit.via == PITFALL],
        notes=_one_a_note([hit for hit in own if hit.via == OTHER and hit.note not in ruling]),
        models=why.models(project, places, own),
        history=why.history(project, places),
    )


def _one_a_note(hits: Sequence[Hit]) -> list[Mention]:
    return list(map(_mention, grouped(hits, lambda hit: hit.id).values()))


def _mention(hits: Sequence[Hit]) -> Mention:
    """Return one note's hits as one mention."""
    first, text = hits[0], "\n\n".join(hit.text for hit in hits)
    drift = deps.messages(doubt for hit in hits for doubt in hit.doubts)
    note, layer = first.note, first.view.bank.name
    return Mention(first.id, note.title, text, first.line, drift, layer, note.type)


# reminders


class Reminder(Record):
    """One passage of a note, or its title."""

    kind: str  # answer, maxim, decision, pitfall, next, pinned, error, fix, commit or title
    text: str
    id: str
    title: str
    path: str  # From the project's root. In a layer it is absolute.
    line: int
    label: str | None  # Such as "Symptom" or "Alternative considered".
    drift: Sequence[str]
    layer: str | None


def reminder(hit: Hit) -> Reminder:
    from pensieve.answer.reminders.finding import title_for

    title, bank = title_for(hit), hit.view.bank.name
    return Reminder(
        hit.via, hit.text, hit.id, title, hit.path, hit.line, hit.label, hit.drift, bank
    )
