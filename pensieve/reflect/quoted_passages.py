"""Quoting the best passages of entries as claims, within a token limit."""

from collections.abc import Collection, Iterator, Sequence

from pensieve.bank.note import Note, Passage
from pensieve.claims.cited_text import Claim, cite
from pensieve.engines.fitting import that_fit
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import choose
from pensieve.select.hit import Hit
from pensieve.text.phrases import say_as
from pensieve.text.terms import terms

_SECTIONS = ("Summary", "Steps", "Pitfalls")  # In reading order.
_MOST_STEPS = 20  # A longer pipeline is quoted like any other note.


class _Quoted(Record):
    """A passage, or all of a pipeline's steps, which are kept or left out together."""

    section: str
    note: Note
    passages: tuple[Passage, ...]


def quoted_passages(
    view: View, matches: Sequence[Hit], urgent: Collection[Hit], max_tokens: int
) -> list[Claim]:
    """Return the claims that fit, with each note's in that note's order. `urgent` get room first."""
    notes = [match.note for match in matches]
    sample = " ".join(note.title + note.lead for note in notes)
    claims: dict[_Quoted, list[Claim]] = {}
    for match in choose.distinct(view, sorted(matches, key=lambda one: one not in urgent)):
        for quoted in _with_what_it_needs(view, match):
            claims.setdefault(quoted, _claims(quoted, match.held, say_as(sample, quoted.section)))
    kept = that_fit(claims.values(), max_tokens)

    def place(quoted: _Quoted) -> tuple[int, int, int]:
        section = _SECTIONS.index(quoted.section)
        return section, notes.index(quoted.note), quoted.passages[0].line

    in_order = (claim for quoted in sorted(claims, key=place) for claim in claims[quoted])
    return [claim for claim in in_order if claim in kept]


def _with_what_it_needs(view: View, match: Hit) -> Iterator[_Quoted]:
    """Yield a passage, its note's conclusion, a symptom's fix, and a pipeline's steps and pitfalls."""
    note, content = match.note, view.content(match.note)
    steps = choose.steps(content) if note.type == "pipeline" else []
    steps = steps if len(steps) <= _MOST_STEPS else []
    passages = [content.passages[match.position]]
    passages += [one for one in content.passages if one.role in roles.CONCLUSIONS][:1]
    if match.role == roles.SYMPTOM:
        passages += choose.remedies(content.passages, match.position)
    if steps:
        passages += (one for one in content.passages if one.role == roles.PITFALL)
    for passage in passages:
        is_a_step = any(step.line == passage.line and step.text in passage.text for step in steps)
        if passage.role != roles.ASIDE and not is_a_step:
            section = "Pitfalls" if passage.role == roles.PITFALL else "Summary"
            yield _Quoted(section, note, (passage,))
    if steps:
        yield _Quoted("Steps", note, tuple(steps))


def _claims(quoted: _Quoted, asked: frozenset[str], section: str) -> list[Claim]:
    note = quoted.note
    if quoted.section == "Steps":
        section += f": {note.title}"
        return [Claim(step.text, (cite(note.id, step.text),), section) for step in quoted.passages]
    (passage,) = quoted.passages
    citation = cite(note.id, _nearest_paragraph(passage, asked))
    date = note.date if passage.role in roles.CONCLUSIONS else ""
    return [Claim(_under_its_headings(note, passage), (citation,), section, date)]


def _under_its_headings(note: Note, passage: Passage) -> str:
    heading = choose.heading_path(note, passage)
    if "\n" in passage.text:
        return f"**{heading}**\n\n{passage.text}"
    if passage.role != roles.LEAD and (passage.headings or passage.role):
        return f"**{heading}:** {passage.text}"
    return passage.text


def _nearest_paragraph(passage: Passage, asked: frozenset[str]) -> str:
    """Return the text to cite: the paragraph with most `asked` terms, or all if that is the first."""
    paragraphs = passage.text.partition("\n\n```")[0].split("\n\n")
    nearest = max(paragraphs, key=lambda paragraph: len(asked.intersection(terms(paragraph))))
    return passage.text if nearest == paragraphs[0] else nearest
