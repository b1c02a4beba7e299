"""Picking which passages are shown, and in which order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import Content, Note, Passage
from pensieve.formats import roles
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.confidence import is_duplicate, is_relevant
from pensieve.select.hit import Hit
from pensieve.select.ranker import Ranker
from pensieve.text import sentences

BETWEEN_HEADINGS = " › "


def heading_path(note: Note, passage: Passage) -> str:
    """The note's title and the passage's headings, as "Title › Section › Subsection"."""
    return BETWEEN_HEADINGS.join(dict.fromkeys([note.title, *passage.headings]))


def if_any_relevant(ranker: Ranker, matches: Sequence[Hit]) -> list[Hit]:
    """All the matches if one of the best few is relevant to the question, or else none."""
    has_one = any(
        is_relevant(ranker.question, match) for match in matches[: weights.RELEVANCE_DEPTH]
    )
    return list(matches) if has_one else []


def distinct(view: View, matches: Iterable[Hit], shown: Iterable[Hit] = ()) -> list[Hit]:
    """The matches without those that duplicate an earlier one, or one that is already `shown`."""
    seen, kept = list(shown), []
    for match in matches:
        if not any(is_duplicate(view, match, other) for other in seen):
            seen.append(match)
            kept.append(match)
    return kept


def varied(view: View, matches: Sequence[Hit]) -> list[Hit]:
    """The matches re-sorted, with a penalty for each earlier one from the same section."""
    earlier: Counter[tuple[int, str]] = Counter()
    adjusted = {}
    for match in matches:
        section = match.note.row, view.terms(match.note.row)[match.position].heading
        adjusted[match] = match.score - weights.SAME_SECTION_PENALTY * earlier[section]
        earlier[section] += 1
    return sorted(matches, key=lambda match: -adjusted[match])


def within_chars(ranker: Ranker, matches: Iterable[Hit], limit: int) -> list[Hit]:
    """The matches, in order, that fit in `limit` characters. The first is always kept."""
    kept: list[Hit] = []
    for match in matches:
        size = len(match.passage.text)
        if (size <= limit and len(kept) < weights.MAX_PASSAGES) or not kept:
            kept.append(match)
            limit -= size
    return kept


def conclusion(ranker: Ranker, note: Note) -> Hit | None:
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
    found: list[Passage] = []
    for passage in _rest_of_the_trouble(passages, position):
        continues = passage.headings == own.headings and not found and not _is_a_list(own)
        if continues or passage.role in (roles.CAUSE, roles.PATH):
            found.append(passage)
    if not found and not _section_of(own):
        found = [passage for passage in passages[:position] if passage.role in roles.CONCLUSIONS]
    found = found[: weights.MAX_REMEDIES]
    its_fix = fix(passages, position)
    if its_fix and its_fix not in (own, *found):
        return [*found[: weights.MAX_REMEDIES - 1], its_fix]
    return found


def fix(passages: Sequence[Passage], position: int) -> Passage | None:
    """Return the passage that says how to fix the trouble at `position`, if there is one.

    That is the next fix. In a section with only this trouble, it may also come first.
    """
    own = passages[position]
    likely = [own, *_rest_of_the_trouble(passages, position)]
    section = _section_of(own)
    before = [one for one in passages[:position] if _section_of(one) == section]
    if own.role == roles.SYMPTOM and all(one.role != roles.SYMPTOM for one in before):
        likely += before
    return next(filter(_gives_a_fix, likely), None)


def _rest_of_the_trouble(passages: Sequence[Passage], position: int) -> Iterator[Passage]:
    """Yield the passages after a symptom or cause, until its section ends or the next one begins."""
    section = _section_of(passages[position])
    is_explained = passages[position].role == roles.CAUSE
    for passage in passages[position + 1 :]:
        if passage.headings[: len(section)] != section:
            return
        if passage.role == roles.SYMPTOM and is_explained:
            return
        is_explained = is_explained or passage.role == roles.CAUSE or _gives_a_fix(passage)
        yield passage


def _section_of(passage: Passage) -> tuple[str, ...]:
    """Return a passage's headings, without a last one such as "Symptom" or "Fix"."""
    is_a_part = bool(passage.headings) and bool(roles.of_heading(passage.heading))
    return passage.headings[:-1] if is_a_part else passage.headings


def _gives_a_fix(passage: Passage) -> bool:
    """Whether a passage stands under a heading such as "Fix", or has a sentence with that label."""
    labels = map(roles.of_label, sentences.split(passage.text))
    return passage.role == roles.PATH or roles.PATH in labels


def _is_a_list(passage: Passage) -> bool:
    return passage.text.startswith(("- ", "|"))
