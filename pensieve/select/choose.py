"""Picking which passages are shown, and in which order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve.bank.note import FACT_TYPES, Content, Note, Passage
from pensieve.facts import changes
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.confidence import bears, says_the_same
from pensieve.select.ranker import Match, Ranker
from pensieve.text.terms import content_terms, terms

BETWEEN_HEADINGS = " › "


def heading_path(note: Note, passage: Passage) -> str:
    return BETWEEN_HEADINGS.join(dict.fromkeys([note.title, *passage.headings]))


def if_any_bears(ranker: Ranker, matches: Sequence[Match]) -> list[Match]:
    """The matches, or none if not one of the best few bears on the question."""
    is_relevant = any(bears(ranker.question, match) for match in matches[: weights.LOOKED_AT])
    return list(matches) if is_relevant else []


def distinct(view: View, matches: Iterable[Match], shown: Iterable[Match] = ()) -> list[Match]:
    """Without the passages that only repeat an earlier one."""
    seen, kept = list(shown), []
    for match in matches:
        if not any(says_the_same(view, match, other) for other in seen):
            seen.append(match)
            kept.append(match)
    return kept


def varied(view: View, matches: Sequence[Match]) -> list[Match]:
    """The matches, with each further passage of one section put back a little."""
    earlier: Counter[tuple[int, str]] = Counter()
    worth = {}
    for match in matches:
        section = match.note.row, view.terms(match.note.row)[match.position].heading
        worth[match] = match.score - weights.SAME_SECTION * earlier[section]
        earlier[section] += 1
    return sorted(matches, key=lambda match: -worth[match])


def within_chars(ranker: Ranker, matches: Iterable[Match], limit: int) -> list[Match]:
    """As many as fit. The first is never left out."""
    is_foreign = ranker.question.coverage(ranker.query.known) < weights.LEAST_IN_BANK
    most = weights.KNOWN_PASSAGES_IF_FOREIGN if is_foreign else weights.KNOWN_PASSAGES
    kept: list[Match] = []
    for match in matches:
        size = len(ranker.passage(match).text)
        if (size <= limit and len(kept) < most) or not kept:
            kept.append(match)
            limit -= size
    return kept


def conclusion(ranker: Ranker, note: Note) -> Match | None:
    """The passage in which a note sums itself up, if it has one."""
    found = ranker.view.terms(note.row).roles()
    for role in roles.CONCLUSIONS:
        if role in found:
            return next(iter(ranker.judge([(note.row, found.index(role))])), None)
    return None


def later_word(ranker: Ranker, best: Match, matches: Sequence[Match]) -> Match | None:
    """A newer note on the same point that may correct `best`: any fact, or an entry that differs."""
    for match in matches[: weights.CANDIDATES]:
        is_fact = match.note.type in FACT_TYPES
        is_newer = match.note.date > best.note.date or (
            is_fact and match.note.date == best.note.date
        )
        if not is_newer or match.note == best.note or match.signals.sidelined:
            continue
        share = weights.FACT_ON_THE_POINT if is_fact else weights.ENTRY_ON_THE_POINT
        if match.signals.cover < best.signals.cover * share or not bears(ranker.question, match):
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


def steps(content: Content) -> list[Passage]:
    """A procedure, one passage a step: its task headings, or else the items of its list."""
    passages = content.passages
    tasks: dict[str, Passage] = {}
    for passage in passages:
        for heading in filter(roles.is_step, passage.headings):
            tasks.setdefault(heading, passage._replace(text=heading))
    numbered = [p for p in passages if not p.role and re.match(r"\d+\. ", p.text)]
    listed = [passage for passage in passages if passage.role == roles.PATH] or numbered
    return list(tasks.values()) or [
        item for passage in listed for item in items(passage, content.body)
    ]


def items(passage: Passage, body: str) -> list[Passage]:
    """Each item of a passage that is a list, with its own line. Any other passage is one item."""
    marker = r"(?m)^(?:-|\d+\.) "
    if re.search(r"(?m)^(?!- |\d+\. )\S", passage.text) or not re.match(marker, passage.text):
        return [passage]
    found, first, at = [], None, 0
    for text in re.split(marker, passage.text)[1:]:
        at = max(at, body.find(" ".join(text.split()[:3]), at))
        first = at if first is None else first
        line = passage.line + body.count("\n", first, at)
        found.append(passage._replace(text=re.sub(r"\n {2,3}", "\n", text).strip(), line=line))
    return found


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
