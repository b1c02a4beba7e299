"""The facts on a question's subject and topic, newest first.

A fact that replaces another often shares no word with the question. So the best fact is found
first, and then the facts that are nearest both to it and to the question.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pensieve.bank import roles
from pensieve.bank.note import FACT_TYPES, OBSERVATION, Note
from pensieve.bank.scope import exactly
from pensieve.search.view import View
from pensieve.select import changes, statements, weights
from pensieve.select.ranker import Match, Ranker
from pensieve.select.statements import Statement, Thread
from pensieve.text.question import Question
from pensieve.text.terms import content_terms, terms

TYPES = (*FACT_TYPES, OBSERVATION)
_POOL = 30
# "Alice's sister lives…" and "Alice's business partner is…": the owner, and what is owned.
_POSSESSIVE = r"(\w+)['’]s ((?:\w+ ){1,3}(?=(?:is|are)\b)|\w+)|(\w{2,20}?)的(\w\w)"


class Timeline(NamedTuple):
    threads: list[Thread]  # Newest first.
    best: Match
    unsure: list[Thread]  # Those of them that share only their subject with the question.
    answers: bool  # The newest one says all that is asked, about whom it is asked.


def is_remembered(ranker: Ranker, match: Match) -> bool:
    """Whether a passage is a fact's, or stands in an observation in a person's own words."""
    if match.note.type == OBSERVATION:
        return match.role != roles.CLAIM
    return match.note.type in FACT_TYPES


def said_in(ranker: Ranker, match: Match) -> list[Statement]:
    """Those of a passage's statements that come nearest to the question."""
    found = statements.of_passage(ranker.view, match.note, ranker.passage(match))
    covers = [
        ranker.question.coverage(terms(statement.text, match.note.language)) for statement in found
    ]
    return [
        statement
        for statement, cover in zip(found, covers, strict=True)
        if cover >= max(covers) * weights.FACT_RIVAL
    ]


def build(ranker: Ranker, matches: Sequence[Match], most: int) -> Timeline | None:
    """`matches` are best first. `most` is how many facts may be read."""
    question = ranker.question
    pool = [match for match in matches if is_remembered(ranker, match)][:_POOL]
    named = [match for match in pool if any(term.credit(match.held) for term in question.names)]
    pool = named or pool
    if not pool or not most:
        return None
    subject = _subject(question, pool)
    best = max(pool, key=lambda match: _worth(ranker, match, subject))
    topical, unsure = _companions(ranker, best, pool, subject)
    chosen = [*topical, *unsure][:most]
    said = {match: said_in(ranker, match) for match in chosen}
    threads = statements.threads(ranker.view, [s for found in said.values() for s in found])
    sure = {statement.source for match in topical for statement in said.get(match, ())}
    doubtful = [
        t for t in threads if sure.isdisjoint({*t.sources, *(s.source for s in t.statements)})
    ]
    answers = bool(threads) and threads[0] not in doubtful and _answers(ranker, threads[0], best)
    return Timeline(threads, best, doubtful, answers)


def nearest_current(
    view: View, fact: Note, text: str, most: int, *, before: Statement | None = None
) -> list[Thread]:
    """What holds now under a fact's own tags, nearest to `text` first. The fact itself is left out.

    With `before`, only what was said before that statement.
    """
    own = view.under(exactly(fact.tags or ()).within(view.scope))
    ranker = Ranker(own, text[:500], FACT_TYPES)
    matches = [m for m in ranker.search() if m.note.tags == fact.tags and m.note != fact][:_POOL]
    subject = _subject(ranker.question, matches) if matches else frozenset()
    if not before:
        matches = [
            m
            for m in matches
            if m.signals.cover >= weights.RELATED
            or m.signals.meaning >= weights.FACT_EVIDENCE_NEAR
            or subject & m.held
        ]
    matches.sort(key=lambda match: -_worth(ranker, match, subject))
    said = [statement for match in matches[: most * 3] for statement in said_in(ranker, match)]
    if before:
        if fact.tags:  # A few facts under one tag are all worth comparing, whatever their words.
            others = own.notes(FACT_TYPES) if own.size(FACT_TYPES).notes <= most * 2 else []
            said += (
                s for other in others if other != fact for s in statements.of_note(own, other)[:2]
            )
        said = [statement for statement in said if statement.order < before.order]
    threads = statements.threads(own, said)
    found = (
        t for s in said for t in threads if any(s.key == behind.key for behind in t.statements)
    )
    current = {thread.latest.key: thread for thread in found}
    return [thread for thread in current.values() if thread.latest.source != fact.id][:most]


def is_about_another(question: Question, text: str) -> bool:
    """Whether a statement tells of something that belongs to the question's subject instead."""
    for match in re.finditer(_POSSESSIVE, text):
        owner, owned = (match[1], match[2]) if match[1] else (match[3], match[4])
        asked = question.stems
        if asked.intersection(content_terms(owner)) and asked.isdisjoint(content_terms(owned)):
            return True
    return False


def knows_the_subject(ranker: Ranker, match: Match) -> bool:
    """Whether a fact is about someone or something that the question names."""
    names = ranker.question.names
    holds = any(term.credit(match.held) for term in names) or match.signals.cover >= weights.BEARS
    return (
        is_remembered(ranker, match)
        and holds
        and (bool(names) or not ranker.question.text.isascii())
    )


