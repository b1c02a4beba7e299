"""What bears on each part of a standing question: passages of entries, and timelines of facts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pensieve.bank import roles
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.search.view import View
from pensieve.select import choose, standing, statements, timeline, weights
from pensieve.select.confidence import bears
from pensieve.select.ranker import Match, Ranker, best_first
from pensieve.select.statements import Statement, Thread
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, terms

# Words that ask for a kind of note or passage, which need not itself hold the word.
_WARNINGS = frozenset(terms("pitfall trap gotcha caveat")) | {"陷阱", "踩坑"}
_DECISIONS = frozenset(terms("decision")) | {"决策", "决定"}
_MAXIMS = frozenset(terms("maxim rule convention principle")) | {"规则", "约定", "规范", "原则"}
_KINDS = _WARNINGS | _DECISIONS | _MAXIMS


class Section(NamedTuple):
    title: str
    passages: list[Match]  # Those that must not be crowded out come first, and repeats last.
    threads: list[Thread]  # Newest first.


class Evidence(NamedTuple):
    sections: list[Section]
    ranked: list[Match]  # All that shares anything with the question, for an LLM to judge.


class _Found(NamedTuple):
    part: int
    worth: float
    match: Match
    ranker: Ranker


def gather(
    view: View,
    query: str,
    types: Collection[str],
    *,
    look_for: Sequence[str] = (),
    urgent: Collection[str] = (),
) -> Evidence:
    """`look_for` are further words to search for. `urgent` notes are what a refresh is for."""
    asked = standing.read(query)
    whole = Ranker(view, " ".join([asked.subject, *(part.title for part in asked.parts)]), types)
    ranked = whole.search(notes=weights.EVIDENCE_NOTES)
    subject = _subject(whole, asked.subject, ranked)
    unwanted = [Ranker(view, text, types) for text in asked.exclusions]

    # A passage that bears on several parts goes to the one that it bears on most.
    homes: dict[tuple[str, int], _Found] = {}
    for number, part in enumerate(asked.parts):
        searches = [*part.searches, *(look_for if number == 0 else ())]
        for text in searches:
            is_whole = text == whole.question.text.strip()
            ranker = (
                whole if is_whole else Ranker(view, text, types, by_meaning=text not in look_for)
            )
            for worth, match in _bearing(ranker, subject, urgent, is_hint=text in look_for):
                key = match.note.id, match.position
                if key not in homes or worth > homes[key].worth:
                    homes[key] = _Found(number, worth, match, ranker)
    kept = [found for found in homes.values() if not _is_excluded(found.match, unwanted)]
    kept.sort(key=lambda found: (-found.worth, found.match.note.id, found.match.position))

    taken = {found.match.note.id for found in kept}
    sections = []
    for number, part in enumerate(asked.parts):
        own = [found for found in kept if found.part == number]
        facts = [found for found in own if found.match.note.type not in ENTRY_TYPES]
        said = [s for found in facts for s in timeline.said_in(found.ranker, found.match)]
        for match in _follow_ups(whole, said, subject):
            if match.note.id not in taken and not _is_excluded(match, unwanted):
                taken.add(match.note.id)
                said += timeline.said_in(whole, match)
        entries = [found.match for found in own if found.match.note.type in ENTRY_TYPES]
        sections.append(
            Section(part.title, _in_order(view, entries, urgent), statements.threads(view, said))
        )
    return Evidence(sections, ranked)


def _subject(whole: Ranker, named: str, ranked: Sequence[Match]) -> Question:
    """The terms that say whom the question is about, as far as the bank knows them."""
    found = Question.parse(named).terms or whole.question.names
    return Question(named, tuple(t for t in found if any(t.credit(m.held) for m in ranked)))


def _bearing(
    ranker: Ranker, subject: Question, urgent: Collection[str], *, is_hint: bool
) -> list[tuple[float, Match]]:
    matches = ranker.search(notes=weights.EVIDENCE_NOTES)
    for note in filter(None, map(ranker.view.get, list(urgent)[: weights.EVIDENCE_NOTES])):
        if note.type in ranker.types:
            matches += ranker.within(note)[:1]
    matches = best_first(set(matches))
    entries = [match for match in matches if match.note.type in ENTRY_TYPES]
    facts = [match for match in matches if timeline.is_remembered(ranker, match)]
    passages = _of_the_kind_asked_for(ranker) + _passages(ranker, entries, urgent, is_hint=is_hint)
    found = [(match.score, match) for match in passages] + _facts(ranker, facts, subject)
    return [entry for entry in found if _is_about(ranker.view, entry[1].note, subject)]


def _is_about(view: View, note: Note, subject: Question) -> bool:
    return not subject.terms or subject.coverage(view.terms(note.row).stored.split()) >= 0.5


def _passages(
    ranker: Ranker, matches: Sequence[Match], urgent: Collection[str], *, is_hint: bool
) -> list[Match]:
    """One word proves nothing in a long text, so it must be what the passage is about."""
    question = ranker.question
    is_broad = question.words_held(question.stems) < 2

    def is_evidence(match: Match) -> bool:
        signals = match.signals
        if signals.sidelined or signals.links > weights.MOSTLY_LINKS or not bears(question, match):
            return False
        if is_broad or is_hint:
            is_stated = match.role in roles.CONCLUSIONS and signals.cover >= weights.EVIDENCE_COVER
            return is_stated or _is_headed(ranker, match)
        return signals.cover >= weights.EVIDENCE_COVER or signals.meaning >= weights.SAME_IN_MEANING

    found = list(filter(is_evidence, matches))
    least = found[0].score * weights.EVIDENCE_CLOSE if found else 0.0
    newest = max((match.note.date for match in found), default="")
    wanted = {match.note.id for match in found if newest and match.note.date == newest}
    return [m for m in found if m.score >= least or m.note.id in urgent or m.note.id in wanted]


def _is_headed(ranker: Ranker, match: Match) -> bool:
    """Whether the passage opens a section, or a note, whose name is mostly the question."""
    return bool(match.signals.opens) and match.signals.named >= weights.EVIDENCE_NAMED


def _of_the_kind_asked_for(ranker: Ranker) -> list[Match]:
    """ "Which pitfalls are known?" asks for warnings, and "conventions" for maxims."""
    view, question = ranker.view, ranker.question
    stems = {term.stem for term in question.terms}
    if stems.isdisjoint(_KINDS):
        return []
    found: list[Match | None] = []
    if stems & _WARNINGS:
        found += ranker.judge(view.places_with_role(roles.PITFALL, ranker.types))
    if stems & _DECISIONS:
        stated = view.at_rows(
            {row for row, _ in view.places_with_role(roles.DECISION, ranker.types)}
        )
        typed = view.notes({"decision"}.intersection(ranker.types))
        found += (_statement_of(ranker, note) for note in {*stated.values(), *typed})
    if stems & _MAXIMS:
        found += (
            _statement_of(ranker, note) for note in view.notes({"maxim"}.intersection(ranker.types))
        )
    rest = Question(
        question.text,
        tuple(
            t for t in question.key_terms if t.stem not in _KINDS and _KINDS.isdisjoint(t.stand_ins)
        ),
    )
    kept = [
        m for m in found if m and (not rest.terms or rest.coverage(ranker.held_in(m.note)) >= 0.5)
    ]
    return [match._replace(score=match.score + weights.KIND_ASKED_FOR) for match in kept]


def _statement_of(ranker: Ranker, note: Note) -> Match | None:
    return choose.conclusion(ranker, note) or next(iter(ranker.judge([(note.row, 0)])), None)


def _facts(
    ranker: Ranker, matches: Sequence[Match], subject: Question
) -> list[tuple[float, Match]]:
    """Sharing only the subject's name is not enough, unless nothing else is asked."""
    question = ranker.question
    topic = Question(question.text, tuple(t for t in question.terms if not t.credit(subject.stems)))
    if not topic.terms or (
        subject.terms
        and all(term.frames for term in topic.terms)
        and question.text[:1] != ""
        and not topic.coverage(ranker.query.known)
    ):
        return [(match.signals.cover, match) for match in matches if match.held]
    best_cover = max((topic.coverage(match.held) for match in matches), default=0.0)
    best_meaning = max((match.signals.meaning for match in matches), default=0.0)
    found = []
    for match in matches:
        cover, meaning = topic.coverage(match.held), match.signals.meaning
        by_words = topic.words_held(match.held) > 0 and cover >= max(
            weights.FACT_COVER, best_cover * weights.FACT_EVIDENCE_RIVAL
        )
        by_meaning = meaning >= max(
            weights.FACT_EVIDENCE_NEAR, best_meaning * weights.FACT_EVIDENCE_CLOSE
        )
        if (by_words or by_meaning) and not timeline.is_about_another(
            question, ranker.passage(match).text
        ):
            found.append((meaning + cover * weights.FACT_WORDS, match))
    return found


