"""Finding the evidence for each part of a query: passages of entries, and histories of facts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note
from pensieve.facts import fact_matches, histories
from pensieve.facts.histories import FactHistory
from pensieve.facts.statements import Statement
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.reflect import entry_evidence, fact_evidence, instruction, weights
from pensieve.reflect.instruction import Part
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.ranker import Match, Ranker, best_first
from pensieve.text import asked_time
from pensieve.text.question import Question
from pensieve.text.terms import terms

_PRONOUN = r"(?i)(?:s?he|they|his|her|their)\b|[他她]"


class Section(Record):
    """The evidence for one part of a query."""

    title: str
    passages: list[Match]  # Those that must not be crowded out come first.
    histories: list[FactHistory]  # Newest first.


class Evidence(Record):
    sections: list[Section]
    gaps: list[str]  # The titles of the parts with no evidence.
    ranked: list[Match]  # Every search result for the whole question, for an LLM to judge.


class _Candidate(Record):
    score: float
    match: Match
    ranker: Ranker  # The search that found it.

    @property
    def place(self) -> tuple[str, int]:
        return self.match.note.id, self.match.position


def gather(
    view: View,
    query: str,
    types: Collection[str],
    *,
    look_for: Sequence[str] = (),
    urgent: Collection[str] = (),
) -> Evidence:
    """The evidence for each part of `query`.

    `look_for` are further words to search for. `urgent` are the ids of the notes that made a model
    stale, which come first.
    """
    if view.days and (named := asked_time.named_in(query, date.today())):
        query = named.cut_from(query)  # The view has narrowed to it, so it is not searched for.
    asked = instruction.read(query, look_for)
    wanted = [asked.subject, *(part.searches[0] for part in asked.parts)]
    whole = Ranker(view, view.question(" ".join(wanted)), types)
    ranked = whole.search(notes=weights.CANDIDATE_NOTES)
    search = _Search(whole, _subject(whole, asked.subject, ranked), asked.exclusions, urgent)
    found = [search.for_part(part) for part in asked.parts]
    assigned = _assign_to_parts(found)
    used_notes = {candidate.match.note.id for candidates in assigned for candidate in candidates}
    sections = []
    for part, candidates in zip(asked.parts, assigned, strict=True):
        entries: list[Match] = []
        facts: list[Statement] = []
        observed: list[FactHistory] = []
        for candidate in candidates:
            if _is_entry(candidate.match):
                entries.append(candidate.match)
            elif candidate.match.role == roles.CLAIM:
                observed += _histories_of_claim(candidate.ranker, candidate.match)
            else:
                facts += fact_matches.statements_in(candidate.ranker, candidate.match)
        for match in search.follow_ups(facts):
            if match.note.id not in used_notes:
                used_notes.add(match.note.id)
                facts += fact_matches.statements_in(whole, match)
        passages = choose.distinct(view, _urgent_first(entries, urgent))
        sections.append(
            Section(part.title, passages, histories.of_statements(view, facts) + observed)
        )
    gaps = [part.title for part, own in zip(asked.parts, found, strict=True) if not own]
    return Evidence(sections, gaps, ranked)


class _Search:
    """Searches for the parts of one query, with its subject and exclusions applied to each."""

    def __init__(
        self, whole: Ranker, subject: Question, exclusions: Sequence[Part], urgent: Collection[str]
    ) -> None:
        self._whole, self._view, self._subject = whole, whole.view, subject
        self._unwanted = [self._ranker(part.title) for part in exclusions]
        notes = sorted(self._view.notes(whole.types), key=lambda note: note.date, reverse=True)
        self._facts = [note for note in notes if note.type in FACT_TYPES]
        self._urgent = [note for note in notes if note.id in urgent][: weights.CANDIDATE_NOTES]
        self._newest = [note for note in notes[: weights.NEWEST_NOTES] if note.date]

    def for_part(self, part: Part) -> list[_Candidate]:
        """The passages that are evidence for a part, each once, best first."""
        ranker = self._ranker(part.searches[0])
        found = list(self._by_question(ranker))
        for text in part.searches[1:]:  # A scrap of a sentence has words, but little meaning.
            found += self._by_question(
                Ranker(self._view, self._view.question(text), ranker.types, by_meaning=False)
            )
        for hint in part.hints:
            found += self._by_hint(hint, ranker)
        best: dict[tuple[str, int], _Candidate] = {}
        for one in sorted(found, key=lambda one: (-one.score, one.place)):
            best.setdefault(one.place, one)
        on_subject = (one for one in best.values() if self._is_on_subject(one.match))
        return [one for one in on_subject if not self._is_excluded(one.match)]

    def follow_ups(self, fact_statements: Sequence[Statement]) -> Iterator[Match]:
        """Later facts with the same tags that may update these statements."""
        for statement in fact_statements[: weights.CANDIDATE_NOTES]:
            later = fact_evidence.follow_ups(self._whole, self._subject, statement)
            yield from (match for match in later if not self._is_excluded(match))

    def _ranker(self, text: str) -> Ranker:
        if text == self._whole.question.text.strip():
            return self._whole
        return Ranker(self._view, self._view.question(text), self._whole.types)

    def _candidates(self, ranker: Ranker) -> tuple[list[Match], list[Match]]:
        """Candidate passages of entries, and of facts. The newest notes are always included."""
        matches = ranker.search(notes=weights.CANDIDATE_NOTES)
        for note in (*self._urgent, *self._newest):
            matches += ranker.best_in(note)
        matches = best_first(set(matches))
        # An observation's claims are reached through its facts, unless facts are no evidence.
        by_claim = not any(kind in ranker.types for kind in FACT_TYPES)
        facts = [
            m
            for m in matches
            if fact_matches.is_fact_passage(ranker, m) or (by_claim and m.role == roles.CLAIM)
        ]
        return list(filter(_is_entry, matches)), facts

    def _by_question(self, ranker: Ranker) -> Iterator[_Candidate]:
        """The evidence for the ranker's question. One with no topic gets the subject's facts."""
        entries, facts = self._candidates(ranker)
        question = ranker.question
        is_one_word = question.words_held(question.stems) < 2
        found = list(entry_evidence.select(ranker, entries, self._urgent, is_one_word=is_one_word))
        rest = (term for term in question.terms if not term.credit(self._subject.stems))
        topic = Question(question.text, tuple(rest))
        if ranker is self._whole and fact_evidence.asks_for_everything(
            self._view, self._subject, topic
        ):
            is_narrow = self._view.scope.filters or self._view.days
            in_scope = self._facts[: weights.CANDIDATE_NOTES] if is_narrow else []
            facts += (match for note in in_scope for match in ranker.best_in(note))
            found += ((0.0, match) for match in facts)
        else:
            facts = self._judged_without_the_subject(ranker, facts)
            found += fact_evidence.on_topic(facts, topic)
        return (_Candidate(score, match, ranker) for score, match in found)

    def _judged_without_the_subject(self, ranker: Ranker, facts: list[Match]) -> list[Match]:
        """The facts re-scored without the subject's name, which would raise every cosine."""
        text = ranker.question.text
        for term in self._subject.terms:
            text = text.replace(term.word, "")
        if not (facts and ranker.knows_meaning) or text == ranker.question.text:
            return facts
        return self._ranker(text).judge(match.place for match in facts)

    def _by_hint(self, hint: str, part: Ranker) -> Iterator[_Candidate]:
        """The evidence that one `look_for` word or phrase finds for a part."""
        ranker = Ranker(self._view, self._view.question(hint), part.types, by_meaning=False)
        if not ranker.query.present:
            return
        entries, facts = self._candidates(ranker)
        entries = [match for match in entries if entry_evidence.matches_hint(ranker, match)]
        for score, match in entry_evidence.select(ranker, entries, self._urgent, is_one_word=True):
            yield _Candidate(score, match, ranker)
        for match in facts:
            if fact_evidence.matches_hint(ranker, match):
                (judged,) = part.judge([match.place])
                score = (
                    judged.signals.cosine
                    + (1 + judged.signals.cover) * weights.FACT_COVERAGE_WEIGHT
                )
                yield _Candidate(score, judged, ranker)

    def _is_on_subject(self, match: Match) -> bool:
        """Whether a note names the subject. In a tag's scope, an opening pronoun counts too."""
        if not self._subject.terms:
            return True
        if self._view.scope.filters and re.match(_PRONOUN, self._whole.passage(match).text):
            return True
        in_tags = terms(" ".join(match.note.tags or ()))
        held = [*self._view.terms(match.note.row).stored.split(), *in_tags]
        return self._subject.coverage(held) >= 0.5

    def _is_excluded(self, match: Match) -> bool:
        return any(_matches_exclusion(ranker, match) for ranker in self._unwanted)