def particulars(ranker: Ranker, text: str) -> set[str]:
    """The terms of a statement that few passages hold."""
    found = set(content_terms(text))
    return {t for t in sorted(found)[:40] if ranker.query.frequency(t).notes <= weights.FEW_NOTES}


def is_telling(shared: set[str], text: str) -> bool:
    """Whether the terms that two statements share tie them together: a name, or several words."""
    names = {form for term in Question.parse(text).names for form in term.forms}
    return len(shared) > 1 or not shared.isdisjoint(names)


def _subject(question: Question, pool: Sequence[Match]) -> frozenset[str]:
    """Who or what is asked about: the question's names, or else what its best facts all hold."""
    if names := {
        form for term in question.names for form in term.forms if any(form in m.held for m in pool)
    }:
        return frozenset(names)
    near = [
        m
        for m in pool
        if question.coverage(m.held) >= question.coverage(pool[0].held) * weights.SAME_SUBJECT
    ]
    counts = Counter(term for match in near for term in match.held)
    return frozenset(
        term for term, count in counts.items() if count > 2 and count > len(near) * 0.6
    )


def _worth(ranker: Ranker, match: Match, subject: frozenset[str]) -> float:
    """A fact that is about the subject, and says something particular, beats a passing mention."""
    text = ranker.passage(match).text
    own = list(content_terms(text))
    rest = [term for term in own if term not in subject][:12]
    rarity = sum(map(ranker.query.rarity, rest)) / len(rest) if rest else 0.0
    worth = match.signals.cover + weights.FACT_MEANING * match.signals.meaning
    worth += weights.FACT_PARTICULAR * rarity
    worth += weights.FACT_OPENS * (bool(own) and own[0] in subject)
    return worth + weights.FACT_ANOTHER * is_about_another(ranker.question, text)


def _companions(
    ranker: Ranker, best: Match, pool: Sequence[Match], subject: frozenset[str]
) -> tuple[list[Match], list[Match]]:
    """The facts on the same topic as `best`, itself first; and some that may be."""
    text = ranker.passage(best).text
    around = Ranker(
        ranker.view, text[:500], TYPES, by_meaning=ranker.knows_meaning, skip=ranker.skip
    )
    found = [match for match in around.search() if is_remembered(ranker, match)][:_POOL]
    places = [(match.note.row, match.position) for match in (*pool, *found)]
    to_best = {(m.note.row, m.position): m for m in around.judge(places)}
    topic = Question(text, tuple(t for t in around.question.key_terms if not t.credit(subject)))
    asked = Question(text, tuple(t for t in ranker.question.key_terms if not t.credit(subject)))
    best_is_topical = (
        not asked.terms
        or asked.coverage(best.held) > 0
        or best.signals.meaning >= weights.FACT_NEAR
    )

    topical, unsure = [], []
    for match in ranker.judge(places):
        near = to_best[match.note.row, match.position]
        if match == best or (
            match.note.tags != best.note.tags and not subject <= match.held and subject
        ):
            continue
        on_subject = len(subject & match.held) * 2 >= len(subject)
        shares = topic.coverage(near.held)
        asks = asked.coverage(match.held)
        announces = changes.wording(ranker.passage(match).text).announces
        is_later = (match.note.date, ranker.view.content(match.note).moment) > (
            best.note.date,
            ranker.view.content(best.note).moment,
        )
        worth = (
            _worth(ranker, match, subject)
            + weights.FACT_SHARES * shares
            + weights.FACT_MEANING * near.signals.meaning / 2
        )
        worth += weights.FACT_ANNOUNCES * (announces and is_later)
        if not on_subject:
            if shares >= weights.FACT_UNNAMED and _names_nobody_else(ranker, match, around):
                topical.append((worth, match))
        elif (
            (asks > 0 and asks >= asked.coverage(best.held) / 2)
            or shares >= weights.FACT_TOPIC
            or match.signals.meaning
            >= max(weights.FACT_NEAR, best.signals.meaning - weights.FACT_MEANING_GAP)
        ):
            topical.append((worth, match))
        elif not best_is_topical or (is_later and announces):
            unsure.append((worth, match))
    sure = [best, *_best_first(topical)][: weights.FACTS_SHOWN]
    maybe = _best_first(unsure)[
        : max(0, weights.FACTS_SHOWN - len(sure))
        if not best_is_topical
        else int(len(sure) < weights.FACTS_SHOWN)
    ]
    return (sure, maybe) if best_is_topical else ([], [*sure, *maybe])


def _names_nobody_else(ranker: Ranker, match: Match, around: Ranker) -> bool:
    own = list(content_terms(ranker.passage(match).text))
    return bool(own) and own[0] in around.question.stems


def _best_first(found: Sequence[tuple[float, Match]]) -> list[Match]:
    return [match for _, match in sorted(found, key=lambda entry: -entry[0])]


def _answers(ranker: Ranker, thread: Thread, best: Match) -> bool:
    question = ranker.question
    note = ranker.view.require(thread.latest.source)
    texts = [claim.text for claim in thread.claims]
    held = set(terms(" ".join([*texts, *(note.tags or ())]), note.language))
    if is_about_another(question, texts[0]) or any(
        not term.credit(held) for term in question.names
    ):
        return False
    return question.coverage(held) >= weights.FACT_ANSWERS and len(question.key_terms) > len(
        question.names
    )