def _follow_ups(whole: Ranker, said: Sequence[Statement], subject: Question) -> list[Match]:
    """Later facts that name something rare which one of these does: they may be what became of it."""
    view, found = whole.view, []
    types = [kind for kind in timeline.TYPES if kind in whole.types]
    for statement in said[: weights.EVIDENCE_NOTES]:
        source = view.require(statement.source)
        names = timeline.particulars(whole, statement.text) - subject.stems
        for match in whole.judge(view.matching(sorted(names), types, weights.FACTS_SHOWN * 2)):
            is_later = (match.note.date, view.content(match.note).moment) > statement.order[:2]
            shared = names.intersection(content_terms(whole.passage(match).text))
            if is_later and match.note.tags == source.tags and timeline.is_remembered(whole, match):
                if timeline.is_telling(shared, statement.text):
                    found.append(match)
    return found


def _is_excluded(match: Match, unwanted: Sequence[Ranker]) -> bool:
    for ranker in unwanted:
        (judged,) = ranker.judge([(match.note.row, match.position)])
        if judged.signals.cover >= weights.EXCLUDED_COVER:
            return True
        if judged.signals.meaning >= max(weights.EXCLUDED_NEAR, match.signals.meaning):
            return True
    return False


def _in_order(view: View, matches: Sequence[Match], urgent: Collection[str]) -> list[Match]:
    """What a refresh is for and the newest evidence first, then the best; repeats give way."""
    dates = sorted({match.note.date for match in matches if match.note.date})
    is_news = len(dates) > 1
    first = [match for match in matches if match.note.id in urgent][: weights.URGENT]
    first += [match for match in matches if is_news and match.note.date == dates[-1]][:1]
    return choose.distinct(
        view, dict.fromkeys([*matches[:1], *first, *matches] if not first else [*first, *matches])
    )
