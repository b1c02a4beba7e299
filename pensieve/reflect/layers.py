"""Gathering what an engine is shown: models, then observations, then facts and entries, and the maxims as rules."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank.claims import Claim
from pensieve.bank.note import EVIDENCE_TYPES, OBSERVATION, Note, Passage
from pensieve.engines import citations, context, tokens
from pensieve.engines.base import Source
from pensieve.facts.consolidate import LONG_FACT_CHARS
from pensieve.reflect import evidence
from pensieve.search.ranking import Ranker
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

_RULE_TOKENS = 1024
_BACKGROUND_NOTES = 16


@dataclass(frozen=True)
class Request:
    question: str
    max_tokens: int = 2048
    recall_tokens: int = 2048  # For facts and entries.
    generated_tokens: int = 2048  # For observations and models.
    types: Collection[str] = EVIDENCE_TYPES
    chunks: bool = False
    schema: Mapping[str, Any] | None = None
    models: Sequence[Note] = ()  # Those that may be used.
    is_fresh: Callable[[Note], bool] = field(default=lambda _: False)
    background: bool = False  # The scope is itself the subject, so its newest notes matter even if no word matches.
    previous: Sequence[Claim] = ()
    previous_text: str = ""  # Its footnote numbers are kept.


class Gathered(NamedTuple):
    question: Question
    sources: list[Source]
    rules: list[Source]


def gather(view: View, request: Request) -> Gathered:
    """Each layer within its own token budget, so that a flood of facts cannot crowd out the observations."""
    question, matches = evidence.ranked(Ranker(view, request.question, request.types))
    weights = {match.note: match.score / (matches[0].score or 1.0) for match in matches}
    matched = [match.note for match in matches]
    newest = _newest(view, request.types) if request.background else []
    background = [note for note in newest if note not in matched]
    models = matching_models(view, question, request, request.generated_tokens // 2)
    room = request.generated_tokens - _size(models)
    # The newest notes come straight after the best, so that a full budget never hides what was just retained.
    notes = list(dict.fromkeys([*matched[:12], *newest[:4], *matched, *newest]))
    observations = context.within(
        view, question, (note for note in notes if note.type == OBSERVATION), room
    )
    folded = {name for source in observations for name, _ in source.content.draws_on}

    def is_folded(note: Note) -> bool:
        content = view.content(note)
        return (
            note.id in folded
            and len(content.body) <= LONG_FACT_CHARS
            and "original" not in content.meta
        )

    primary = (note for note in notes if note.type != OBSERVATION and not is_folded(note))
    lower = context.within(view, question, primary, request.recall_tokens, chunks=request.chunks)
    sources = [
        source._replace(background=source.note in background, weight=weights.get(source.note, 1.0))
        for source in (*observations, *lower)
    ]
    maxims = sorted(view.notes(["maxim"]), key=lambda note: note not in matched)
    return Gathered(question, models + sources, _rules(view, maxims))


def still_holding(view: View, claims: Sequence[Claim]) -> list[Claim]:
    """The claims whose sources are still there, in scope, and saying what was quoted."""
    notes = filter(None, (view.get(citation.id) for citation in cited.citations(claims)))
    return citations.check(claims, {note.id: view.content(note) for note in notes}).claims


def matching_models(view: View, question: Question, request: Request, budget: int) -> list[Source]:
    """The models that bear on the question. Of a stale one, only the claims that still hold are passed on."""
    found = []
    for note in request.models:
        content = view.content(note)
        claims = cited.read(content.body)
        covers = question.coverage(
            terms(" ".join([str(content.meta.get("source_query")), *(c.text for c in claims)]))
        )
        if covers >= 0.6 and claims:
            if request.is_fresh(note):
                source = context.trimmed(view, question, note, budget // 2)
            else:
                leads = tuple(Passage(claim.text, 1) for claim in still_holding(view, claims)[:8])
                source = Source(note, content._replace(passages=leads), stale=True)
            found.append((covers, source))
    chosen: list[Source] = []
    for _, source in sorted(found, key=lambda entry: -entry[0]):
        if source.content.passages and _size([*chosen, source]) <= budget:
            chosen.append(source)
    return chosen


def _rules(view: View, maxims: Sequence[Note]) -> list[Source]:
    rules: list[Source] = []
    room = _RULE_TOKENS
    for note in maxims:
        room -= tokens.count(note.title + note.lead)
        if room >= 0:
            rules.append(
                Source(note, view.content(note)._replace(passages=(Passage(note.lead, 1),)))
            )
    return rules


def _newest(view: View, types: Collection[str]) -> list[Note]:
    """The notes in scope that were stored last. An observation comes with its latest fact."""
    by_day = sorted(view.notes(types), key=lambda note: note.date, reverse=True)[:400]

    def stored(note: Note) -> tuple[str, bool]:
        meta = view.content(note).meta
        return str(
            meta.get("updated") or meta.get("created") or note.date
        ), note.type == OBSERVATION

    return sorted(by_day, key=stored, reverse=True)[:_BACKGROUND_NOTES]


def _size(sources: Sequence[Source]) -> int:
    return sum(
        tokens.count(passage.text) for source in sources for passage in source.content.passages
    )
