"""The evidence for whoever writes an answer, be it an LLM or the calling agent.

It comes in this order: models, then observations, then facts and entries, then source files.
Maxims are given as rules.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from pensieve.bank.note import BRANCHES, FACT_TYPES, MODEL, OBSERVATION, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.engines import tokens
from pensieve.facts import fact_matches
from pensieve.facts.observations import is_worth_showing, showing_all
from pensieve.formats import roles
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.history import histories, statements
from pensieve.models.reflect import checking, excerpts, selection, weights
from pensieve.models.reflect.code_files import CodeFiles
from pensieve.models.reflect.excerpts import Page, is_code, size, within
from pensieve.models.reflect.request import Request
from pensieve.models.reflect.selection import Selection
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

LOOK_UPS = 12  # The most that one writer may make.
_RULE_TOKENS = 1024
_SMALLEST_PAGE = 1024  # In tokens.
_NEWEST = 300  # As many notes as any usual budget can hold.
_HISTORY_PASSAGES = 8


class Dossier:
    """What one writer has been given, and the look-ups that can add to it.

    It reads through the view, so only in scope. With `any_code`, the writer may quote every
    tracked file, and not only the request's `paths`.
    """

    def __init__(self, view: View, request: Request, *, any_code: bool = False) -> None:
        self.view, self.request = view, request
        self.code = CodeFiles(view, request.paths, request.recall_tokens)
        self.quotable_code = None if any_code else self.code.paths
        self.given = self.models(request.question)
        self.given += self._within_budgets(request.changes or self._most_wanted(), size(self.given))
        self.given += self.code.search(request.question)
        self.rules = self._rules()
        cited = filter(request.may_cite, checking.notes_cited(view, request.previous))
        self.previous = checking.check(view, request.previous, cited, self.quotable_code).claims

    @property
    def is_empty(self) -> bool:
        """Whether a writer has nothing to read, to look up or to build on."""
        has_sources = self.view.has_any(self.request.types) or self.request.paths
        return not (has_sources or self.given or self.previous)

    def give(self, hits: list[Hit]) -> list[Hit]:
        """Record that the writer is given these passages, and return them."""
        self.given += hits
        return hits

    def may_cite(self, note: Note) -> bool:
        return self.view.get(note.id) is not None and self.request.may_cite(note)

    def omitted(self) -> list[Note]:
        """Return the notes in scope that the writer has not been given in full, newest first."""
        whole = set()
        for note in _shown_in_full(self.given):
            whole.add(note.id)
            whole.update(self.view.sources(note) if note.type == OBSERVATION else ())
        return [note for note in self.in_scope() if note.id not in whole]

    def in_scope(self) -> list[Note]:
        """Return the notes that are evidence, newest first.

        An observation only restates its facts, so it is left out if they are evidence too.
        """
        types = set(self.request.types)
        if not types.isdisjoint(FACT_TYPES):
            types.discard(OBSERVATION)
        return sorted(self.view.notes(types), key=lambda note: note.date, reverse=True)

    def pages(self, notes: Sequence[Note]) -> Iterator[Page]:
        """Yield the notes in order, as many at a time as fit both of the request's budgets."""
        request = self.request
        budget = max(request.recall_tokens + request.generated_tokens, _SMALLEST_PAGE)
        return excerpts.pages(self.view, notes, budget, chunks=request.chunks)

    def search(self, words: str, types: Collection[str]) -> list[Hit]:
        """Return the best passages for other words, from those of the types that are evidence."""
        types = [kind for kind in types if kind in self.request.types]
        found = selection.select(self.view, words, types)
        wanted = [*self._with_histories(found), *found.ranked]
        return self._within_budgets([hit for hit in wanted if hit.note.type in types])

    def models(self, words: str) -> list[Hit]:
        """Return the other models that cover the words, within half the budget for generated text."""
        view, question = self.view, Question.parse(words)
        coverage = {note: _coverage(view, question, note) for note in view.notes([MODEL])}
        budget = self.request.generated_tokens // 2
        chosen: list[Hit] = []
        for note in sorted(coverage, key=lambda note: -coverage[note]):
            if coverage[note] >= weights.MODEL_MIN_COVERAGE and self.request.accepts_model(note):
                own = within(Hit.all_in(view, note), budget // 2)
                chosen += own if size([*chosen, *own]) <= budget else ()
        return chosen

    def read(self, note: Note) -> list[Hit]:
        """Return as much of a note as fits, the passages that match the question first."""
        view, request = self.view, self.request
        best = Ranker(view, view.question(request.question), request.types).within(note)
        wanted = [*best, *Hit.all_in(view, note)]
        return within(wanted, request.recall_tokens, chunks=request.chunks)

    def _most_wanted(self) -> list[Hit]:
        """Return what made a model stale, then the best matches, and then the newest notes."""
        view, request = self.view, self.request
        found = selection.select(view, request.question, request.types, request.look_for)
        recent = [
            Hit.all_in(view, note) for note in newest(view, view.notes(request.types), _NEWEST)
        ]
        wanted = selection.news(found.ranker, request.urgent)
        wanted += self._with_histories(found)
        if request.background:
            wanted += (hit for own in recent[: weights.URGENT_NOTES] for hit in own[:1])
        wanted += found.ranked
        wanted += (hit for own in recent for hit in own)
        return list(filter(self._is_worth_showing, wanted))

    def _is_worth_showing(self, hit: Hit) -> bool:
        """Whether to show a passage. An observation's claim may give way to its facts."""
        if hit.note.type != OBSERVATION or hit.role != roles.CLAIM:
            return True
        return is_worth_showing(self.view, hit.note, lambda fact: fact.type in self.request.types)

    def _with_histories(self, found: Selection) -> Iterator[Hit]:
        """Yield the best passages. A fact comes with its observation, or with what replaced it."""
        for match in found.best:
            yield match
            if match.is_of_an_entry:
                continue
            said = fact_matches.statements_in(found.ranker, match)
            for history in histories.of_statements(self.view, said):
                observed = OBSERVATION in found.ranker.types and showing_all(self.view, history)
                for note in [observed] if observed else self.view.each(sorted(history.sources)):
                    yield from Hit.all_in(self.view, note)[:_HISTORY_PASSAGES]

    def _within_budgets(self, wanted: Sequence[Hit], spent: int = 0) -> list[Hit]:
        """Return the observations that fit their budget, and then the rest that fit theirs.

        `spent` is what models have taken of the first. A fact that is restated in full is left out.
        """
        request = self.request
        observed = [hit for hit in wanted if hit.note.type == OBSERVATION]
        observations = within(observed, request.generated_tokens - spent)
        restating = list(_shown_in_full(observations))
        others = (hit for hit in dict.fromkeys(wanted) if hit.note.type != OBSERVATION)
        new = (hit for hit in others if not _is_restated(hit, restating))
        return observations + within(new, request.recall_tokens, chunks=request.chunks)

    def _rules(self) -> list[Hit]:
        """Return the leads of as many maxims as fit. An untagged one is a rule in every scope."""
        untagged = [
            note for note in self.view.under(EVERYTHING).notes(["maxim"]) if note.tags == ()
        ]
        maxims = dict.fromkeys([*self.view.notes(["maxim"]), *untagged])
        given = {hit.note for hit in self.given}
        rules = []
        room = _RULE_TOKENS
        for note in sorted(maxims, key=lambda note: note not in given):
            room -= tokens.count(note.title + note.lead)
            if room >= 0:
                rules.append(Hit.saying(self.view, note, note.lead))
        return rules


def newest(view: View, notes: Iterable[Note], most: int) -> list[Note]:
    """Return up to `most` of the notes, the latest first."""
    by_day = sorted(notes, key=lambda note: note.date, reverse=True)
    if len(by_day) > most > 0:
        by_day = [note for note in by_day if note.date >= by_day[most - 1].date]
    return sorted(by_day, key=lambda note: statements.when(view, note), reverse=True)[:most]


def _shown_in_full(hits: Iterable[Hit]) -> Iterator[Note]:
    for own in excerpts.by_note(hit for hit in hits if not is_code(hit)):
        view, note = own[0].view, own[0].note
        if set(filter(excerpts.is_evidence, Hit.all_in(view, note))) <= set(own):
            yield note


def _coverage(view: View, question: Question, model: Note) -> float:
    """Return how much of a question a model's query and claims cover, or 0 if it has no claims."""
    content = view.content(model)
    has_two_texts = len(content.meta.get(BRANCHES, ())) > 1  # Until it is next written.
    claims = [] if has_two_texts else cited_text.read(content.body)
    texts = [str(content.meta.get("source_query")), *(claim.text for claim in claims)]
    return question.coverage(set(terms(" ".join(texts)))) if claims else 0.0


def _is_restated(hit: Hit, observations: Sequence[Note]) -> bool:
    """Whether the observations cite all the statements in a fact's passage."""
    view = hit.view
    if hit.note.type not in FACT_TYPES or "original" in view.content(hit.note).meta:
        return False
    claims: list[Claim] = []
    for observation in observations:
        content = view.content(observation)
        if hit.note.id in dict(content.draws_on):
            claims += cited_text.read(content.body)
    cited = {one.name for claim in claims for one in statements.behind(view, claim, [hit.note.id])}
    return all(one.name in cited for one in statements.of_passage(view, hit.note, hit.passage))
