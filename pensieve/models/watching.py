"""The passages that a model depends on: those that it quotes, and those that bear on its question.

A model records a short mark for each version of a note or passage that it has seen.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from pensieve.bank.note import CODE, ENTRY_TYPES, Note, Passage
from pensieve.claims.cited_text import Citation, Claim
from pensieve.code import quotes
from pensieve.formats import roles
from pensieve.models import watch_rule
from pensieve.models.definition import Definition
from pensieve.models.model import Model, mark
from pensieve.search import memo
from pensieve.search.view import View
from pensieve.text.sentences import squash


def passage_mark(note: Note, passage: Passage, kind: str = "") -> str:
    """The mark of a passage's words and headings. Its place in the note does not count."""
    return mark(note.id, kind + squash(" ".join([note.title, *passage.headings, passage.text])))


def watched(
    view: View, definition: Definition, most: int = watch_rule.MOST
) -> list[tuple[Note, int]]:
    """Return the note and position of each passage that bears on a model's question."""

    def work_out() -> list[str]:
        candidates = {
            f"{at} {note.id}": _candidate(note, passage)
            for note, passages in view.passages(definition.evidence_types)
            for at, passage in enumerate(passages)
            if is_evidence(passage)
        }
        query = ", ".join([definition.source_query, *definition.look_for])
        return watch_rule.watched(query, candidates, most)

    key = f"watched {most} {view.scope} {sorted(view.hidden)} {definition.fingerprint()}"
    places = (place.split(" ", 1) for place in memo.remembered(view, key, work_out))
    return [(note, int(at)) for at, name in places if (note := view.get(name))]


def watched_notes(view: View, definition: Definition) -> set[str]:
    """Return the ids of the notes that an older model watched, which had no marks of passages."""

    def work_out() -> list[str]:
        notes = {}
        for note in view.notes(definition.evidence_types):
            labels = [note.title, *(note.tags or ())]
            if note.type == "decision":
                labels.append(note.type)
            notes[note.id] = watch_rule.Candidate(view.content(note).body, labels)
        query = ", ".join([definition.source_query, *definition.look_for])
        return watch_rule.watched_notes(query, notes)

    key = f"watched notes {view.scope} {sorted(view.hidden)} {definition.fingerprint()}"
    return set(memo.remembered(view, key, work_out))


def is_evidence(passage: Passage) -> bool:
    """Whether a new passage could matter to a model. A changelog's entry or a list of links cannot."""
    return passage.role not in (roles.HISTORY, roles.ASIDE) and not passage.is_chunk


def quoted_marks(view: View, note: Note, citations: Iterable[Citation]) -> Iterator[set[str]]:
    """Yield, for each quote from an entry, the marks of the passages that hold it today."""
    passages = view.content(note).passages if note.type in ENTRY_TYPES else ()
    texts = [(passage, squash(passage.text)) for passage in passages]
    for citation in (citation for citation in citations if citation.id == note.id):
        wanted = squash(citation.quote)
        yield {passage_mark(note, passage, "quoted") for passage, text in texts if wanted in text}


def code_marks(view: View, citations: Iterable[Citation]) -> Iterator[str]:
    """Yield the marks that record where each quote from a source file stands today."""
    for citation in (citation for citation in citations if citation.id.startswith(CODE)):
        for statement in quotes.whereabouts(view, citation):
            yield _code_mark(citation, statement)


def code_fault(view: View, model: Model, citation: Citation) -> str:
    """Return why a model's quote from a source file no longer holds, or "" for any other."""
    if not citation.id.startswith(CODE):
        return ""
    seen = model.seen()
    return quotes.fault(view, citation, lambda statement: _code_mark(citation, statement) in seen)


def has_steps_out_of_order(view: View, note: Note, claims: Sequence[Claim]) -> bool:
    """Whether any section of the claims quotes a note's steps in another order than the note's."""
    steps = [squash(one.text) for one in view.content(note).passages if _is_a_step(note, one)]
    places: dict[str, list[int]] = {}
    for claim in claims:
        for quote in (squash(one.quote) for one in claim.citations if one.id == note.id):
            holding = [at for at, step in enumerate(steps) if quote in step]
            if len(holding) == 1:
                places.setdefault(claim.section, []).append(holding[0])
    return any(own != sorted(own) for own in places.values())


def _is_a_step(note: Note, passage: Passage) -> bool:
    if passage.role:
        return passage.role == roles.PATH
    return note.type == "pipeline" or re.match(r"\d+\. ", passage.text) is not None


def _code_mark(citation: Citation, statement: str) -> str:
    return mark(citation.id, f"{squash(citation.quote)} {statement}")


def _candidate(note: Note, passage: Passage) -> watch_rule.Candidate:
    labels = [note.title if passage.role or not passage.headings else passage.heading, passage.role]
    if note.type == "decision" and passage.role in roles.CONCLUSIONS:
        labels.append("decision")
    context = [note.title, *passage.headings, *(note.tags or ())]
    return watch_rule.Candidate(passage.text, labels, context)
