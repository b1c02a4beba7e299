"""Finding a newer note that may correct the best answer to a question."""

import re
from collections.abc import Sequence

from pensieve.bank.note import FACT_TYPES, Note
from pensieve.facts import changes
from pensieve.formats import roles
from pensieve.select import weights
from pensieve.select.confidence import is_relevant
from pensieve.select.ranker import Match, Ranker
from pensieve.text.terms import content_terms, terms


def newer_correction(ranker: Ranker, best: Match, matches: Sequence[Match]) -> Match | None:
    """A newer note on the same point that may correct `best`: any fact, or an entry that differs."""
    for match in matches[: weights.CANDIDATES]:
        is_fact = match.note.type in FACT_TYPES
        is_newer = match.note.date > best.note.date or (
            is_fact and match.note.date == best.note.date
        )
        if not is_newer or match.note == best.note or match.signals.sidelined:
            continue
        share = weights.FACT_ON_THE_POINT if is_fact else weights.ENTRY_ON_THE_POINT
        if match.signals.cover < best.signals.cover * share or not is_relevant(
            ranker.question, match
        ):
            continue
        text = ranker.passage(match).text
        if is_fact and _is_someones_own(ranker, match, best.note):
            continue
        if is_fact or differ(text, ranker.passage(best).text) or _corrects(ranker, match):
            return match
    return None


def differ(one: str, other: str) -> bool:
    """Whether both give amounts, and no amount is in both."""
    mine, theirs = changes.quantities(one), changes.quantities(other)
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _is_someones_own(ranker: Ranker, fact: Match, entry: Note) -> bool:
    """As "Acme's limit is 800" is, unless the question or the entry is about Acme."""
    text = ranker.passage(fact).text
    opening = next(content_terms(text), "")
    is_a_name = re.match(r"[A-Z]\w+['’]s ", text) or opening in terms(
        " ".join(fact.note.tags or ())
    )
    mentioned = ranker.question.stems.union(ranker.view.terms(entry.row).stored.split())
    return bool(is_a_name) and opening not in mentioned


def _corrects(ranker: Ranker, match: Match) -> bool:
    """A short, dated entry that says that something has changed."""
    text = ranker.passage(match).text
    return match.role in roles.CONCLUSIONS and changes.wording(text).announces
