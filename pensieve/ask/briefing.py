"""Turning the notes that were read into a briefing: the answer, the trap, the next step and the gap."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pensieve.ask.answer import Briefing, Line
from pensieve.bank import roles
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, OBSERVATION, Content, Note
from pensieve.search import excerpts
from pensieve.search.excerpts import Weighed, by_worth
from pensieve.text.question import Question
from pensieve.text.terms import is_chinese, terms

_KNOWN, _PITFALLS, _PATH, _STEPS = 5, 3, 3, 10
_REMEMBERED = (*FACT_TYPES, OBSERVATION)
_ON_TOPIC = 0.45  # How much of the question a sentence from a lesser note must cover.
_LABELS = {
    roles.REJECTED: "Alternative considered",
    roles.CAUSE: "Cause",
    roles.CONTEXT: "Background",
}


class Reading(NamedTuple):
    note: Note
    content: Content


def compose(question: Question, readings: Sequence[Reading], *, quote: str = "") -> Briefing:
    """`readings` are the relevant notes, best first. `quote` is a sentence of the first that is known to answer."""
    if not readings:
        return Briefing([], [], [], [])
    if readings[0].note.type in _REMEMBERED:
        return _from_facts(question, readings)
    readings = [reading for reading in readings if reading.note.type not in _REMEMBERED]
    best, *others = [excerpts.weighed(question, *reading) for reading in readings]
    note, picker = readings[0].note, _Picker()
    steps = excerpts.steps(best) if note.type == "pipeline" else []
    known = picker.take(
        _answer(question, [said for said in best if said not in steps], quote), _KNOWN - 1
    )
    known = known or [Line(note.lead or note.title, note.id)]
    for candidates in others:
        known += picker.take(
            _addition(question, candidates, picker.covered), min(1, _KNOWN - len(known))
        )

    # All that the best note warns of matters; from the others, only what touches the question.
    rest = by_worth(
        said for candidates in others for said in candidates if said.covers >= _ON_TOPIC
    )
    warnings = sorted(by_worth(best), key=lambda said: said.excerpt.role != roles.PITFALL)
    pitfalls = picker.take(
        (said for said in (*warnings, *rest) if _warns(said) and said not in steps), _PITFALLS
    )
    path = (
        []
        if steps
        else picker.take([*_advice(picker.unused(best)), *filter(_is_step, rest)], _PATH)
    )
    for (other, _), candidates in zip(readings[1:], others, strict=True):
        if (
            not (steps or path)
            and other.type == "pipeline"
            and question.coverage(terms(other.title)) >= 0.3
        ):
            steps = excerpts.steps(candidates)
    return Briefing(known, pitfalls, path + picker.take(steps, _STEPS), [])


def _from_facts(question: Question, readings: Sequence[Reading]) -> Briefing:
    """Facts are folded together first, so that what holds now comes before what it replaced."""
    from pensieve.bank.claims import wording
    from pensieve.engines import threads
    from pensieve.engines.base import Source

    found = threads.of(
        [Source(*reading) for reading in readings if reading.note.type in _REMEMBERED]
    )
    found.sort(
        key=lambda thread: (question.coverage(thread.terms), thread.claims[0].date, thread.latest),
        reverse=True,
    )
    close = (
        t for t in found if question.coverage(t.terms) >= question.coverage(found[0].terms) * 0.75
    )
    claims = [claim for thread in close for claim in thread.claims[:2]][:_KNOWN]
    lines = compose(
        question, [reading for reading in readings if reading.note.type not in _REMEMBERED]
    )
    lines.known[:] = [
        *(Line(wording(claim, ""), claim.citations[0].id) for claim in claims),
        *lines.known[:2],
    ]
    return lines


def gap(question: Question, missing: Sequence[str], *, anything: bool) -> Line:
    """What the notes leave uncovered, in the question's own words and language."""
    if is_chinese(question.text) and missing:
        named = "、".join(f"“{word}”" for word in missing)
        return Line(
            f"读到的笔记没有提到{named}。"
            if anything
            else f"没有笔记回答这个问题（查找了{named}）。",
            None,
        )
    if not missing:
        return Line(
            "The notes touch on this, but none answers it."
            if anything
            else "No note answers this.",
            None,
        )
    named = ", ".join(f"“{word}”" for word in missing)
    return Line(
        f"The notes read do not mention {named}."
        if anything
        else f"No note answers this ({named}).",
        None,
    )


