"""The extractive answer: which of the sources' sentences to keep, and under which headings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pensieve.bank import claims as cited
from pensieve.bank import roles
from pensieve.bank.claims import Claim
from pensieve.bank.note import ENTRY_TYPES, MODEL
from pensieve.engines import frames, threads, tokens
from pensieve.engines.base import Source, Task
from pensieve.engines.citations import cite
from pensieve.search import excerpts
from pensieve.search.excerpts import Weighed
from pensieve.text.question import Question
from pensieve.text.terms import is_chinese, overlap, terms

# In reading order, with the Chinese heading of each.
_SECTIONS = {
    "Summary": "概要",
    "Details": "细节",
    "Rules": "规则",
    "Decisions": "决策",
    "Steps": "步骤",
    "Pitfalls": "常见陷阱",
    "Preferences": "偏好",
    "Facts": "事实",
    "Events": "事件",
    "Also on record": "其他记录",
}
_BACKGROUND = "Also on record"
_MOST, _MOST_BACKGROUND = 30, 5
_KEEP = 0.55  # The share of the best candidate's worth below which one is left out.
_PER_NOTE = 4


class _Candidate(NamedTuple):
    claims: list[
        Claim
    ]  # Kept or left out together: a state and those it replaced, or a procedure's steps.
    section: str
    worth: float
    place: tuple[object, ...]  # Its order within the section.
    title: str = ""  # Of the entry that it comes from.

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.claims[0].text))


def summarise(task: Task) -> list[Claim]:
    sources = [source for source in task.sources if not source.stale]
    entries = [source for source in sources if source.note.type in ENTRY_TYPES]
    candidates = [
        c for rank, source in enumerate(entries) for c in _from_entry(task.question, source, rank)
    ]
    candidates += _from_facts(
        task.question,
        [s for s in sources if s.note.type not in (*ENTRY_TYPES, MODEL)],
        task.whole_scope,
    )
    # A model only fills in for evidence that is out of reach: citing it beside its sources adds staleness, not proof.
    at_hand = {source.note.id for source in sources}
    candidates += (
        c
        for source in sources
        if source.note.type == MODEL
        for c in _from_model(task.question, source, at_hand)
    )
    chosen = _select(candidates, task)
    if not chosen:
        return []
    chinese = is_chinese(" ".join(candidate.claims[0].text for candidate in chosen))
    order = [
        chosen[0].section if chosen[0].section not in ("Steps", _BACKGROUND) else "Summary",
        *_SECTIONS,
    ]
    several = len({candidate.title for candidate in chosen if candidate.title}) > 1
    claims: list[Claim] = []
    for candidate in sorted(
        chosen, key=lambda c: (order.index(c.section), c.title != chosen[0].title, c.place)
    ):
        heading = "Details" if candidate.section == "Summary" != order[0] else candidate.section
        heading = _SECTIONS[heading] if chinese else heading
        # Steps and warnings lean on their note's title, so among those of other notes they are given it.
        if several and candidate.section == "Steps":
            heading += f": {candidate.title}"
        label = f"**{candidate.title}:** " if several and candidate.section == "Pitfalls" else ""
        claims += (
            claim._replace(section=heading, text=label + claim.text) for claim in candidate.claims
        )
    return claims


def _select(candidates: Sequence[_Candidate], task: Task) -> list[_Candidate]:
    """Greedily by worth, with a bonus for covering more of the question and for having been said last time."""
    before = set(cited.citations(task.previous))
    best = max((c.worth for c in candidates if c.section != _BACKGROUND), default=0.0)
    pool = [
        (c, c.terms)
        for c in candidates
        if c.section == _BACKGROUND or c.worth >= min(best, 1.25) * _KEEP
    ]
    chosen: list[_Candidate] = []
    covered: frozenset[str] = frozenset()
    room = task.max_tokens

    def value(entry: tuple[_Candidate, frozenset[str]]) -> float:
        candidate, held = entry
        gain = task.question.gain(covered, held)
        return (
            candidate.worth
            + 0.3 * gain
            + 0.1 * (candidate.claims[0].citations[0] in before and candidate.worth > 0)
        )

    while pool and len(chosen) < _MOST:
        candidate, held = entry = max(pool, key=value)
        pool.remove(entry)
        heading = (
            ""
            if any(other.section == candidate.section for other in chosen)
            else _SECTIONS[candidate.section]
        )
        claims = [claim._replace(section=heading) for claim in candidate.claims]
        extra = 2 * len(claims) + tokens.count(candidate.title) * (
            candidate.section in ("Steps", "Pitfalls")
        )
        while claims and (cost := tokens.count(cited.render(claims)) + extra) > room:
            claims.pop()
        crowded = (
            candidate.section == _BACKGROUND
            and sum(c.section == _BACKGROUND for c in chosen) >= _MOST_BACKGROUND
        )
        if claims and not crowded:
            chosen.append(candidate._replace(claims=claims))
            covered |= held
            room -= cost
            pool = [
                (c, other)
                for c, other in pool
                if not _says_the_same(c, candidate, overlap(other, held))
            ]
    return chosen


def _says_the_same(one: _Candidate, other: _Candidate, likeness: float) -> bool:
    first, second = one.claims[0].text, other.claims[0].text
    return first in second or (
        likeness > 0.6 and frames.repeats(frames.frame(first), frames.frame(second))
    )


def _from_entry(question: Question, source: Source, rank: int) -> Iterator[_Candidate]:
    note = source.note
    found = [
        said
        for said in excerpts.weighed(question, note, source.content)
        if said.excerpt.role != roles.ASIDE
    ]
    if source.background:
        lead = [_claim(said) for said in found if said.concludes][:1]
        yield from [_Candidate(lead, _BACKGROUND, -rank / 100, (note.id,))] if lead else []
        return
    # A note that is about the question, or about one part of it, lends its conclusion, steps and warnings.
    subject = question.coverage(
        terms(f"{note.title} {note.lead} {note.type} {' '.join(note.tags or ())}")
    )
    named = (
        Question.parse(note.title).coverage(question.stems)
        if question.words_held(terms(note.title))
        else 0.0
    )
    about = max(subject, min(0.8, subject + named * 0.6))
    steps = excerpts.steps(found) if note.type == "pipeline" and about >= 0.5 else []
    if steps:
        yield _Candidate(
            list(map(_claim, steps[:10])), "Steps", 0.3 + about * 0.7, (note.id, 0), note.title
        )

    def worth(said: Weighed) -> float:
        lent = said.concludes or said.excerpt.role in (roles.PITFALL, roles.PATH, roles.DECISION)
        borrowed = (
            0.2 + about * 0.7 + 0.4 * said.concludes + 0.1 * said.excerpt.warns
            if lent and about >= 0.2
            else 0.0
        )
        return max(said.worth if said.covers else 0.0, borrowed) or 0.05 * said.concludes

    def is_usable(said: Weighed) -> bool:
        # Out of its procedure, a step is worth quoting only where it answers a pointed question.
        if note.type == "pipeline" and (
            said.excerpt.role == roles.PATH or said.excerpt.kind == "step"
        ):
            return not steps and said.covers >= 0.5 and question.words_held(said.excerpt.terms) > 1
        return said.excerpt.kind != "code" and _stands_alone(said)

    usable = filter(is_usable, found)
    for said in sorted(usable, key=worth, reverse=True)[:_PER_NOTE]:
        place = (note.id, found.index(said))
        if worth(said) > 0:
            yield _Candidate(
                [_claim(said)],
                _section(said),
                worth(said) * (0.5 + source.weight / 2),
                place,
                note.title,
            )


def _stands_alone(said: Weighed) -> bool:
    """Background and rejected options read as today's truth once they are out from under their heading."""
    return said.excerpt.role not in (roles.CONTEXT, roles.REJECTED) or said.concludes


