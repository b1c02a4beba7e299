"""The four look-ups of System 2. The built-in policy and an LLM use them with the same budget."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from pensieve.answer.ask.answer import Briefing, Spent
from pensieve.answer.ask.budget import CALL, READ, SEARCH, Budget, Refused
from pensieve.bank.note import EVIDENCE_TYPES, FACTS_AND_OBSERVATIONS, Note
from pensieve.search.ranking.confidence import ANSWERED
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker, best_first, best_of_each_note
from pensieve.search.view import Place, View
from pensieve.text.question import Question

_RESULTS = 8  # The most notes that a look-up lists.
_NODES = 20  # The most passages that a graph look-up considers.
_LINKED = 30


class Exploration:
    def __init__(
        self,
        view: View,
        question: Question,
        skip: Collection[Place] = (),
        *,
        by_meaning: bool = True,
    ) -> None:
        self.view = view
        self.budget = Budget(view.bank.config)
        self.has_facts = view.has_any(FACTS_AND_OBSERVATIONS)
        searched = question
        if self.has_facts:  # Most banks have none, and are spared loading the code for them.
            from pensieve.facts import fact_matches

            searched = fact_matches.with_lone_characters(view, question)
        self.ranker = Ranker(view, searched, skip=skip, by_meaning=by_meaning)
        self.asked, self.question = question, self.ranker.question
        self.via: dict[str, str] = {}  # For each note id, the kind of look-up that first found it.
        self.read_notes: list[Note] = []
        self.trace: list[str] = []
        self.undated: Question | None = None  # The question without its period, if that is settled.
        self._is_resumed = False
        self._found: set[Hit] = set()

    @property
    def hits(self) -> list[Hit]:
        """Every passage found so far, scored against the question, best first."""
        return best_first(self._found)

    def match(self, text: str) -> list[Hit]:
        """Look up the notes whose title, tags, headings or conclusion share words with `text`."""
        self.budget.spend()
        return self._turned_up(f"match “{text}”", self._ranker(text).by_node(_NODES), "graph")

    def search(self, text: str) -> list[Hit]:
        self.budget.spend(SEARCH)
        ranker = self._ranker(text)
        found = ranker.by_words(notes=_RESULTS)
        if self.has_facts:  # Many long entries must not hide one short fact.
            found += ranker.by_words(types=FACTS_AND_OBSERVATIONS)
        return self._turned_up(f"search “{text}”", found, "search")

    def links(self, note: Note, via: str = "graph") -> list[Hit]:
        """Look up the notes that `note` links to or draws on, and those that link to it."""
        self.budget.spend()
        linked = [neighbour.note for neighbour in self.view.neighbours(note)]
        linked += filter(None, map(self.view.find, self.view.sources(note)))
        return self._best_passages(f"links of {note.id}", linked, via)

    def read(self, note: Note) -> None:
        self.budget.spend(READ)
        self.budget.found(note not in self.read_notes)
        self.via.setdefault(note.id, "graph")
        if note not in self.read_notes:
            self.read_notes.append(note)
        self.trace.append(f"read {note.id}")

    @property
    def reads_left(self) -> int:
        return min(self.budget.limits[kind] - self.budget.spent[kind] for kind in (READ, CALL))

    def read_within_budget(self, notes: Sequence[Note]) -> list[Note]:
        """Read as many of the notes as the budget allows, and return those that have been read."""
        with suppress(Refused):
            for note in dict.fromkeys(notes):
                if note not in self.read_notes:
                    self.read(note)
        return [note for note in dict.fromkeys(notes) if note in self.read_notes]

    def consider(self, note: Note) -> None:
        """Add a note's best passages to the hits, without a look-up."""
        self._found.update(self.ranker.best_in(note))

    def resume(self, slow_note: Note) -> list[Note]:
        """Return the notes that a slow note names.

        The slow note is read only if a person wrote in it. Otherwise it holds nothing but quotes.
        """
        from pensieve.answer.routes import slow_notes

        self._is_resumed = True
        if not slow_notes.is_untouched(self.view, slow_note):
            self.read(slow_note)
        if not self.budget.allows(CALL):
            return []
        self.budget.spend()
        named = slow_notes.named_notes(self.view, slow_note)
        self._best_passages(f"clues of {slow_note.id}", named, "slow")
        return named

    def accounted(self, found: Briefing, llm_calls: int = 0) -> Briefing:
        """Return the briefing with how its first source was found, the cost, and why it ended."""
        via = "search" if self.budget.spent[SEARCH] else "graph"
        if found.sources:
            via = self.via.get(found.sources[0], via)
        stopped = "budget" if self.budget.ran_out else "no_new_information"
        return found._replace(
            via="slow" if self._is_resumed else via,
            spent=Spent(**self.budget.spent, llm_calls=llm_calls),
            stopped=found.stopped if found.fit == ANSWERED else stopped,
            trace=self.trace,
        )

    def _ranker(self, text: str) -> Ranker:
        if text == self.question.text:
            return self.ranker
        return Ranker(self.view, self.view.question(text))

    def _best_passages(self, step: str, notes: Sequence[Note], via: str) -> list[Hit]:
        evidence = [note for note in dict.fromkeys(notes) if note.type in EVIDENCE_TYPES]
        found = [hit for note in evidence[:_LINKED] for hit in self.ranker.best_in(note)]
        return self._turned_up(step, best_first(found), via)

    def _turned_up(self, step: str, hits: Sequence[Hit], via: str) -> list[Hit]:
        """Record a look-up's hits, and return the best passage of each of its top notes."""
        self._found.update(self.ranker.judge(hit.place for hit in hits))
        new = {hit.note.id for hit in hits} - self.via.keys()
        self.via.update(dict.fromkeys(new, via))
        self.budget.found(bool(new))
        listed = best_of_each_note(hits)
        self.trace.append(f"{step}: {len(listed)} found, {len(new)} new")
        return listed[:_RESULTS]
