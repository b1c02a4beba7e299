"""Choosing what to quote of some ranked entries: the answer, the traps and the next step."""

import re
from collections.abc import Sequence

from pensieve.deps.notes import is_in_doubt
from pensieve.formats import fences, roles
from pensieve.search.ranking import choose, weights
from pensieve.search.ranking.confidence import ANSWERED
from pensieve.search.ranking.hit import NEXT, PITFALL, Hit
from pensieve.search.ranking.ranker import Ranker

_PITFALLS, _PATH, _STEPS = 3, 2, 12
_TROUBLE = (roles.SYMPTOM, roles.CAUSE)


def to_quote(ranker: Ranker, hits: Sequence[Hit], outcome: str) -> list[Hit]:
    """Return what to show of some hits, given best first: all that goes with an answer, or a few."""
    shown = _in_full(ranker, hits) if outcome == ANSWERED else _in_short(ranker, hits)
    fix = _fix(hits[0])
    if fix is None or fix.place in ranker.skip or fix in shown or is_in_doubt(fix):
        return shown
    others = (hit for hit in shown if not _is_part_of(hit, fix))
    return [fix._replace(via=NEXT), *others]


def _is_part_of(hit: Hit, whole: Hit) -> bool:
    """Whether a hit shows only words of another. A step with its place may show its heading."""
    return hit.place == whole.place and (hit.via != NEXT or hit.text in whole.text)


def _in_full(ranker: Ranker, hits: Sequence[Hit]) -> list[Hit]:
    """Return the best hit with its note's conclusion, and the warnings and steps that go with it."""
    best = hits[0]
    close = _close_to_best(hits, weights.QUOTE_SCORE_RATIO_IF_ANSWERED)
    summary = _summary(ranker, best)
    own = sorted(ranker.within(best.note), key=lambda hit: hit.position)
    own = _without_doubtful(own, best)
    steps = choose.steps(best)
    step_lines = {step.line for step in steps}

    # A note with a conclusion is about one thing, so all its warnings and advice concern the question.
    if summary:
        opening, related = [summary, best], own
    else:
        opening, related = [best], _belonging_with(best, own)
    related += [hit for hit in close if hit.signals.cover >= weights.RELATED_MIN_COVERAGE]

    def belongs_elsewhere(hit: Hit) -> bool:
        if hit not in related:
            return hit.role == roles.REJECTED
        is_a_step = hit.note == related[0].note and hit.line in step_lines
        return is_a_step or hit.role in (*roles.WARNINGS, roles.PATH)

    first, *further = [*opening, *close]
    statements = [first, *(hit for hit in further if not belongs_elsewhere(hit))]
    known = _that_fit(choose.distinct(statements))

    rest = choose.distinct(related, shown=known)
    warnings = [hit for hit in rest if hit.role in roles.WARNINGS]
    warnings.sort(key=lambda hit: (hit != best, hit.role == roles.REJECTED))
    if steps and (summary or best.line not in step_lines):
        path = steps[:_STEPS]
    else:
        advice = [hit for hit in rest if hit.role == roles.PATH]
        path = sorted(advice, key=lambda hit: hit != best)[:_PATH]
    pitfalls = (hit._replace(via=PITFALL) for hit in warnings[:_PITFALLS])
    return [*known, *pitfalls, *(hit._replace(via=NEXT) for hit in path)]


def _in_short(ranker: Ranker, hits: Sequence[Hit]) -> list[Hit]:
    """Return the best hits, within about 1,000 characters. The last may be cut short."""
    best = hits[0]
    close = _close_to_best(hits, weights.QUOTE_SCORE_RATIO)
    known, room = [], weights.MAX_KNOWN_CHARS
    for hit in choose.distinct([_summary(ranker, best) or best, best, *close]):
        if room >= weights.SHORTEST_CUT:
            known.append(_cut(hit, room))
            room -= len(hit.text)
    return known


def _close_to_best(hits: Sequence[Hit], ratio: float) -> list[Hit]:
    """Return the further hits that score at least this ratio of the best, and are worth quoting."""
    best = hits[0]
    close = [
        hit
        for hit in choose.varied(hits)
        if hit != best
        and hit.score >= best.score * ratio
        and (best.signals.is_aside or not hit.signals.is_aside)
    ]
    return _without_doubtful(close, best)


def _summary(ranker: Ranker, best: Hit) -> Hit | None:
    conclusion = ranker.conclusion(best.note)
    return conclusion if conclusion and _without_doubtful([conclusion], best) else None


def _without_doubtful(hits: Sequence[Hit], best: Hit) -> list[Hit]:
    """If the best hit is sound, leave out those whose code has changed.

    One from the same note stays if it covers the question as well as the best does.
    """

    def is_as_good(hit: Hit) -> bool:
        return hit.note == best.note and hit.signals.cover >= best.signals.cover

    if is_in_doubt(best):
        return list(hits)
    return [hit for hit in hits if is_as_good(hit) or not is_in_doubt(hit)]


def _belonging_with(best: Hit, own: Sequence[Hit]) -> list[Hit]:
    """Return those of its note's passages that stand beside `best`, or remedy its trouble."""
    beside = [hit for hit in own if _stands_beside(hit, best)]
    if best.role not in _TROUBLE:
        return beside
    beside = [hit for hit in beside if hit.role != roles.PATH]  # It may fix another trouble.
    remedies = choose.remedies(best)
    return [hit for hit in own if hit in beside or hit in remedies]


def _stands_beside(hit: Hit, best: Hit) -> bool:
    """Whether a hit is in the section of `best` or a direct subsection, and belongs with it.

    It does if it is the next or previous passage, or covers enough of the question.
    """
    own, other = best.passage.headings, hit.passage.headings
    in_section = other[: len(own)] == own and len(other) <= len(own) + 1
    is_next = abs(hit.position - best.position) == 1
    return in_section and (is_next or hit.signals.cover >= weights.RELATED_MIN_COVERAGE)


def _fix(best: Hit) -> Hit | None:
    """Return the fix for the trouble that a hit tells of, or that a conclusion sums up."""
    if best.role in _TROUBLE:
        return choose.fix(best)
    if best.role not in roles.CONCLUSIONS:
        return None
    symptoms = [hit for hit in best.siblings() if hit.role == roles.SYMPTOM]
    return choose.fix(symptoms[0]) if symptoms else None


def _that_fit(hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits, in order, that a full answer has room for. The first is always kept."""
    kept: list[Hit] = []
    room = weights.MAX_KNOWN_CHARS_IF_ANSWERED
    for hit in hits:
        if (len(hit.text) <= room and len(kept) < weights.MAX_PASSAGES) or not kept:
            kept.append(hit)
            room -= len(hit.text)
    return kept


def _cut(hit: Hit, room: int) -> Hit:
    """Return the hit up to the first space past `room` characters, with any code block closed."""
    if len(hit.text) - room < weights.SHORTEST_CUT:
        return hit
    space = re.compile(r"\s|[，。；]").search(hit.text, room)
    if space is None or len(hit.text) - space.start() < weights.SHORTEST_CUT:
        return hit
    start = hit.text[: space.start()] + "…"
    fence = fences.left_open(start.split("\n"))
    return hit._replace(wording=f"{start}\n{fence}" if fence else start)