def _section(said: Weighed) -> str:
    if said.excerpt.warns and not said.concludes:
        return "Pitfalls"
    if said.note.type == "maxim":
        return "Rules"
    if said.excerpt.role == roles.PATH:
        return "Steps"
    return (
        "Decisions"
        if said.note.type == "decision" or said.excerpt.role == roles.DECISION
        else "Summary"
    )


def _claim(said: Weighed) -> Claim:
    decided = said.concludes and (
        said.note.type == "decision" or said.excerpt.role == roles.DECISION
    )
    return Claim(
        said.excerpt.text,
        (cite(said.note.id, said.excerpt.text),),
        date=said.note.date if decided else "",
    )


def _from_facts(
    question: Question, sources: Sequence[Source], keep_all: bool
) -> Iterator[_Candidate]:
    unmatched = {source.note.id for source in sources if source.background}
    found = threads.of(sources)
    best = max((question.coverage(thread.terms) for thread in found), default=0.0)
    strong = frozenset().union(
        *(t.terms for t in found if question.coverage(t.terms) >= best * _KEEP)
    )
    for age, thread in enumerate(sorted(found, key=lambda thread: thread.latest, reverse=True)):
        now = thread.claims[0]
        covers = question.coverage(thread.terms)
        if question.is_advanced_by(strong, thread.terms):
            covers = max(
                covers, best * 0.8
            )  # It answers a part of the question that the best ones do not.
        newest_first = (" ".join(thread.tags), *(-ord(character) for character in now.date), 1)
        if now.citations[0].id in unmatched or (keep_all and covers < best * _KEEP):
            yield _Candidate(thread.claims, _BACKGROUND, -age / 1000, newest_first)
        elif covers:
            prefers = frames.frame(now.text).relation == frames.PREFERS
            section = "Events" if thread.event else "Preferences" if prefers else "Facts"
            yield _Candidate(
                thread.claims, section, covers * 1.2 + min(now.proof, 5) / 500, newest_first
            )


def _from_model(question: Question, source: Source, at_hand: set[str]) -> Iterator[_Candidate]:
    for at, claim in enumerate(cited.read(source.content.body)):
        covers = question.coverage(terms(claim.text))
        if (
            covers >= 0.5
            and not claim.until
            and at_hand.isdisjoint(citation.id for citation in claim.citations)
        ):
            own = claim._replace(citations=(cite(source.note.id, claim.text),))
            section = claim.section if claim.section in ("Rules", "Decisions") else "Summary"
            yield _Candidate([own], section, covers, (source.note.id, at))
