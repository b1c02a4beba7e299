"""Choosing the sources that an LLM or an agent is shown, within token budgets.

They come in layers: models, then observations, then facts and entries. Maxims are given as rules.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pensieve.bank.note import (
    BRANCHES,
    EVIDENCE_TYPES,
    FACT_TYPES,
    MODEL,
    OBSERVATION,
    Note,
    Passage,
)
from pensieve.bank.scope import EVERYTHING
from pensieve.claims import citations, cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines import tokens
from pensieve.engines.base import Source
from pensieve.facts import fact_matches, histories, statements
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.reflect import selection, weights
from pensieve.reflect.selection import Selection
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.sentences import shorten
from pensieve.text.terms import terms

_RULE_TOKENS = 1024
NOTE_OVERHEAD = 12  # Tokens for a note's id and title.
_LEAST_CUT = 40  # A passage is not cut to fewer tokens than this.
_NEWEST = 300  # As many notes as any usual budget can hold.
_HISTORY_PASSAGES = 8

PassageRef = tuple[Note, int]  # A note, and the position of one of its passages.


class Request(Record):
    """A question to answer, with its budgets and the notes that may be used."""

    question: str
    max_tokens: int = 2048
    recall_tokens: int = 2048  # For facts and entries.
    generated_tokens: int = 2048  # For observations and models.
    types: Collection[str] = EVIDENCE_TYPES
    chunks: bool = False
    schema: Mapping[str, Any] | None = None
    models: Sequence[Note] = ()  # Those that may be used.
    is_fresh: Callable[[Note], bool] = lambda _: False
    # The scope is itself the subject, so its few newest notes go before weaker matches.
    background: bool = False
    previous: Sequence[Claim] = ()
    previous_text: str = ""  # Its footnote numbers are kept.
    look_for: Sequence[str] = ()
    urgent: Collection[str] = ()  # The notes that made a model stale.
    paths: Sequence[str] = ()  # Patterns for the source files that may be read.
    # The passages that changed since `previous` was written. If given, they are all that is shown.
    changes: Sequence[PassageRef] | None = None
    borrowed: Sequence[Source] = ()  # Sources from outside the bank, which may be cited too.

    def may_cite(self, note: Note) -> bool:
        if note.type == MODEL:
            return note in self.models and self.is_fresh(note)
        return note.type in self.types


class Gathered(Record):
    question: Question
    sources: list[Source]
    rules: list[Source]


def gather(view: View, request: Request) -> Gathered:
    """The sources and rules for a request: the best by words and meaning, and then the newest.

    Observations and facts have separate budgets. An untagged maxim is a rule in every scope.
    """
    question = Question.parse(request.question)
    found = selection.select(view, request.question, request.types, request.look_for)
    models = matching_models(view, question, request, request.generated_tokens // 2)
    wanted = [(one.note, one.position) for one in selection.news(found.ranker, request.urgent)]
    wanted += _with_histories(view, found)
    recent = newest(view, view.notes(request.types), _NEWEST)
    wanted += ((note, 0) for note in recent[: weights.URGENT_NOTES] if request.background)
    wanted += ((match.note, match.position) for match in found.ranked)
    wanted += (passage for note in recent for passage in all_of(view, note))
    if request.changes is not None:
        wanted = list(request.changes)

    observed = [entry for entry in wanted if entry[0].type == OBSERVATION]
    observations = within(view, observed, request.generated_tokens - size(models))
    primary = [entry for entry in wanted if entry[0].type != OBSERVATION]
    primary = [entry for entry in primary if not _is_restated(view, entry, observations)]
    lower = within(view, primary, request.recall_tokens, chunks=request.chunks)
    shown = {source.note for source in lower}
    untagged = (note for note in view.under(EVERYTHING).notes(["maxim"]) if note.tags == ())
    maxims = sorted(
        dict.fromkeys([*view.notes(["maxim"]), *untagged]), key=lambda n: n not in shown
    )
    return Gathered(question, [*models, *observations, *lower], _rules(view, maxims))


def within(
    view: View, wanted: Iterable[PassageRef], budget: int, *, chunks: bool = False
) -> list[Source]:
    """As many of the passages as fit in `budget` tokens, grouped by note."""
    kept: dict[Note, dict[int, Passage]] = {}
    for note, position in dict.fromkeys(wanted):
        for at, passage in _to_show(view.content(note).passages, position, chunks=chunks):
            if at in kept.get(note, ()):
                continue
            overhead = 0 if note in kept else NOTE_OVERHEAD
            cost = tokens.count(passage.text) + overhead
            if cost > budget >= _LEAST_CUT and not kept:
                chars = len(passage.text) * (budget - overhead) // cost
                passage, cost = passage._replace(text=shorten(passage.text, chars)), budget
            if cost <= budget:
                kept.setdefault(note, {})[at] = passage
                budget -= cost
        if budget < NOTE_OVERHEAD:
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


def all_of(view: View, note: Note) -> list[PassageRef]:
    """A reference to each passage of a note."""
    return [(note, at) for at in range(len(view.content(note).passages))]


def still_holding(
    view: View, claims: Sequence[Claim], code_paths: set[str] | None = None
) -> list[Claim]:
    """The claims whose sources still exist, are in scope, and have the quoted words.

    `code_paths` are the source files that may be quoted; by default, all.
    """
    cited = cited_text.citations(claims)
    notes = filter(None, (view.get(citation.id) for citation in cited))
    sources = {note.id: view.content(note) for note in notes}
    return citations.check(claims, sources | quotes.as_sources(view, cited, code_paths)).claims


def matching_models(view: View, question: Question, request: Request, budget: int) -> list[Source]:
    """The models that cover the question and fit `budget`. A stale one keeps only valid claims."""
    found: list[tuple[float, Source]] = []
    for note in request.models:
        content = view.content(note)
        has_two_texts = len(content.meta.get(BRANCHES, ())) > 1  # Until it is next written.
        claims = [] if has_two_texts else cited_text.read(content.body)
        texts = [str(content.meta.get("source_query")), *(claim.text for claim in claims)]
        covers = question.coverage(set(terms(" ".join(texts))))
        if covers < weights.MODEL_MIN_COVERAGE or not claims:
            continue
        if request.is_fresh(note):
            found += ((covers, source) for source in within(view, all_of(view, note), budget // 2))
        else:
            leads = tuple(
                Passage(claim.text, 1) for claim in still_holding(view, claims, set())[:8]
            )
            found.append((covers, Source(note, content._replace(passages=leads), stale=True)))
    chosen: list[Source] = []
    for _, source in sorted(found, key=lambda entry: -entry[0]):
        if source.content.passages and size([*chosen, source]) <= budget:
            chosen.append(source)
    return chosen


def _with_histories(view: View, found: Selection) -> Iterator[PassageRef]:
    """Yield the best passages. A fact comes with its observation, or with what replaced it."""
    for match in found.best:
        yield match.note, match.position
        if selection.is_entry(match):
            continue
        said = fact_matches.statements_in(found.ranker, match)
        for history in histories.of_statements(view, said):
            names = [history.observation] if history.observation else sorted(history.sources)
            for note in filter(None, map(view.get, names)):
                yield from all_of(view, note)[:_HISTORY_PASSAGES]


def _is_restated(view: View, wanted: PassageRef, observations: Sequence[Source]) -> bool:
    """Whether a fact's passage is redundant: observations shown in full cite all its statements."""
    note, position = wanted
    if note.type not in FACT_TYPES or "original" in view.content(note).meta:
        return False
    claims: list[Claim] = []
    for observation in observations:
        shown = observation.content
        draws_on_fact = any(name == note.id for name, _ in shown.draws_on)
        if draws_on_fact and len(shown.passages) == len(view.content(observation.note).passages):
            claims += cited_text.read(shown.body)
    for statement in statements.of_passage(view, note, view.content(note).passages[position]):
        if not any(statements.is_cited(statement, claim) for claim in claims):
            return False
    return True


