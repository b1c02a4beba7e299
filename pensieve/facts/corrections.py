"""The anchor of the best answer to a question: no newer note on its point corrects it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pensieve.bank.meanings import CHANGED, UNSURE
from pensieve.bank.note import FACT_TYPES
from pensieve.deps import Anchor, Doubt
from pensieve.facts import weights
from pensieve.facts.subjects import has_another_owner
from pensieve.formats import roles
from pensieve.search.ranking.confidence import is_relevant
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.weights import CANDIDATES
from pensieve.search.view import View
from pensieve.text import changes
from pensieve.text.terms import is_stop_word

_YEAR = r"(19|20)\d\d"


class Agreement(Anchor):
    """That a newer passage on the same point is no fact, gives no other amount, and tells of no change."""

    kind = "agreement"
    older: Hit
    newer: Hit

    def doubts(self, view: View) -> Iterator[Doubt]:
        newer, owner = self.newer, self.older.note.id
        if _differ(newer.text, self.older.text):
            yield Doubt(self, CHANGED, newer.note.id, owner=owner)
        elif newer.note.type in FACT_TYPES or _concludes_a_change(newer):
            yield Doubt(self, UNSURE, newer.note.id, owner=owner)


def newer_correction(ranker: Ranker, best: Hit, hits: Sequence[Hit]) -> Hit | None:
    """Return the first of `hits` that is newer than `best`, is on its point, and puts it in doubt."""
    for hit in hits[:CANDIDATES]:
        if _is_newer_on_the_point(ranker, hit, best):
            if not Agreement(best, hit).holds(ranker.view):
                return hit
    return None


def _differ(one: str, other: str) -> bool:
    """Whether both texts give amounts, and have no amount in common."""
    mine, theirs = amounts(one), amounts(other)
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def amounts(text: str) -> set[str]:
    """Return the money, times and numbers with units in `text`, but no port, version or year."""
    found = set()
    for number, unit in pairwise([*changes.tokens(text), ""]):
        if not number[-1].isdigit() or number[0].isalpha():
            continue
        if not number[0].isdigit() or ":" in number:
            found.add(number)
        elif unit and not (unit.istitle() or is_stop_word(unit) or re.fullmatch(_YEAR, number)):
            found.add(f"{number} {unit}".casefold())
    return found


def _is_newer_on_the_point(ranker: Ranker, hit: Hit, best: Hit) -> bool:
    """Whether another note speaks of what `best` does, and later. A fact may be of the same day."""
    if hit.note == best.note or hit.signals.is_aside or hit.note.date < best.note.date:
        return False
    is_a_fact = hit.note.type in FACT_TYPES
    ratio = weights.CORRECTING_FACT_RATIO if is_a_fact else weights.CORRECTING_ENTRY_RATIO
    if hit.signals.cover < best.signals.cover * ratio or not is_relevant(ranker.question, hit):
        return False
    if not is_a_fact:
        return hit.note.date > best.note.date
    mentioned = ranker.question.stems.union(ranker.view.terms(best.note.row).stored.split())
    return not has_another_owner(mentioned, hit.text, hit.note.tags or ())


def _concludes_a_change(entry: Hit) -> bool:
    return entry.role in roles.CONCLUSIONS and changes.wording(entry.text).reports_change
