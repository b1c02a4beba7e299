"""What bears on each part of a standing question: passages of entries, and timelines of facts."""

import re
from collections.abc import Collection, Iterator, Sequence

from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note
from pensieve.facts import statements, timeline
from pensieve.facts.statements import FactHistory, Statement
from pensieve.record import Record
from pensieve.reflect import entry_evidence, fact_evidence, instruction, weights
from pensieve.reflect.fact_evidence import CHATTER, HEDGE
from pensieve.reflect.instruction import Part
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.ranker import Match, Ranker, best_first
from pensieve.text.question import Question
from pensieve.text.terms import terms

_PRONOUN = r"(?i)(?:s?he|they|his|her|their)\b|[他她]"


class Section(Record):
    title: str
    passages: list[Match]  # Those that must not be crowded out come first.
    histories: list[FactHistory]  # Newest first.


class Evidence(Record):
    sections: list[Section]
    gaps: list[str]  # The titles of the parts that nothing bears on.
    ranked: list[Match]  # All that shares anything with the question, for an LLM to judge.


class _Found(Record):
    worth: float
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
    """`look_for` are further words to search for. `urgent` notes are what a refresh is for."""
    asked = instruction.read(query, look_for)
    wanted = [asked.subject, *(part.searches[0] for part in asked.parts)]
    whole = Ranker(view, " ".join(wanted), types)
    ranked = whole.search(notes=weights.CANDIDATE_NOTES)
    search = _Search(whole, _subject(whole, asked.subject, ranked), asked.exclusions, urgent)
    found = [search.for_part(part) for part in asked.parts]
    homes = _each_in_one_part(found)
    taken = {one.match.note.id for own in homes for one in own}
    sections = []
    for part, own in zip(asked.parts, homes, strict=True):
        entries = [one.match for one in own if _is_entry(one.match)]
        facts = [one for one in own if not _is_entry(one.match)]
        fact_statements = [
            s for one in facts for s in timeline.statements_in(one.ranker, one.match)
        ]
        for match in search.follow_ups(fact_statements):
            if match.note.id not in taken:
                taken.add(match.note.id)
                fact_statements += timeline.statements_in(whole, match)
        passages = choose.distinct(view, _most_pressing_first(entries, urgent))
        sections.append(Section(part.title, passages, statements.histories(view, fact_statements)))
    gaps = [part.title for part, own in zip(asked.parts, found, strict=True) if not own]
    return Evidence(sections, gaps, ranked)


