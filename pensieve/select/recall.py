"""`recall`: the best notes, each with its best passages."""

from collections.abc import Callable, Collection, Iterator, Sequence

from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, OBSERVATION
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.ranker import Match, Ranker, best_of_each_note
from pensieve.text import sentences

_PASSAGES = 2


class Snippet(Record):
    heading: str
    line: int
    text: str


class Hit(Record):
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


def recall(
    view: View,
    query: str,
    limit: int,
    types: Collection[str] = EVIDENCE_TYPES,
    days: tuple[str, str] | None = None,
    *,
    chunks: bool = False,
) -> list[Hit]:
    ranker = Ranker(view, query, types, days=days)
    matches = ranker.search(notes=limit + min(limit, 10))
    best = _without_echoes(view, best_of_each_note(matches))[:limit]
    return [_hit(ranker, [m for m in matches if m.note == first.note], chunks) for first in best]


def within(hits: Sequence[Hit], max_tokens: int, count: Callable[[str], int]) -> Iterator[Hit]:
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


def _without_echoes(view: View, matches: list[Match]) -> list[Match]:
    """An observation of a single fact only repeats it."""
    facts = {match.note.id for match in matches if match.note.type in FACT_TYPES}

    def echoes(match: Match) -> bool:
        sources = set(view.sources(match.note)) if match.note.type == OBSERVATION else set()
        return len(sources) == 1 and sources <= facts

    return [match for match in matches if not echoes(match)]


def _hit(ranker: Ranker, matches: Sequence[Match], with_chunks: bool) -> Hit:
    """`matches` are those of one note, best first."""
    note, best = matches[0].note, matches[0]
    close = [match for match in matches[:_PASSAGES] if match.score >= best.score * weights.CLOSE]
    passages = [ranker.passage(match) for match in close or [best]]
    headings = {passage.headings for passage in passages}
    originals = [
        p for p in ranker.view.content(note).passages if p.is_chunk and p.headings in headings
    ]
    return Hit(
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
        passages=[Snippet(passage.heading, passage.line, passage.text) for passage in passages],
        chunks=[passage.text for passage in originals] if with_chunks else [],
        replaced_by=[other.id for other in ranker.view.successors(note.id)],
    )
