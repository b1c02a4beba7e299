"""Which passages of entries are evidence for one part of a standing question."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from pensieve.bank.note import Note
from pensieve.facts.weights import RARE_TERM_MAX_NOTES
from pensieve.formats import roles
from pensieve.reflect import weights
from pensieve.select import choose
from pensieve.select.confidence import is_relevant
from pensieve.select.ranker import Match, Ranker
from pensieve.select.weights import PARAPHRASE_COSINE
from pensieve.text.prose import prose
from pensieve.text.question import Question
from pensieve.text.terms import as_phrase, terms

# Words that ask for a kind of note or passage, which need not itself hold the word.
_WARNINGS = frozenset(terms("pitfall trap gotcha caveat")) | {"陷阱", "踩坑"}
_DECISIONS = frozenset(terms("decision")) | {"决策", "决定"}
_MAXIMS = frozenset(terms("maxim rule convention principle")) | {"规则", "约定", "规范", "原则"}
_KINDS = _WARNINGS | _DECISIONS | _MAXIMS
# Chinese has no spaces, so these must be cut out before the rest is taken for the subject.
_ASKING_FOR_A_KIND = "必须|遵守|遵循|已知|常见|做过|做出"
_POINTER = (
    r"(?i)^\W*(?:this (?:page|section|guide|document)\b|本[页节文章])"
    r"|^[^`]*(?:\b(?:see|refer to)\b|[参详]见|参[考阅])[^`]*\]\("
)
_READERS_PROJECT = (
    r"(?i)\byour (?:own )?(?:project|app|application|site)|[你您]的(?:项目|应用|站点)"
)


def select(
    ranker: Ranker, matches: Sequence[Match], urgent: Collection[Note], *, is_one_word: bool
) -> Iterator[tuple[float, Match]]:
    """The passages that are evidence, each with its score.

    They score near the best, or are from an `urgent` note or the newest one, or are of a kind that
    the question asks for.
    """
    for match in _of_the_kind_asked_for(ranker):
        yield match.score + weights.REQUESTED_KIND_BONUS, match
    found = [match for match in matches if _is_evidence(ranker, match, is_one_word=is_one_word)]
    if is_one_word:
        found = _without_common_headings(found)
    newest = max((match.note.date for match in found), default="")
    for match in found:
        is_news = match.note in urgent or (newest and match.note.date == newest)
        if is_news or match.score >= found[0].score * weights.ENTRY_SCORE_RATIO:
            for one in _with_its_section(ranker, match):
                if not _is_pointer(ranker, one):
                    yield match.score, one


def has_most_terms(question: Question, match: Match) -> bool:
    """Whether the passage has most query terms, ignoring IDF. A common term can still be the topic."""
    held = question.words_held(match.held)
    return held > 1 and held >= question.words_held(question.stems) * weights.MIN_WORD_SHARE


def _is_evidence(ranker: Ranker, match: Match, *, is_one_word: bool) -> bool:
    """Whether a passage is evidence. A one-word question must be its heading or its main point."""
    signals = match.signals
    if _is_aside(match) or not is_relevant(ranker.question, match):
        return False
    is_covered = signals.cover >= weights.ENTRY_MIN_COVERAGE
    if is_one_word:
        is_stated = match.role in roles.CONCLUSIONS or _opens_with_a_rare_term(ranker, match)
        return _opens_matching_section(match) or (is_covered and is_stated)
    is_near = signals.cosine >= PARAPHRASE_COSINE
    return is_covered or is_near or has_most_terms(ranker.question, match)


def _opens_with_a_rare_term(ranker: Ranker, match: Match) -> bool:
    """Whether the passage's first term is in the question, and in few notes."""
    first = "".join(ranker.view.terms(match.note.row)[match.position].body.split()[:1])
    return (
        first in ranker.query.known and ranker.query.frequency(first).notes <= RARE_TERM_MAX_NOTES
    )