class _Search:
    """What the searches for the parts of one question have in common."""

    def __init__(
        self, whole: Ranker, subject: Question, exclusions: Sequence[Part], urgent: Collection[str]
    ) -> None:
        self._whole, self._view, self._subject = whole, whole.view, subject
        self._unwanted = [(part, self._ranker(part.title)) for part in exclusions]
        notes = sorted(self._view.notes(whole.types), key=lambda note: note.date, reverse=True)
        self._facts = [note for note in notes if note.type in FACT_TYPES]
        self._urgent = [note for note in notes if note.id in urgent][: weights.CANDIDATE_NOTES]
        self._newest = [note for note in notes[: weights.NEWEST_NOTES] if note.date]

    def for_part(self, part: Part) -> list[_Found]:
        """Each passage that bears on the part, once, and the best first."""
        ranker = self._ranker(part.searches[0])
        found = list(self._by_question(ranker))
        for text in part.searches[1:]:  # A scrap of a sentence has words, but little meaning.
            found += self._by_question(Ranker(self._view, text, ranker.types, by_meaning=False))
        for hint in part.hints:
            found += self._by_hint(hint, ranker)
        best: dict[tuple[str, int], _Found] = {}
        for one in sorted(found, key=lambda one: (-one.worth, one.place)):
            best.setdefault(one.place, one)
        on_subject = (one for one in best.values() if self._is_on_subject(one.match))
        return [one for one in on_subject if not self._is_excluded(one.match)]

    def follow_ups(self, fact_statements: Sequence[Statement]) -> Iterator[Match]:
        """Later facts under the same tags that may tell what became of these."""
        for statement in fact_statements[: weights.CANDIDATE_NOTES]:
            later = fact_evidence.follow_ups(self._whole, self._subject, statement)
            yield from (match for match in later if not self._is_excluded(match))

    def _ranker(self, text: str) -> Ranker:
        if text == self._whole.question.text.strip():
            return self._whole
        return Ranker(self._view, text, self._whole.types)

    def _candidates(self, ranker: Ranker) -> tuple[list[Match], list[Match]]:
        """Passages of entries, and of facts. New notes are among them however they rank."""
        matches = ranker.search(notes=weights.CANDIDATE_NOTES)
        for note in (*self._urgent, *self._newest):
            matches += ranker.best_in(note)
        matches = best_first(set(matches))
        facts = [match for match in matches if timeline.is_remembered(ranker, match)]
        return list(filter(_is_entry, matches)), facts

    def _by_question(self, ranker: Ranker) -> Iterator[_Found]:
        entries, facts = self._candidates(ranker)
        question = ranker.question
        is_broad = question.words_held(question.stems) < 2
        found = list(entry_evidence.bearing(ranker, entries, self._urgent, is_broad=is_broad))
        rest = (term for term in question.terms if not term.credit(self._subject.stems))
        topic = Question(question.text, tuple(rest))
        if ranker is self._whole and fact_evidence.asks_for_everything(
            self._view, self._subject, topic
        ):
            in_scope = self._facts[: weights.CANDIDATE_NOTES] if self._view.scope.filters else []
            facts += (match for note in in_scope for match in ranker.best_in(note))
            found += ((0.0, m) for m in facts if not re.search(CHATTER, ranker.passage(m).text))
        else:
            facts = self._judged_without_the_subject(ranker, facts)
            news = [*self._urgent, *self._newest[:1]]
            found += fact_evidence.on_topic(ranker, facts, topic, news)
        return (_Found(worth, match, ranker) for worth, match in found)

    def _judged_without_the_subject(self, ranker: Ranker, facts: list[Match]) -> list[Match]:
        """A name that both hold brings any fact near to the question in meaning."""
        text = ranker.question.text
        for term in self._subject.terms:
            text = text.replace(term.word, "")
        if not (facts and ranker.knows_meaning) or text == ranker.question.text:
            return facts
        return self._ranker(text).judge(match.place for match in facts)

    def _by_hint(self, hint: str, part: Ranker) -> Iterator[_Found]:
        ranker = Ranker(self._view, hint, part.types, by_meaning=False)
        if not ranker.query.present:
            return
        entries, facts = self._candidates(ranker)
        entries = [match for match in entries if entry_evidence.is_hinted_at(ranker, match)]
        for worth, match in entry_evidence.bearing(ranker, entries, self._urgent, is_broad=True):
            yield _Found(worth, match, ranker)
        for match in facts:
            if fact_evidence.is_hinted_at(ranker, match):
                (judged,) = part.judge([match.place])
                worth = (
                    judged.signals.cosine
                    + (1 + judged.signals.cover) * weights.FACT_COVERAGE_WEIGHT
                )
                yield _Found(worth, judged, ranker)

    def _is_on_subject(self, match: Match) -> bool:
        """Within someone's scope, a fact that opens with a pronoun is taken to mean them."""
        if not self._subject.terms:
            return True
        if self._view.scope.filters and re.match(_PRONOUN, self._whole.passage(match).text):
            return True
        in_tags = terms(" ".join(match.note.tags or ()))
        held = [*self._view.terms(match.note.row).stored.split(), *in_tags]
        return self._subject.coverage(held) >= 0.5

    def _is_excluded(self, match: Match) -> bool:
        return any(_is_of(part, ranker, match) for part, ranker in self._unwanted)


def _is_entry(match: Match) -> bool:
    return match.note.type in ENTRY_TYPES


def _subject(whole: Ranker, named: str, ranked: Sequence[Match]) -> Question:
    """The terms that say whom the question is about, as far as the bank knows them."""
    found = Question.parse(named).names or whole.question.names or Question.parse(named).terms
    return Question(named, tuple(t for t in found if any(t.credit(m.held) for m in ranked)))


def _each_in_one_part(found: Sequence[Sequence[_Found]]) -> list[list[_Found]]:
    """A passage goes to the part that it bears on most, or to one that would else be empty."""
    offers = [(number, one) for number, own in enumerate(found) for one in own]
    homes: dict[tuple[str, int], int] = {}
    for number, one in sorted(offers, key=lambda offer: -offer[1].worth):
        homes.setdefault(one.place, number)
    for number, one in offers:
        housed = list(homes.values())
        if number not in housed and housed.count(homes[one.place]) > 1:
            homes[one.place] = number
    return [[one for one in own if homes[one.place] == at] for at, own in enumerate(found)]


def _most_pressing_first(matches: Sequence[Match], urgent: Collection[str]) -> list[Match]:
    """What a refresh is for, then the newest evidence, then the rest as they came."""
    best_of_each: dict[Note, Match] = {}
    for match in matches:
        best_of_each.setdefault(match.note, match)
    by_age = sorted(best_of_each.values(), key=lambda match: match.note.date, reverse=True)
    pressing = [match for match in by_age if match.note.id in urgent][: weights.URGENT_NOTES]
    return list(dict.fromkeys([*pressing, *by_age[:1], *matches]))


def _is_of(unwanted: Part, ranker: Ranker, match: Match) -> bool:
    """Whether a passage is what an exclusion names. `ranker` searches for that exclusion."""
    text = ranker.passage(match).text
    for sign in (CHATTER, HEDGE):
        if re.search(sign, unwanted.title):
            return not _is_entry(match) and re.search(sign, text) is not None
    (judged,) = ranker.judge([match.place])
    is_nearer = judged.signals.cosine >= max(weights.EXCLUSION_COSINE, match.signals.cosine)
    return is_nearer or judged.signals.cover >= weights.EXCLUSION_COVERAGE
