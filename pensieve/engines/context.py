"""Cutting notes to a token budget before an engine sees them."""

from collections.abc import Iterable, Sequence

from pensieve.bank import roles
from pensieve.bank.note import Note, Passage
from pensieve.engines import tokens
from pensieve.engines.base import Source
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.sentences import shorten
from pensieve.text.terms import terms

_LEAST_SHARE = 160
_OVERHEAD = 12  # Tokens for a note's id and title.


def within(
    view: View, question: Question, notes: Iterable[Note], budget: int, *, chunks: bool = False
) -> list[Source]:
    """As many of `notes` as a token budget holds, each cut to its best passages. No one note takes it all."""
    notes = list(notes)
    found = []
    for at, note in enumerate(notes):
        # Better notes get more, and what one leaves unused goes to the rest.
        share = max(2 * budget // (len(notes) - at + 1), _LEAST_SHARE)
        source = trimmed(view, question, note, min(share, budget) - _OVERHEAD, chunks=chunks)
        if source.content.passages:
            budget -= _OVERHEAD + sum(
                tokens.count(passage.text) for passage in source.content.passages
            )
            found.append(source)
    return found


def trimmed(
    view: View, question: Question, note: Note, budget: int, *, chunks: bool = False
) -> Source:
    content = view.content(note)
    passages = [
        p for p in content.passages if p.role != roles.ASIDE and (chunks or p.kind != "chunk")
    ]
    kept: dict[int, Passage] = {}
    for at in _by_use(question, note, passages)[:400] if budget > 0 else ():
        passage = passages[at]
        cost = tokens.count(passage.text[: budget * 12])
        if cost > budget and not kept and budget >= 40:
            passage = passage._replace(
                text=shorten(passage.text, min(len(passage.text), budget * 12) * budget // cost - 4)
            )
            cost = budget
        if cost <= budget:
            kept[at], budget = passage, budget - cost
    return Source(note, content._replace(passages=tuple(kept[at] for at in sorted(kept))))


def _by_use(question: Question, note: Note, passages: Sequence[Passage]) -> list[int]:
    """Positions, most useful first. What a passage introduces is as useful as the passage."""
    worth: list[float] = []
    for at, passage in enumerate(passages):
        value = question.coverage(terms(passage.text)) + 0.6 * passage.text.startswith(
            note.lead[:60]
        )
        value += {
            roles.DECISION: 0.4,
            roles.PITFALL: 0.4,
            roles.PATH: 0.35,
            roles.CONTEXT: -0.3,
        }.get(passage.role, 0.0)
        value += 0.5 * (passage.text == passage.heading)  # A pipeline's task.
        continues = at and passage.kind != "text" and passage.heading == passages[at - 1].heading
        introduced = continues and (
            passages[at - 1].text.endswith((":", "：")) or passage.kind in ("step", "chunk")
        )
        worth.append(
            max(value, worth[-1] - 0.01)
            if introduced and passages[at - 1].text != passage.heading
            else value
        )
    return sorted(range(len(passages)), key=lambda at: -worth[at])
