"""Finding the model whose question is being asked. Staleness is loaded only once there is one."""

import re
from collections.abc import Sequence

from pensieve.bank.note import MODEL, Note
from pensieve.bank.verdict import FRESH, StaleModel
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

# A rewording adds next to nothing to a model's question, and keeps most of it.
_QUESTION_COVERED, _QUERY_COVERED = 0.66, 0.55
_EXACT = 3.0


def for_question(view: View, text: str) -> tuple[Note | None, list[StaleModel]]:
    """The fresh model whose question this is, and those that would answer it if they were fresh."""
    question = Question.parse(text)
    fits = {note: fit for note in view.notes([MODEL]) if (fit := _fit(view, note, question))}
    best = [note for note, fit in fits.items() if fit == max(fits.values()) and not note.retired]
    if not best:
        return None, []
    fresh, stale = first_fresh(view, best)
    # The same question kept for two scopes has two answers, and neither is the answer.
    return fresh if len({note.tags for note in best}) == 1 else None, stale


def _fit(view: View, note: Note, question: Question) -> float:
    """How nearly the question is the model's own; 0 if it is another."""
    content, asked = view.content(note), frozenset(terms(question.text))
    query = Question.parse(str(content.meta.get("source_query", "")))
    if query.text.casefold() == question.text.casefold():
        return _EXACT
    own = frozenset(terms(" ".join([query.text, note.title, *(note.tags or ())])))
    # A new word must be one that the model speaks of, and must not stand in for one of its own: staging for production.
    if question.missing(own) and (
        query.missing(asked) or question.missing(own.union(terms(content.body)))
    ):
        return 0.0
    covered = question.coverage(own)
    if covered < 0.99 and _parts(question) > _parts(
        query
    ):  # It asks something more, in however plain a word.
        return 0.0
    kept = max(query.coverage(asked), question.likeness(Question.parse(note.title)) > 0.99)
    return covered + kept if covered >= _QUESTION_COVERED and kept >= _QUERY_COVERED else 0.0


def _parts(question: Question) -> int:
    return max(1, len(re.findall(r"(?i)\b(?:what|which|who|where|when|why|how)\b", question.text)))


def first_fresh(view: View, notes: Sequence[Note]) -> tuple[Note | None, list[StaleModel]]:
    from pensieve.models import model as models
    from pensieve.models import reading

    judged = [
        (model, *reading.judged(view, model))
        for model in (models.load(view, note) for note in notes)
    ]
    fresh = next((model.note for model, state, _ in judged if state == FRESH), None)
    return fresh, [
        StaleModel(model.id, state, reasons) for model, state, reasons in judged if state != FRESH
    ]
