"""Cutting passages to a token budget, and showing them to an LLM."""

from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import BETWEEN_HEADINGS, CODE, FACTS_AND_OBSERVATIONS, Note
from pensieve.deps.notes import with_doubts
from pensieve.engines import tokens
from pensieve.formats import roles
from pensieve.history import statements
from pensieve.record import Record
from pensieve.search.anchor import messages
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.sequences import grouped
from pensieve.text.secrets import WITHHELD, secret_lines
from pensieve.text.sentences import shorten

_NOTE_OVERHEAD = 12  # Tokens for a note's id and title.
_LEAST_CUT = 40  # A passage is not cut to fewer tokens than this.
_SHORTEST_SECRET = 8


class Page(Record):
    hits: list[Hit]
    notes_left: int  # How many notes are still to come, in whole or in part.


def is_code(hit: Hit) -> bool:
    return hit.note.id.startswith(CODE)


def is_evidence(hit: Hit) -> bool:
    """Whether a passage is shown by itself, unlike a list of links or an extracted fact's original."""
    return hit.passage.role != roles.ASIDE and not hit.passage.is_chunk


def size(hits: Iterable[Hit]) -> int:
    return sum(tokens.count(hit.text) for hit in hits)


def within(wanted: Iterable[Hit], budget: int, *, chunks: bool = False) -> list[Hit]:
    """Return as many of the passages as fit in `budget` tokens. Only the first may be cut short.

    With `chunks`, a passage brings the original text that it was extracted from.
    """
    return _fitting(_to_show(wanted, chunks=chunks), budget)


def _fitting(hits: Iterable[Hit], budget: int) -> list[Hit]:
    kept: list[Hit] = []
    notes: set[Note] = set()
    for hit in dict.fromkeys(hits):
        overhead = 0 if hit.note in notes else _NOTE_OVERHEAD
        cost = tokens.count(hit.text) + overhead
        if cost > budget >= _LEAST_CUT and not kept:
            chars = len(hit.text) * (budget - overhead) // cost
            return [hit._replace(wording=shorten(hit.text, chars))]
        if cost <= budget:
            kept.append(hit)
            notes.add(hit.note)
            budget -= cost
        if budget < _NOTE_OVERHEAD:
            break
    return kept


def _to_show(wanted: Iterable[Hit], *, chunks: bool) -> Iterator[Hit]:
    for hit in wanted:
        if is_evidence(hit):
            yield hit
        for other in hit.siblings() if chunks else ():
            if other.passage.is_chunk and other.passage.headings == hit.passage.headings:
                yield other


def pages(view: View, notes: Sequence[Note], budget: int, *, chunks: bool) -> Iterator[Page]:
    """Yield the notes in order, as many at a time as fit `budget`. A longer one comes in parts."""
    page: list[Hit] = []
    room = budget
    for at, note in enumerate(notes):
        waiting = list(_to_show(Hit.all_in(view, note), chunks=chunks))
        while part := _fitting(waiting, budget):
            cost = size(part) + _NOTE_OVERHEAD
            if page and cost > room:
                yield Page(page, len(notes) - at)
                page, room = [], budget
            page += part
            room -= cost
            given = {hit.position for hit in part}
            waiting = [hit for hit in waiting if hit.position not in given]
    if page:
        yield Page(page, 0)


def by_note(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Group the passages by note, with each note's in its own order and without repeats."""
    groups = grouped(hits, lambda hit: hit.id).values()
    return [sorted(dict.fromkeys(own), key=lambda hit: (hit.line, hit.position)) for own in groups]


def for_a_writer(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Like `by_note`, oldest first and with their doubts. Undated notes and code come first."""

    def when(own: list[Hit]) -> tuple[str, str]:
        return statements.when(own[0].view, own[0].note) if own[0].note.date else ("", "")

    return sorted(by_note(map(with_doubts, hits)), key=when)


def described(hits: Iterable[Hit]) -> list[dict[str, object]]:
    """Return the passages as the data that an LLM is sent, with one item for each note."""
    return list(map(as_item, for_a_writer(hits)))


def as_item(own: Sequence[Hit]) -> dict[str, object]:
    """Return one note's passages as an item of that data."""
    first, note, text = own[0], own[0].note, _under_their_headings(own)
    if not is_code(first):  # Code is masked whole, before it is cut.
        text = _without_secrets_of(first.view.content(note).body, text)
    extras = {
        "title": _title(note, text),
        "date": note.date,
        "retired": note.retired,
        "drift": messages(doubt for hit in own for doubt in hit.doubts),
    }
    given = {key: value for key, value in extras.items() if value}
    return {"id": first.id, "type": note.type, **given, "text": text}


def _title(note: Note, text: str) -> str:
    """Return a note's title, unless its id or its text says that. A fact's is only its opening."""
    if note.type in FACTS_AND_OBSERVATIONS or note.id.startswith(CODE):
        return ""
    return "" if text.startswith(note.title.removesuffix("…")) else note.title


def _under_their_headings(hits: Iterable[Hit]) -> str:
    parts: list[str] = []
    headings: tuple[str, ...] = ()
    for hit in hits:
        if hit.passage.headings and hit.passage.headings != headings:
            parts.append(f"## {BETWEEN_HEADINGS.join(hit.passage.headings)}")
        parts.append(hit.text)
        headings = hit.passage.headings
    return "\n\n".join(parts)


def _without_secrets_of(whole: str, excerpt: str) -> str:
    """Mask the lines of a credential in an excerpt, which may lack the label that gives it away."""
    lines = whole.split("\n")
    for at in sorted(secret_lines(whole)):
        if len(line := lines[at].strip()) >= _SHORTEST_SECRET:
            excerpt = excerpt.replace(line, WITHHELD)
    return excerpt