def _opens_matching_section(match: Match) -> bool:
    """Whether the passage opens a section, or a note, whose name is mostly the question."""
    return (
        bool(match.signals.opens_section) and match.signals.named >= weights.SECTION_HEADING_MATCH
    )


def _without_common_headings(matches: Sequence[Match]) -> list[Match]:
    """The matches without inexact heading matches, if there are many of those.

    A word in many headings is a manual's subject matter, as "dependencies" is in a package
    manager's.
    """
    inexact = [
        match
        for match in matches
        if not match.role and match.signals.named < weights.EXACT_HEADING_MATCH
    ]
    if len(inexact) <= weights.MAX_PARTIAL_HEADINGS:
        return list(matches)
    return [match for match in matches if match not in inexact]


def _with_its_section(ranker: Ranker, match: Match) -> list[Match]:
    """The match, with the rest of its section if the heading matches and it has no role."""
    if not _opens_matching_section(match) or match.role:
        return [match]
    passages = ranker.view.content(match.note).passages
    path = passages[match.position].headings
    following = range(match.position, min(len(passages), match.position + weights.SECTION_PASSAGES))
    inside = takewhile(lambda at: passages[at].headings[: len(path)] == path, following)
    found = ranker.judge((match.note.row, at) for at in inside)
    return [one for one in found if not _is_aside(one)]


def _is_aside(match: Match) -> bool:
    """Whether a passage is background, a changelog's entry or mostly links."""
    return bool(match.signals.is_aside) or match.signals.links > weights.MAX_LINK_SHARE


def matches_hint(hint: Ranker, match: Match) -> bool:
    """Whether a matching section's opening, or a conclusion, has the `look_for` phrase.

    A manual's advice about "your project" does not count, since it is not about this project.
    """
    if not (_opens_matching_section(match) or match.role in roles.CONCLUSIONS):
        return False
    passage = hint.passage(match)
    if not match.role and re.search(_READERS_PROJECT, passage.text):
        return False
    text = f"{choose.heading_path(match.note, passage)} {passage.text}"
    return as_phrase(hint.question.text) in as_phrase(text)


def _is_pointer(ranker: Ranker, match: Match) -> bool:
    """Whether a passage is one line that only introduces its section or links to another page."""
    text = ranker.passage(match).text
    is_one_line = "\n" not in text and len(prose(text)) <= weights.POINTER_MAX_CHARS
    return is_one_line and not match.role and re.search(_POINTER, text) is not None


def _of_the_kind_asked_for(ranker: Ranker) -> list[Match]:
    """The pitfalls, decisions or maxims, if the question asks for them, on its other words."""
    view = ranker.view
    asked = Question.parse(re.sub(_ASKING_FOR_A_KIND, " ", ranker.question.text))
    stems = {term.stem for term in asked.terms}
    found: list[Match] = []
    notes: set[Note] = set()
    if stems & _WARNINGS:
        found += ranker.judge(view.places_with_role(roles.PITFALL, ranker.types))
    if stems & _DECISIONS:
        rows = {row for row, _ in view.places_with_role(roles.DECISION, ranker.types)}
        notes.update(view.at_rows(rows).values())
        notes.update(view.notes({"decision"}.intersection(ranker.types)))
    if stems & _MAXIMS:
        notes.update(view.notes({"maxim"}.intersection(ranker.types)))
    found += filter(None, (_main_passage(ranker, note) for note in notes))
    others = (t for t in asked.key_terms if _KINDS.isdisjoint((t.stem, *t.stand_ins)))
    rest = Question(asked.text, tuple(others))
    if not rest.terms:
        return found
    return [match for match in found if rest.coverage(ranker.held_in(match.note)) >= 0.5]


def _main_passage(ranker: Ranker, note: Note) -> Match | None:
    """A note's conclusion, or else its first passage."""
    if not ranker.view.content(note).passages:
        return None
    return choose.conclusion(ranker, note) or ranker.judge([(note.row, 0)])[0]
