"""Choosing among hits, and finding the passages that go with one: its steps, or its fix."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import Passage
from pensieve.formats import roles
from pensieve.search.ranking import weights
from pensieve.search.ranking.confidence import are_alike, vocabulary
from pensieve.search.ranking.hit import Hit
from pensieve.text import sentences

_MARKER = r"(?m)^(?:-|\d+\.) "


def distinct(hits: Iterable[Hit], shown: Iterable[Hit] = ()) -> list[Hit]:
    """Return the hits without those that duplicate an earlier one, or one that is `shown`."""
    seen, kept = list(map(vocabulary, shown)), []
    for hit in hits:
        own = vocabulary(hit)
        if not any(are_alike(own, other) for other in seen):
            seen.append(own)
            kept.append(hit)
    return kept


def varied(hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits sorted again, with a penalty for each earlier one from the same section."""
    earlier: Counter[tuple[int, str]] = Counter()
    adjusted = {}
    for hit in hits:
        section = hit.note.row, hit.terms.heading
        adjusted[hit] = hit.score - weights.SAME_SECTION_PENALTY * earlier[section]
        earlier[section] += 1
    return sorted(hits, key=lambda hit: -adjusted[hit])


def steps(hit: Hit) -> list[Hit]:
    """Return the steps of a hit's note if it is a pipeline: its step headings, or else its list."""
    passages = hit.siblings() if hit.note.type == "pipeline" else []
    tasks: dict[str, Hit] = {}
    for one in passages:
        for heading in filter(roles.is_step, one.passage.headings):
            tasks.setdefault(heading, one._replace(wording=heading))
    numbered = [one for one in passages if not one.role and re.match(r"\d+\. ", one.text)]
    listed = [one for one in passages if one.role == roles.PATH] or numbered
    return list(tasks.values()) or [item for one in listed for item in items(one)]


def items(hit: Hit) -> list[Hit]:
    """Return a hit on each item of a list, with its own line. Any other passage is one item."""
    passage, body = hit.passage, hit.view.content(hit.note).body
    if not re.match(_MARKER, passage.text) or re.search(r"(?m)^(?!- |\d+\. )\S", passage.text):
        return [hit]
    found, first, at = [], None, 0
    for text in re.split(_MARKER, passage.text)[1:]:
        at = max(at, body.find(" ".join(text.split()[:3]), at))
        first = at if first is None else first
        line = passage.line + body.count("\n", first, at)
        item = passage._replace(text=re.sub(r"\n {2,3}", "\n", text).strip(), line=line)
        found.append(hit._replace(excerpt=item))
    return found


def remedies(trouble: Hit) -> list[Hit]:
    """Return the passages that give the cause and the fix of an error."""
    passages = trouble.siblings()
    own = passages[trouble.position]  # The whole of it, if the hit is on an item.
    is_a_list = own.text.startswith(("- ", "|"))
    found: list[Hit] = []
    for hit in _rest_of_the_trouble(own):
        continues = hit.passage.headings == own.passage.headings and not found and not is_a_list
        if continues or hit.role in (roles.CAUSE, roles.PATH):
            found.append(hit)
    if not found and not _section_of(own.passage):
        found = [hit for hit in passages[: own.position] if hit.role in roles.CONCLUSIONS]
    found = found[: weights.MAX_REMEDIES]
    its_fix = fix(own)
    if its_fix and its_fix not in (own, *found):
        return [*found[: weights.MAX_REMEDIES - 1], its_fix]
    return found


def fix(trouble: Hit) -> Hit | None:
    """Return the passage that says how to fix a symptom or a cause, if there is one.

    That is the next fix. In a section with only this trouble, it may also come first.
    """
    likely = [trouble, *_rest_of_the_trouble(trouble)]
    section = _section_of(trouble.passage)
    before = trouble.siblings()[: trouble.position]
    before = [hit for hit in before if _section_of(hit.passage) == section]
    if trouble.role == roles.SYMPTOM and all(hit.role != roles.SYMPTOM for hit in before):
        likely += before
    return next(filter(_gives_a_fix, likely), None)


def _rest_of_the_trouble(trouble: Hit) -> Iterator[Hit]:
    """Yield the passages after a symptom or cause, until its section ends or the next one begins."""
    section = _section_of(trouble.passage)
    is_explained = trouble.role == roles.CAUSE
    for hit in trouble.siblings()[trouble.position + 1 :]:
        if hit.passage.headings[: len(section)] != section:
            return
        if hit.role == roles.SYMPTOM and is_explained:
            return
        is_explained = is_explained or hit.role == roles.CAUSE or _gives_a_fix(hit)
        yield hit


def _section_of(passage: Passage) -> tuple[str, ...]:
    """Return a passage's headings, without a last one such as "Symptom" or "Fix"."""
    is_a_part = bool(passage.headings) and bool(roles.of_heading(passage.heading))
    return passage.headings[:-1] if is_a_part else passage.headings


def _gives_a_fix(hit: Hit) -> bool:
    """Whether a passage stands under a heading such as "Fix", or has a sentence with that label."""
    return hit.role == roles.PATH or roles.PATH in map(roles.of_label, sentences.split(hit.text))
