"""Which bank answers when several could: the project, then the personal bank, then the others."""

from collections.abc import Sequence

from pensieve.record import Record
from pensieve.search.view import rank_of
from pensieve.select import confidence, weights
from pensieve.select.ranker import Match, Ranker


class Rival(Record):
    """A bank that has something on a question which another bank answers."""

    rank: int
    matches: list[Match]  # Best first.
    is_on_the_point: bool  # If not, its best passage only scores well.
    goes_before: bool  # It has precedence over the bank that answers.


def by_bank(matches: Sequence[Match]) -> dict[int, list[Match]]:
    """Each bank's matches, in their order, by the bank's rank. The project is first."""
    ranks = sorted({rank_of(match.note.row) for match in matches})
    return {rank: [m for m in matches if rank_of(m.note.row) == rank] for rank in ranks}


def is_close(match: Match, best: Match) -> bool:
    return match == best or match.score >= best.score * weights.QUOTE_SCORE_RATIO


def leading(ranker: Ranker, matches: Sequence[Match]) -> list[Match]:
    """The matches of the first bank that answers the question, or all if none does.

    A bank has to beat those before it. Those after it need only not be far better, so a layer that
    says the same as the project, or the opposite, does not make the project's answer unsure.
    """
    banks = by_bank(matches)
    for rank, own in banks.items() if len(banks) > 1 else ():
        to_beat = [match for match in matches if rank_of(match.note.row) <= rank]
        if is_close(own[0], matches[0]) and to_beat[0] == own[0] and _answers(ranker, to_beat):
            return own
    return list(matches)


def rivals(ranker: Ranker, matches: Sequence[Match], lead: int) -> list[Rival]:
    """The banks, other than the one of rank `lead`, that a reader of its answer should hear of.

    Their best passage is relevant, and comes close to the leading bank's. If it is not known to be
    on the point, it must be from a bank that goes before, or else score higher.
    """
    banks = by_bank(matches)
    led = banks.pop(lead, [])
    found = []
    for rank, own in banks.items():
        best = own[0]
        if not confidence.is_a_rival(ranker.question, best, (led or own)[0]):
            continue
        is_on_the_point = confidence.states_its_point(ranker, best) or _answers(ranker, own)
        if is_on_the_point or rank < lead or best == matches[0]:
            found.append(Rival(rank, own, is_on_the_point, goes_before=rank < lead))
    return found


def _answers(ranker: Ranker, matches: Sequence[Match]) -> bool:
    is_relevant = confidence.is_relevant(ranker.question, matches[0])
    return is_relevant and confidence.outcome(ranker, matches) == confidence.ANSWERED