def _rules(view: View, maxims: Sequence[Note]) -> list[Source]:
    """The lead of each maxim, for as many as fit the budget for rules."""
    rules: list[Source] = []
    room = _RULE_TOKENS
    for note in maxims:
        room -= tokens.count(note.title + note.lead)
        if room >= 0:
            rules.append(
                Source(note, view.content(note)._replace(passages=(Passage(note.lead, 1),)))
            )
    return rules


def newest(view: View, notes: Iterable[Note], most: int) -> list[Note]:
    """Return up to `most` of the notes, the latest first."""
    by_day = sorted(notes, key=lambda note: note.date, reverse=True)
    if len(by_day) > most > 0:
        by_day = [note for note in by_day if note.date >= by_day[most - 1].date]
    return sorted(by_day, key=lambda note: statements.when(view, note), reverse=True)[:most]


def that_fit(groups: Iterable[Sequence[Claim]], max_tokens: int) -> list[Claim]:
    """Return the claims of each group that fits whole in the room that earlier groups leave."""
    kept: list[Claim] = []
    for group in groups:
        new = [claim for claim in group if claim not in kept]
        headed = {claim.section for claim in kept}
        shown = [claim._replace(section="") if claim.section in headed else claim for claim in new]
        cost = size_of(shown)
        if cost <= max_tokens:
            kept += new
            max_tokens -= cost
    return kept


def size_of(claims: Sequence[Claim]) -> int:
    """Return the tokens that the claims take, with their headings and footnotes."""
    return tokens.count(cited_text.render(claims))


def size(sources: Sequence[Source]) -> int:
    """The tokens in the sources' passages."""
    return sum(
        tokens.count(passage.text) for source in sources for passage in source.content.passages
    )
