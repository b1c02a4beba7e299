"""`recall`: the best notes, each with its best passages."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from pensieve.bank import roles
from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, OBSERVATION, Passage
from pensieve.search.ranking import Match, Ranker
from pensieve.search.view import View
from pensieve.text import sentences
from pensieve.text.terms import terms

_PASSAGES = 2
_PASSAGE_CHARS = 700


@dataclass(frozen=True)
class Snippet:
    heading: str
    line: int
    text: str


@dataclass(frozen=True)
class Hit:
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


def recall(
    view: View,
    query: str,
    limit: int,
    types: Collection[str] = EVIDENCE_TYPES,
    days: tuple[str, str] | None = None,
    *,
    chunks: bool = False,
) -> list[Hit]:
    ranker = Ranker(view, query, types, date.today())
    matches = _without_echoes(view, search(ranker, limit + min(limit, 10), days))
    return [_hit(ranker, match, chunks) for match in matches[:limit]]


def search(ranker: Ranker, limit: int, days: tuple[str, str] | None = None) -> list[Match]:
    """Full-text ranking, fused with embeddings where the config switches them on."""
    if not ranker.view.bank.config.semantic_enabled:
        return ranker.rank(limit, days=days)
    from pensieve.search import semantic

    return semantic.rank(ranker, limit, days)


def within(hits: Sequence[Hit], max_tokens: int, count: Callable[[str], int]) -> Iterator[Hit]:
    """The hits whose text fits a token budget. The first one is cut to fit; it is never left out."""
    for at, hit in enumerate(hits):
        if at == 0 and count("\n".join([hit.text, *hit.chunks])) > max_tokens:
            text = hit.passages[0].text
            while count(text) > max_tokens:
                text = sentences.shorten(text, len(text) * 3 // 4 - 1) if len(text) > 4 else ""
            hit = replace(hit, text=text, passages=[replace(hit.passages[0], text=text)], chunks=[])
        max_tokens -= count("\n".join([hit.text, *hit.chunks]))
        if max_tokens < 0:
            return
        yield hit


def original_chunks(passages: Sequence[Passage], chosen: Collection[str]) -> list[str]:
    """The original text of the extracted facts under the headings `chosen`."""
    return [
        passage.text
        for passage in passages
        if passage.kind == "chunk" and passage.heading in chosen
    ]


def _without_echoes(view: View, matches: list[Match]) -> list[Match]:
    """An observation of a single fact only repeats it."""
    facts = {match.note.id for match in matches if match.note.type in FACT_TYPES}

    def echoes(match: Match) -> bool:
        sources = view.sources(match.note).keys() if match.note.type == OBSERVATION else set[str]()
        return len(sources) == 1 and sources <= facts

    return [match for match in matches if not echoes(match)]


def _hit(ranker: Ranker, match: Match, chunks: bool) -> Hit:
    note, passages = match.note, ranker.view.content(match.note).passages

    def worth(at: int) -> float:
        passage, held = passages[at], match.passages[at]
        weight = {roles.ASIDE: 0.2, roles.LEAD: 1.25, roles.DECISION: 1.25}.get(passage.role, 1.0)
        similar = match.similar[at] if match.similar else 0.0
        return (
            weight * (ranker.weigh(held) + ranker.weigh(held - match.title))
            + similar
            + (passage.text == note.lead) / 9
        )

    ranked = sorted(
        (at for at, passage in enumerate(passages) if passage.kind != "chunk"),
        key=worth,
        reverse=True,
    )
    best = [passages[at] for at in ranked[:_PASSAGES] if worth(at) >= worth(ranked[0]) * 0.6]
    snippets = [Snippet(p.heading, p.line, _trimmed(ranker, p)) for p in best] or [
        Snippet("", 1, note.title)
    ]
    return Hit(
        id=note.id,
        path=note.path,
        type=note.type,
        title=note.title,
        tags=list(note.tags or ()),
        score=round(match.score, 3),
        text="\n\n".join(snippet.text for snippet in snippets),
        line=snippets[0].line,
        date=note.date or None,
        retired=note.retired,
        passages=snippets,
        chunks=original_chunks(passages, {snippet.heading for snippet in snippets})
        if chunks
        else [],
    )


def _trimmed(ranker: Ranker, passage: Passage) -> str:
    """A long passage from its best sentence on."""
    if len(passage.text) <= _PASSAGE_CHARS or (
        passage.kind == "code" and len(passage.text) <= _PASSAGE_CHARS * 4
    ):
        return passage.text
    pieces = (
        passage.text.split("\n")[1:-1] if passage.kind == "code" else sentences.split(passage.text)
    )
    start = max(
        range(len(pieces)),
        key=lambda at: ranker.weigh(ranker.question.stems & set(terms(pieces[at]))),
    )
    return "…" * bool(start) + sentences.shorten(
        " ".join(pieces[start : start + 20]), _PASSAGE_CHARS
    )
