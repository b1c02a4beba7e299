"""Ranking a route's passage against the others that its question finds today."""

from collections.abc import Collection

from pensieve.bank.files import digest
from pensieve.bank.note import ENTRY_TYPES, FACTS_AND_OBSERVATIONS, Note
from pensieve.facts import corrections, timeline
from pensieve.formats import roles
from pensieve.routes.table import LIVE, OVERTAKEN, RIVAL_CHARS, UNCONFIRMED
from pensieve.search.view import Place, View
from pensieve.select import choose, confidence, weights
from pensieve.select.ranker import Match, Ranker, best_of_each_note
from pensieve.text.question import Question


class Contest:
    def __init__(
        self, view: View, question: Question, note: Note, position: int, skip: set[Place]
    ) -> None:
        self._note = note
        self._ranker = ranker = Ranker(view, question, by_meaning=False, skip=skip, dated=False)
        found = ranker.search(notes=2) + ranker.search(types=FACTS_AND_OBSERVATIONS)
        self._matches = ranker.judge(m.place for m in found if m.role != roles.CLAIM)
        whole = choose.conclusion(ranker, note)
        own = ranker.within(note) if whole else ranker.judge([(note.row, position)])
        self._own = own[0] if own else None
        comparable = self._matches if note.type in ENTRY_TYPES else self._entries()
        self._correction = self._own and corrections.newer_correction(ranker, self._own, comparable)

    def state_by_words(self) -> str:
        """The state of a route that no reader has confirmed."""
        is_entry = self._note.type in ENTRY_TYPES
        if self._own is None or self._correction or (not is_entry and self._has_later_facts()):
            return OVERTAKEN
        leading = choose.if_any_relevant(
            self._ranker, self._matches if is_entry else self._entries()
        )
        if leading and self._beats_own(leading[0]):
            return OVERTAKEN
        ranked = [self._own, *(match for match in self._entries() if match != self._own)]
        is_sure = not is_entry or confidence.outcome(self._ranker, ranked) == confidence.ANSWERED
        return LIVE if is_sure else UNCONFIRMED

    def others(self) -> list[Match]:
        """The best passage of each other note: a newer one that may correct it, then by rank."""
        ranked = [match for match in best_of_each_note(self._matches) if match.note != self._note]
        return list(dict.fromkeys(filter(None, [self._correction, *ranked])))

    def new_rival(self, known: Collection[str]) -> list[str]:
        """The id and line of a passage that beats or corrects the confirmed one, and is not `known`."""
        for match in self.others()[: weights.RIVALS_WATCHED]:
            is_a_rival = match == self._correction or self._beats_own(match)
            is_new = self.name_of(match) not in known
            if is_a_rival and is_new and confidence.is_relevant(self._ranker.question, match):
                return [match.note.id, str(self._ranker.passage(match).line)]
        return []

    def name_of(self, match: Match) -> str:
        """A short hash of a rival. It changes when the rival's words do."""
        return digest(f"{match.note.id} {self._ranker.passage(match).text}", RIVAL_CHARS)

    def _beats_own(self, match: Match) -> bool:
        return self._own is None or match.score > self._own.score * weights.ROUTE_OVERRIDE_FACTOR

    def _entries(self) -> list[Match]:
        return [match for match in self._matches if match.note.type in ENTRY_TYPES]

    def _has_later_facts(self) -> bool:
        """Whether the question's timeline has another topic, or no longer has this fact."""
        facts = timeline.build(self._ranker, self._matches, weights.FACTS_SHOWN)
        if facts is None:
            return False
        behind = {self._note.id, *self._ranker.view.sources(self._note)}
        current = (statement for history in facts.histories for statement in history.statements)
        has_another = any(history.sources.isdisjoint(behind) for history in facts.histories)
        is_in_doubt = has_another or facts.is_unjudged
        return is_in_doubt or all(statement.source not in behind for statement in current)
