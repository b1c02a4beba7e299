"""Gathering what an engine is shown: models, then observations, then facts and entries, and the
maxims as rules."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, MODEL, OBSERVATION, Note, Passage
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.engines import tokens
from pensieve.engines.base import Source
from pensieve.facts import statements
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.reflect import evidence, weights
from pensieve.reflect.evidence import Section
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.sentences import shorten
from pensieve.text.terms import terms

_RULE_TOKENS = 1024
_NOTE_OVERHEAD = 12  # Tokens for a note's id and title.
_LEAST_CUT = 40  # A passage is not cut to fewer tokens than this.
_MOST_FOR_WHOLE_SCOPE = 600  # Passages. More cannot fit any usual budget, and are not counted.
_NEWEST = 16

Wanted = tuple[Note, int]  # A note, and the position of one of its passages.


class Request(Record):
    question: str
    max_tokens: int = 2048
    recall_tokens: int = 2048  # For facts and entries.
    generated_tokens: int = 2048  # For observations and models.
    types: Collection[str] = EVIDENCE_TYPES
    chunks: bool = False
    schema: Mapping[str, Any] | None = None
    models: Sequence[Note] = ()  # Those that may be used.
    is_fresh: Callable[[Note], bool] = lambda _: False
    # The scope is itself the subject, so an LLM is shown its newest notes even if no word matches.
    background: bool = False
    previous: Sequence[Claim] = ()
    previous_text: str = ""  # Its footnote numbers are kept.
    look_for: Sequence[str] = ()
    urgent: Collection[str] = ()  # The notes that made a model stale.

    def may_cite(self, note: Note) -> bool:
        if note.type == MODEL:
            return note in self.models and self.is_fresh(note)
        return note.type in self.types


class Gathered(Record):
    question: Question
    sources: list[Source]
    rules: list[Source]


def evidence_for(view: View, request: Request) -> evidence.Evidence:
    return evidence.gather(
        view, request.question, request.types, look_for=request.look_for, urgent=request.urgent
    )


def gather(view: View, request: Request) -> Gathered:
    """Each layer within its own token budget, so that facts cannot crowd out the observations."""
    question, found = Question.parse(request.question), evidence_for(view, request)
    models = matching_models(view, question, request, request.generated_tokens // 2)
    wanted = list(_urgent(view, request, found))
    wanted += _in_turns(view, found.sections)
    newest = _newest(view, request.types) if request.background else []
    wanted += newest[: weights.URGENT_NOTES]
    wanted += ((match.note, match.position) for match in found.ranked)
    wanted += newest
    wanted += _whole_scope(view, request)

    observed = [entry for entry in wanted if entry[0].type == OBSERVATION]
    observations = within(view, observed, request.generated_tokens - _size(models))
    primary = [entry for entry in wanted if entry[0].type != OBSERVATION]
    primary = [entry for entry in primary if not _is_restated(view, entry, observations)]
    lower = within(view, primary, request.recall_tokens, chunks=request.chunks)
    shown = {source.note for source in lower}
    maxims = sorted(view.notes(["maxim"]), key=lambda note: note not in shown)
    return Gathered(question, [*models, *observations, *lower], _rules(view, maxims))


def within(
    view: View, wanted: Iterable[Wanted], budget: int, *, chunks: bool = False
) -> list[Source]:
    """As many of the passages as a token budget holds, gathered by note and in its order."""
    kept: dict[Note, dict[int, Passage]] = {}
    for note, position in dict.fromkeys(wanted):
        for at, passage in _to_show(view.content(note).passages, position, chunks=chunks):
            if at in kept.get(note, ()):
                continue
            overhead = 0 if note in kept else _NOTE_OVERHEAD
            cost = tokens.count(passage.text) + overhead
            if cost > budget >= _LEAST_CUT and not kept:
                chars = len(passage.text) * (budget - overhead) // cost
                passage, cost = passage._replace(text=shorten(passage.text, chars)), budget
            if cost <= budget:
                kept.setdefault(note, {})[at] = passage
                budget -= cost
        if budget < _NOTE_OVERHEAD:
            break
    sources = []
    for note, chosen in kept.items():
        passages = tuple(chosen[at] for at in sorted(chosen))
        sources.append(Source(note, view.content(note)._replace(passages=passages)))
    return sources


def _to_show(
    passages: Sequence[Passage], position: int, *, chunks: bool
) -> Iterator[tuple[int, Passage]]:
    """A passage and, with `chunks`, the original text that it was extracted from."""
    wanted = passages[position]
    if wanted.role != roles.ASIDE and not wanted.is_chunk:
        yield position, wanted
    for at, passage in enumerate(passages if chunks else ()):
        if passage.is_chunk and passage.headings == wanted.headings:
            yield at, passage


def all_of(view: View, note: Note) -> list[Wanted]:
    return [(note, at) for at in range(len(view.content(note).passages))]


def still_holding(view: View, claims: Sequence[Claim]) -> list[Claim]:
    """The claims whose sources are still there, in scope, and saying what was quoted."""
    notes = filter(None, (view.get(citation.id) for citation in cited_text.citations(claims)))
    return citations.check(claims, {note.id: view.content(note) for note in notes}).claims


def matching_models(view: View, question: Question, request: Request, budget: int) -> list[Source]:
    """The models that bear on the question. Of a stale one, only the claims that still hold."""
    found: list[tuple[float, Source]] = []
    for note in request.models:
        content = view.content(note)
        claims = cited_text.read(content.body)
        texts = [str(content.meta.get("source_query")), *(claim.text for claim in claims)]
        covers = question.coverage(set(terms(" ".join(texts))))
        if covers < weights.MODEL_MIN_COVERAGE or not claims:
            continue
        if request.is_fresh(note):
            found += ((covers, source) for source in within(view, all_of(view, note), budget // 2))
        else:
            leads = tuple(Passage(claim.text, 1) for claim in still_holding(view, claims)[:8])
            found.append((covers, Source(note, content._replace(passages=leads), stale=True)))
    chosen: list[Source] = []
    for _, source in sorted(found, key=lambda entry: -entry[0]):
        if source.content.passages and _size([*chosen, source]) <= budget:
            chosen.append(source)
    return chosen


def _urgent(view: View, request: Request, found: evidence.Evidence) -> Iterable[Wanted]:
    """The best passage of each of the newest notes that a refresh is for."""
    best = {match.note.id: match.position for match in reversed(found.ranked)}
    notes = [note for note in map(view.get, request.urgent) if note and note.type in request.types]
    notes = [note for note in notes if view.content(note).passages]
    notes.sort(key=lambda note: (note.id in best, note.date), reverse=True)
    return ((note, best.get(note.id, 0)) for note in notes[: weights.URGENT_NOTES])


def _in_turns(view: View, found: Sequence[Section]) -> list[Wanted]:
    """The evidence of each part, a piece of each in turn."""
    turns = []
    for section in found:
        for turn, match in enumerate(section.passages):
            turns.append((turn, [(match.note, match.position)]))
        for turn, history in enumerate(section.histories):
            names = [history.observation] if history.observation else sorted(history.sources)
            notes = filter(None, map(view.get, names))
            turns.append((turn, [entry for note in notes for entry in all_of(view, note)[:8]]))
    return [entry for _, entries in sorted(turns, key=lambda pair: pair[0]) for entry in entries]


def _whole_scope(view: View, request: Request) -> list[Wanted]:
    """Every passage in scope, if that fits: an LLM judges relevance better than words do."""
    if view.size(request.types).passages > _MOST_FOR_WHOLE_SCOPE:
        return []
    notes = sorted(view.notes(request.types), key=lambda note: note.date, reverse=True)
    everything = [entry for note in notes for entry in all_of(view, note)]
    primary = [note for note in notes if note.type != OBSERVATION]
    size = sum(_size([Source(note, view.content(note))]) + _NOTE_OVERHEAD for note in primary)
    return everything if size <= request.recall_tokens + request.generated_tokens else []


def _is_restated(view: View, wanted: Wanted, observations: Sequence[Source]) -> bool:
    """Whether the observations that are shown cite all that a passage of a fact says."""
    note, position = wanted
    if note.type not in FACT_TYPES or "original" in view.content(note).meta:
        return False
    drawing = (s for s in observations if any(name == note.id for name, _ in s.content.draws_on))
    whole = (s for s in drawing if len(s.content.passages) == len(view.content(s.note).passages))
    claims = [claim for source in whole for claim in cited_text.read(source.content.body)]
    fact_statements = statements.of_passage(view, note, view.content(note).passages[position])
    return all(any(statements.is_cited(one, claim) for claim in claims) for one in fact_statements)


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


def _newest(view: View, types: Collection[str]) -> list[Wanted]:
    by_day = sorted(view.notes(types), key=lambda note: note.date, reverse=True)[: _NEWEST * 10]
    by_day.sort(key=lambda note: (note.date, view.content(note).moment), reverse=True)
    return [(note, 0) for note in by_day[:_NEWEST]]


def _size(sources: Sequence[Source]) -> int:
    return sum(
        tokens.count(passage.text) for source in sources for passage in source.content.passages
    )