class _Picker:
    """Hands out lines, never the same statement twice."""

    def __init__(self) -> None:
        self._taken: list[Weighed] = []

    @property
    def covered(self) -> frozenset[str]:
        return frozenset().union(*(said.excerpt.terms for said in self._taken))

    def unused(self, candidates: Iterable[Weighed]) -> list[Weighed]:
        return [
            said
            for said in candidates
            if not any(said.excerpt.repeats(other.excerpt) for other in self._taken)
        ]

    def take(self, candidates: Iterable[Weighed], limit: int) -> list[Line]:
        lines: list[Line] = []
        for said in candidates:
            if len(lines) < limit and self.unused([said]):
                self._taken.append(said)
                lines.append(Line(said.excerpt.text, said.note.id, _label(said)))
        return lines


def _label(said: Weighed) -> str | None:
    if said.note.retired:
        return "Retired"
    if roles.of_label(said.excerpt.text):
        return None
    symptom = said.excerpt.heading.lower().startswith(("symptom", "症状", "现象"))
    return "Symptom" if symptom else _LABELS.get(said.excerpt.role)


def _answer(question: Question, candidates: Sequence[Weighed], quote: str) -> list[Weighed]:
    """The sentence that answers, the note's conclusion, and then whatever covers more of the question."""
    ranked = by_worth(said for said in candidates if said.excerpt.role != roles.ASIDE) or by_worth(
        candidates
    )
    if not ranked:
        return []
    note = ranked[0].note
    chosen = [ranked[0], *(said for said in ranked if quote and quote in said.excerpt.text)][:2]
    stated = any(said.excerpt.role in (roles.LEAD, roles.DECISION) for said in ranked)
    if stated or len(candidates) < 12 or note.type == "pipeline":
        chosen += [
            said for said in candidates if said.concludes and said.excerpt.role != roles.ASIDE
        ][:2]
    if excerpts.asks_why(question):
        chosen += [said for said in ranked if said.excerpt.role == roles.CAUSE or _is_reason(said)][
            :1
        ]
    plain = [said for said in ranked[:200] if not _warns(said) and not _is_step(said)]
    for said in plain:
        covered = frozenset(terms(note.title)).union(*(other.excerpt.terms for other in chosen))
        if question.is_advanced_by(covered, said.excerpt.terms):
            chosen.append(said)
    return (
        chosen
        + [
            said
            for said in plain
            if said.covers >= 0.6 and not said.excerpt.role and said not in chosen
        ][:1]
    )


def _addition(
    question: Question, candidates: Sequence[Weighed], covered: frozenset[str]
) -> list[Weighed]:
    """From a lesser note: a sentence that covers more of the question, or a conclusion that answers it too."""

    def adds(said: Weighed) -> bool:
        gain = question.gain(covered, said.excerpt.terms)
        return (said.concludes and said.covers >= 0.5) or (gain > 0.2 and said.covers >= 0.3)

    usable = (
        said
        for said in candidates
        if said.excerpt.role in ("", roles.LEAD, roles.DECISION, roles.RESULT)
    )
    return [said for said in by_worth(usable) if adds(said) and said.excerpt.kind != "code"][:1]


def _advice(candidates: Sequence[Weighed]) -> list[Weighed]:
    """The note's fix or guidance as it stands; failing that, the parts of its decision that touch the question."""
    decided = (
        said
        for said in by_worth(candidates)
        if said.excerpt.role == roles.DECISION and said.covers >= 0.2
    )
    chosen = by_worth(filter(_is_step, candidates))[:_PATH] or list(decided)[: _PATH - 1]
    return [said for said in candidates if said in chosen]


def _is_step(said: Weighed) -> bool:
    return said.excerpt.role == roles.PATH


def _is_reason(said: Weighed) -> bool:
    return said.excerpt.role == roles.CONTEXT and said.covers > 0


def _warns(said: Weighed) -> bool:
    near = said.excerpt.role != "" or said.covers > 0
    return said.note.type in ENTRY_TYPES and near and said.excerpt.warns
