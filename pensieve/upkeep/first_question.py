"""A question to try first, made from a heading of the project's docs that answers it."""

import re
from collections.abc import Iterator
from itertools import islice

from pensieve.bank.note import ENTRY_TYPES, Note, Passage, slug_of
from pensieve.formats import roles
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.languages import is_chinese

_NOTES_READ = 60
_TRIES = 12
_ENOUGH_CHARS = 120
_TYPABLE = re.compile(r"[^\W\d][\w ,'’?？-]{2,60}")  # Safe between a shell's double quotes.
_HOW_TO = re.compile(r"(?i)how to (.*)")


def suggest(view: View) -> str | None:
    """Return the most natural question for which a search finds its own heading, if any."""
    candidates = sorted(_candidates(view), key=lambda candidate: candidate[0])
    for _, question, note, heading in islice(candidates, _TRIES):
        ranker = Ranker(view, view.question(question), ENTRY_TYPES, by_meaning=False)
        for best in ranker.by_words(notes=1)[:1]:
            if best.note == note and best.passage.heading == heading:
                return question
    return None


def _candidates(view: View) -> Iterator[tuple[int, str, Note, str]]:
    """Yield (rank, question, note, heading) for usable headings, from the shallowest docs first."""
    notes = sorted(view.notes(ENTRY_TYPES), key=lambda note: note.path.count("/"))
    for note in notes[:_NOTES_READ]:
        openings: dict[str, Passage] = {}
        for passage in view.content(note).passages:
            openings.setdefault(passage.heading, passage)
        for heading, passage in openings.items():
            name = heading or note.title
            if passage.role == roles.HISTORY or roles.of_heading(name) or note.label:
                continue
            if name == slug_of(note.id):  # It has no heading at all.
                continue
            if _TYPABLE.fullmatch(name):
                rank, question = _as_question(name)
                if len(passage.text) < _ENOUGH_CHARS:
                    rank += 3
                yield rank, question, note, heading


def _as_question(heading: str) -> tuple[int, str]:
    """Turn a heading into (rank, question). The more naturally it reads, the lower the rank."""
    if heading.endswith(("?", "？")):
        return (0 if len(heading.split()) > 3 or is_chinese(heading) else 2), heading
    if task := _HOW_TO.fullmatch(heading):
        return 0, f"How do I {task[1]}?"
    if is_chinese(heading):
        is_question = heading.startswith(("如何", "怎么", "怎样", "为什么", "什么"))
        return (0, f"{heading}？") if is_question else (2, f"{heading}是什么？")
    return (2 if " " in heading else 3), f"What about {heading}?"
