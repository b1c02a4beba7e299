"""`recall`: the best notes, each with its best passages."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date

from pensieve import deps
from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, FACT_TYPES, OBSERVATION, Note, Passage
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker, best_of_each_note
from pensieve.text import asked_time, sentences

_PASSAGES = 2


class Snippet(Record):
    heading: str
    line: int
    text: str
    drift: Sequence[str] = ()  # How the code that it rests on has changed, if it has.


class RecalledNote(Record):
    id: str
    path: str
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
    layer: str | None = None  # The bank that it is from, unless that is the project's.


def recall(
    view: View,
    query: str,
    limit: int,
    types: Collection[str] = EVIDENCE_TYPES,
    days: tuple[str, str] | None = None,
    *,
    chunks: bool = False,
) -> list[RecalledNote]:
    ranker = Ranker(view, view.question(query), types, days=days)
    matches = ranker.by_words(notes=limit + min(limit, 10))
    best = _without_echoes(view, best_of_each_note(matches))
    best = _period_first(ranker, best, days, limit)[:limit]
    hits = []
    for first in _present_first(ranker, best, days)[:limit]:
        own = [match for match in matches if match.note == first.note]
        hits.append(_hit(ranker, own or [first], chunks))
    return hits


def within(
    hits: Sequence[RecalledNote], max_tokens: int, count: Callable[[str], int]
) -> Iterator[RecalledNote]:
    """The hits whose text fits a token budget. The first one is cut to fit; it is never left out."""
    for at, hit in enumerate(hits):
        if at == 0 and count("\n".join([hit.text, *hit.chunks])) > max_tokens:
            text = hit.passages[0].text
            while count(text) > max_tokens:
                text = sentences.shorten(text, len(text) * 3 // 4 - 1) if len(text) > 4 else ""
            hit = hit._replace(text=text, passages=[hit.passages[0]._replace(text=text)], chunks=[])
        max_tokens -= count("\n".join([hit.text, *hit.chunks]))
        if max_tokens < 0:
            return
        yield hit


def _period_first(
    ranker: Ranker, matches: list[Hit], days: tuple[str, str] | None, limit: int
) -> list[Hit]:
    """The matches, after the notes of the period that the query names, if it names no topic."""
    if days or not asked_time.named_in(ranker.asked.text, date.today()):
        return matches
    from pensieve.facts import dated

    view, asked = ranker.view, dated.for_question(ranker.view, ranker.asked, limit)
    if asked is None or (asked.has_topic and matches and matches[0].note.type in ENTRY_TYPES):
        return matches
    facts = [view.require(name) for name in dict.fromkeys(one.source for one in asked.found)]
    notes = [*facts, *dated.entries(view, asked, ENTRY_TYPES)]
    first = [match for note in notes if note.type in ranker.types for match in ranker.best_in(note)]
    return [*first, *(match for match in matches if match.note not in notes)]


def _without_echoes(view: View, matches: list[Hit]) -> list[Hit]:
    """An observation of a single fact only repeats it."""
    facts = {match.note.id for match in matches if match.note.type in FACT_TYPES}

    def echoes(match: Hit) -> bool:
        sources = set(view.sources(match.note)) if match.note.type == OBSERVATION else set()
        return len(sources) == 1 and sources <= facts

    return [match for match in matches if not echoes(match)]


def _present_first(
    ranker: Ranker, matches: Sequence[Hit], days: tuple[str, str] | None
) -> list[Hit]:
    """The matches, with each replaced fact behind the facts that replaced it, matching or not."""
    found = {match.note.id: match for match in matches}
    ordered: dict[str, Hit] = {}
    for match in matches:
        chain = [match.note]
        for note in chain:  # It grows as it is read.
            chain += [other for other in _successors(ranker.view, note) if other not in chain]
        for note in reversed(chain[1:]):
            if note.type in ranker.types and (not days or days[0] <= note.date <= days[1]):
                ordered.setdefault(note.id, found.get(note.id) or ranker.judge([(note.row, 0)])[0])
        ordered.setdefault(match.note.id, match)
    return list(ordered.values())


def _successors(view: View, note: Note) -> list[Note]:
    """The facts that ended this one, by a caller's word or by an observation's."""
    if note.type not in FACT_TYPES:
        return []
    found = view.successors(note.id)
    if len(view.content(note).passages) == 1:  # A long text is not ended by one change.
        for observation in view.observations_of(note):
            found += filter(None, map(view.get, _ending(view, observation, note)))
    return [other for other in dict.fromkeys(found) if other.type in FACT_TYPES and other != note]


def _ending(view: View, observation: Note, fact: Note) -> list[str]:
    """The fact that an observation gives as current, if it gives `fact` as past."""
    from pensieve.claims import cited_text

    current: list[str] = []
    for claim in cited_text.read(view.content(observation).body):
        cited = [citation.id for citation in claim.citations]
        if not claim.until:
            current = cited[:1]
        elif fact.id in cited:
            return current
    return []


def _hit(ranker: Ranker, matches: Sequence[Hit], with_chunks: bool) -> RecalledNote:
    """`matches` are those of one note, best first."""
    note, best = matches[0].note, matches[0]
    close = [
        match
        for match in matches[:_PASSAGES]
        if match.score >= best.score * weights.QUOTE_SCORE_RATIO
    ]
    passages = [match.passage for match in close or [best]]
    headings = {passage.headings for passage in passages}
    originals = [
        p for p in ranker.view.content(note).passages if p.is_chunk and p.headings in headings
    ]
    return RecalledNote(
        id=note.id,
        path=note.path,
        type=note.type,
        title=note.title,
        tags=list(note.tags or ()),
        score=round(best.score, 3),
        text="\n\n".join(passage.text for passage in passages),
        line=passages[0].line,
        date=note.date or None,
        retired=note.retired,
        passages=[_snippet(ranker.view, note, passage) for passage in passages],
        chunks=[passage.text for passage in originals] if with_chunks else [],
        replaced_by=[other.id for other in _successors(ranker.view, note)],
        drift=deps.messages(deps.doubts(ranker.view, note)),
    )


def _snippet(view: View, note: Note, passage: Passage) -> Snippet:
    drift = deps.messages(deps.doubts(view, note, passage))
    return Snippet(passage.heading, passage.line, passage.text, drift)
