"""The four look-ups of System 2. The built-in policy and an LLM use these same tools, on the same budget."""

from datetime import date
from typing import NamedTuple

from pensieve.ask.answer import Spent
from pensieve.ask.briefing import Reading
from pensieve.ask.budget import CALL, READ, SEARCH, Budget
from pensieve.bank.note import EVIDENCE_TYPES, FACT_TYPES, Note
from pensieve.routes import slow_notes
from pensieve.search import recall
from pensieve.search.ranking import Match, Ranker, best_first
from pensieve.search.relevance import Bearing, bearing
from pensieve.search.view import View

_RESULTS = 8


class Lead(NamedTuple):
    """A note that a look-up turned up, judged against the question."""

    match: Match
    bearing: Bearing
    via: str

    @property
    def note(self) -> Note:
        return self.match.note


class Exploration:
    def __init__(self, view: View, question: str) -> None:
        self.view = view
        self.budget = Budget(view.bank.config)
        self.ranker = Ranker(view, question, today=date.today())
        self.question = self.ranker.question
        self.leads: dict[str, Lead] = {}
        self.read_ids: list[str] = []
        self.trace: list[str] = []

    def match(self, text: str) -> list[Lead]:
        """Notes whose id, title, tags, headings or conclusion share words with `text`."""
        self.budget.spend()
        return self._turned_up(
            f"match “{text}”", self._ranker(text).rank(_RESULTS, nodes=True), "graph", text
        )

    def search(self, text: str) -> list[Lead]:
        self.budget.spend(SEARCH)
        return self._turned_up(
            f"search “{text}”", recall.search(self._ranker(text), _RESULTS), "search", text
        )

    def links(self, note: Note, via: str = "graph") -> list[Lead]:
        """Notes that `note` links to or draws on, and notes that link to it."""
        self.budget.spend()
        linked = [neighbour.note for neighbour in self.view.neighbours(note)]
        linked += filter(None, map(self.view.find, self.view.sources(note)))
        evidence = [other for other in dict.fromkeys(linked) if other.type in EVIDENCE_TYPES][:100]
        return self._turned_up(
            f"links of {note.id}",
            best_first(list(map(self.ranker.match, evidence)))[:_RESULTS],
            via,
        )

    def read(self, note: Note) -> Reading:
        self.budget.spend(READ)
        lead = self.leads.get(note.id) or self._lead(self.ranker.match(note), "graph")
        self.budget.found(note.id not in self.read_ids)
        if note.id not in self.read_ids:
            self.read_ids.append(note.id)
        self.trace.append(f"read {note.id}: covers {lead.bearing.spread:.0%} of the question")
        return Reading(note, self.view.content(note))

    def resume(self, slow_note: Note) -> list[Lead]:
        """Start from a slow note's clues. One that Pensieve wrote only quotes other notes, so it need not be read."""
        if not slow_notes.is_untouched(self.view, slow_note):
            self.read(slow_note)
        return self.links(slow_note, via="slow") if self.budget.allows(CALL) else []

    def ranked(self, *, read: bool) -> list[Lead]:
        """The leads that have been read, or that have not, best first."""
        leads = (lead for lead in self.leads.values() if (lead.note.id in self.read_ids) == read)
        return sorted(leads, key=lambda lead: (-lead.match.score, lead.note.id))

    def spent(self, llm_calls: int = 0) -> Spent:
        return Spent(**self.budget.spent, llm_calls=llm_calls)

    def _ranker(self, text: str) -> Ranker:
        return (
            self.ranker
            if text == self.question.text
            else Ranker(self.view, text, today=date.today())
        )

    def _lead(self, match: Match, via: str) -> Lead:
        earlier = self.leads.get(match.note.id)
        if earlier and not match.similar and match.score <= earlier.match.score:
            return earlier
        lead = self.leads[match.note.id] = Lead(
            match, bearing(self.question, match), earlier.via if earlier else via
        )
        return lead

    def _consolidated(self, match: Match) -> Match:
        """A fact's observation in its place, where that knows of repeats or of a later change."""
        observations = (
            self.view.observations_of(match.note) if match.note.type in FACT_TYPES else []
        )
        if len(observations) != 1 or len(self.view.sources(observations[0])) < 2:
            return match
        observed = self.ranker.match(observations[0])
        return observed._replace(score=max(observed.score, match.score))

    def _turned_up(
        self, step: str, matches: list[Match], via: str, text: str | None = None
    ) -> list[Lead]:
        if text not in (None, self.question.text):
            matches = [self.ranker.match(match.note) for match in matches]
        matches = list(
            {found.note.id: found for found in map(self._consolidated, matches)}.values()
        )
        new = sum(match.note.id not in self.leads for match in matches)
        self.budget.found(new > 0)
        self.trace.append(f"{step}: {len(matches)} found, {new} new")
        return [self._lead(match, via) for match in matches]
