"""Quoting the best passages of entries as claims, within a token limit."""

from collections.abc import Collection, Iterator, Sequence

from pensieve.claims.cited_text import Claim, cite
from pensieve.engines.fitting import that_fit
from pensieve.formats import roles
from pensieve.select import choose
from pensieve.select.hit import Hit
from pensieve.text.phrases import say_as
from pensieve.text.terms import terms

_SECTIONS = ("Summary", "Steps", "Pitfalls")  # In reading order.
_MOST_STEPS = 20  # A longer pipeline is quoted like any other note.


def quoted_passages(hits: Sequence[Hit], urgent: Collection[Hit], max_tokens: int) -> list[Claim]:
    """Return the claims that fit, with each note's in that note's order. `urgent` get room first."""
    notes = [hit.note for hit in hits]
    sample = " ".join(note.title + note.lead for note in notes)
    # By their section and first passage. A pipeline's steps are kept or left out together.
    groups: dict[tuple[str, Hit], list[Claim]] = {}
    for hit in choose.distinct(sorted(hits, key=lambda one: one not in urgent)):
        steps = choose.steps(hit)
        steps = steps if len(steps) <= _MOST_STEPS else []
        for one in _with_what_it_needs(hit, steps):
            section = "Pitfalls" if one.role == roles.PITFALL else "Summary"
            groups.setdefault((section, one), [_claim(one, hit.held, say_as(sample, section))])
        if steps:
            heading = f"{say_as(sample, 'Steps')}: {hit.note.title}"
            claims = [Claim(one.text, (cite(hit.note.id, one.text),), heading) for one in steps]
            groups.setdefault(("Steps", steps[0]), claims)
    kept = that_fit(groups.values(), max_tokens)

    def place(key: tuple[str, Hit]) -> tuple[int, int, int]:
        section, first = key
        return _SECTIONS.index(section), notes.index(first.note), first.line

    return [claim for key in sorted(groups, key=place) for claim in groups[key] if claim in kept]


def _with_what_it_needs(hit: Hit, steps: Sequence[Hit]) -> Iterator[Hit]:
    """Yield a passage, its note's conclusion, a symptom's fix and a pipeline's pitfalls, but no step."""
    passages = hit.siblings()
    needed = [passages[hit.position]]
    needed += [one for one in passages if one.role in roles.CONCLUSIONS][:1]
    if hit.role == roles.SYMPTOM:
        needed += choose.remedies(hit)
    if steps:
        needed += (one for one in passages if one.role == roles.PITFALL)
    for one in needed:
        is_a_step = any(step.line == one.line and step.text in one.text for step in steps)
        if one.role != roles.ASIDE and not is_a_step:
            yield one


def _claim(hit: Hit, asked: frozenset[str], section: str) -> Claim:
    """Return a passage as a claim, under its headings if they say something."""
    text = hit.text
    if "\n" in text:
        text = f"**{hit.heading}**\n\n{text}"
    elif hit.role != roles.LEAD and (hit.passage.headings or hit.role):
        text = f"**{hit.heading}:** {text}"
    citation = cite(hit.note.id, _nearest_paragraph(hit.text, asked))
    return Claim(text, (citation,), section, hit.note.date if hit.role in roles.CONCLUSIONS else "")


def _nearest_paragraph(text: str, asked: frozenset[str]) -> str:
    """Return the text to cite: the paragraph with most `asked` terms, or all if that is the first."""
    paragraphs = text.partition("\n\n```")[0].split("\n\n")
    nearest = max(paragraphs, key=lambda paragraph: len(asked.intersection(terms(paragraph))))
    return text if nearest == paragraphs[0] else nearest