def _histories_of_claim(ranker: Ranker, match: Match) -> list[FactHistory]:
    """The history in an observation whose present claim is the matched passage, if there is one."""
    text, found = ranker.passage(match).text, histories.of_observation(ranker.view, match.note)
    return [history for history in found if text.startswith(history.claims[0].text)]


def _is_entry(match: Match) -> bool:
    return match.note.type in ENTRY_TYPES


def _subject(whole: Ranker, named: str, ranked: Sequence[Match]) -> Question:
    """The terms that say whom the query is about, without those that no search result holds."""
    found = Question.parse(named).names or whole.question.names or Question.parse(named).terms
    return Question(named, tuple(t for t in found if any(t.credit(m.held) for m in ranked)))


def _assign_to_parts(found: Sequence[Sequence[_Candidate]]) -> list[list[_Candidate]]:
    """Each part's candidates, with every passage kept in only one part.

    A passage goes where it scores highest, unless it is needed to fill an empty part.
    """
    offers = [
        (part, candidate) for part, candidates in enumerate(found) for candidate in candidates
    ]
    part_of: dict[tuple[str, int], int] = {}
    for part, candidate in sorted(offers, key=lambda offer: -offer[1].score):
        part_of.setdefault(candidate.place, part)
    for part, candidate in offers:
        sizes = Counter(part_of.values())
        if not sizes[part] and sizes[part_of[candidate.place]] > 1:
            part_of[candidate.place] = part
    assigned: list[list[_Candidate]] = [[] for _ in found]
    for part, candidate in offers:
        if part_of[candidate.place] == part:
            assigned[part].append(candidate)
    return assigned


def _urgent_first(matches: Sequence[Match], urgent: Collection[str]) -> list[Match]:
    """The matches reordered: the best of each urgent note, of the newest note, then the rest."""
    best_of_each: dict[Note, Match] = {}
    for match in matches:
        best_of_each.setdefault(match.note, match)
    by_age = sorted(best_of_each.values(), key=lambda match: match.note.date, reverse=True)
    pressing = [match for match in by_age if match.note.id in urgent][: weights.URGENT_NOTES]
    return list(dict.fromkeys([*pressing, *by_age[:1], *matches]))


def _matches_exclusion(ranker: Ranker, match: Match) -> bool:
    """Whether the query says to leave this passage out. `ranker` searches for what is unwanted."""
    (judged,) = ranker.judge([match.place])
    is_nearer = judged.signals.cosine >= max(weights.EXCLUSION_COSINE, match.signals.cosine)
    return is_nearer or judged.signals.cover >= weights.EXCLUSION_COVERAGE
