"""Finding a newer note that may correct the best answer to a question."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pensieve.bank.note import FACT_TYPES
from pensieve.facts import weights
from pensieve.facts.subjects import has_another_owner
from pensieve.formats import roles
from pensieve.search.ranking.confidence import is_relevant
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.ranking.weights import CANDIDATES
from pensieve.text import changes
from pensieve.text.terms import is_stop_word

_YEAR = r"(19|20)\d\d"


def newer_correction(ranker: Ranker, best: Hit, hits: Sequence[Hit]) -> Hit | None:
    """Return the first of `hits` that is from a newer note and may correct `best`, or None."""
    for hit in hits[:CANDIDATES]:
        if hit.note == best.note or hit.signals.is_aside:
            continue
        corrects = _fact_corrects if hit.note.type in FACT_TYPES else _entry_corrects
        if corrects(ranker, hit, best) and is_relevant(ranker.question, hit):
            return hit
    return None


def differ(one: str, other: str) -> bool:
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


def _fact_corrects(ranker: Ranker, fact: Hit, best: Hit) -> bool:
    """Whether a fact is no older than `best`, on the same point, and not about someone else."""
    min_coverage = best.signals.cover * weights.CORRECTING_FACT_RATIO
    if fact.note.date < best.note.date or fact.signals.cover < min_coverage:
        return False
    mentioned = ranker.question.stems.union(ranker.view.terms(best.note.row).stored.split())
    return not has_another_owner(mentioned, fact.text, fact.note.tags or ())


def _entry_corrects(ranker: Ranker, entry: Hit, best: Hit) -> bool:
    """Whether an entry is newer, on the same point, and gives other amounts or reports a change."""
    min_coverage = best.signals.cover * weights.CORRECTING_ENTRY_RATIO
    if entry.note.date <= best.note.date or entry.signals.cover < min_coverage:
        return False
    text = entry.text
    if differ(text, best.text):
        return True
    return entry.role in roles.CONCLUSIONS and changes.wording(text).reports_change
