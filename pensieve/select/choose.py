"""Picking which passages are shown, and in which order."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve.bank.note import Content, Note, Passage
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.confidence import is_duplicate, is_relevant
from pensieve.select.ranker import Match, Ranker

BETWEEN_HEADINGS = " › "


def heading_path(note: Note, passage: Passage) -> str:
    """The note's title and the passage's headings, as "Title › Section › Subsection"."""
    return BETWEEN_HEADINGS.join(dict.fromkeys([note.title, *passage.headings]))


def if_any_relevant(ranker: Ranker, matches: Sequence[Match]) -> list[Match]:
    """All the matches if one of the best few is relevant to the question, or else none."""
    has_one = any(
        is_relevant(ranker.question, match) for match in matches[: weights.RELEVANCE_DEPTH]
    )
    return list(matches) if has_one else []


def distinct(view: View, matches: Iterable[Match], shown: Iterable[Match] = ()) -> list[Match]:
    """The matches without those that duplicate an earlier one, or one that is already `shown`."""
    seen, kept = list(shown), []
    for match in matches:
        if not any(is_duplicate(view, match, other) for other in seen):
            seen.append(match)
            kept.append(match)
    return kept


def varied(view: View, matches: Sequence[Match]) -> list[Match]:
    """The matches re-sorted, with a penalty for each earlier one from the same section."""
    earlier: Counter[tuple[int, str]] = Counter()
    adjusted = {}
    for match in matches:
        section = match.note.row, view.terms(match.note.row)[match.position].heading
        adjusted[match] = match.score - weights.SAME_SECTION_PENALTY * earlier[section]
        earlier[section] += 1
    return sorted(matches, key=lambda match: -adjusted[match])


def within_chars(ranker: Ranker, matches: Iterable[Match], limit: int) -> list[Match]:
    """The matches, in order, that fit in `limit` characters. The first is always kept."""
    kept: list[Match] = []
    for match in matches:
        size = len(ranker.passage(match).text)
        if (size <= limit and len(kept) < weights.MAX_PASSAGES) or not kept:
            kept.append(match)
            limit -= size
    return kept


def conclusion(ranker: Ranker, note: Note) -> Match | None:
    """The note's summary or decision as a scored match, if it has one."""
    found = ranker.view.terms(note.row).roles()
    for role in roles.CONCLUSIONS:
        if role in found:
            return next(iter(ranker.judge([(note.row, found.index(role))])), None)
    return None


def steps(content: Content) -> list[Passage]:
    """A note's steps, one passage each: its step headings, or else the items of its list."""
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
    """A list split into one passage an item, each with its line. Other text is one item."""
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


def remedies(passages: Sequence[Passage], position: int) -> list[Passage]:
    """Return the passages that give the cause and the fix of the error at `position`."""
    own = passages[position]
    is_a_part = bool(own.headings) and bool(roles.of_heading(own.heading))
    section = own.headings[:-1] if is_a_part else own.headings
    found: list[Passage] = []
    for passage in passages[position + 1 :]:
        starts_another = passage.role == roles.SYMPTOM and bool(found)
        if passage.headings[: len(section)] != section or starts_another:
            break
        continues = passage.headings == own.headings and not found and not _is_a_list(own)
        if continues or passage.role in (roles.CAUSE, roles.PATH):
            found.append(passage)
    if not found and not section:
        found = [passage for passage in passages[:position] if passage.role in roles.CONCLUSIONS]
    return found[: weights.MAX_REMEDIES]


def _is_a_list(passage: Passage) -> bool:
    return passage.text.startswith(("- ", "|"))
