"""Finding the model whose question is being asked. Staleness is loaded only once there is one."""

from collections.abc import Sequence

from pensieve.bank.note import MODEL, Note
from pensieve.bank.verdict import FRESH, StaleModel
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.terms import terms

# A rewording adds next to nothing to a model's question, and keeps most of it.
_QUESTION_COVERED, _QUERY_COVERED = 0.74, 0.55
_EXACT = 3.0


def for_question(view: View, text: str) -> tuple[Note | None, list[StaleModel]]:
    """The fresh model whose question this is, and those that would answer it if they were fresh."""
    question, asked = Question.parse(text), frozenset(terms(text))
    fits = {}
    for note in view.notes([MODEL]):
        query = str(view.content(note).meta.get("source_query", ""))
        covered = question.coverage(frozenset(terms(" ".join([query, note.title, *(note.tags or ())]))))
        kept = max(Question.parse(query).coverage(asked), question.likeness(Question.parse(note.title)) > 0.99)
        if query.casefold() == text.casefold():
            fits[note] = _EXACT
        elif covered >= _QUESTION_COVERED and kept >= _QUERY_COVERED:
            fits[note] = covered + kept
    best = [note for note, fit in fits.items() if fit == max(fits.values()) and not note.retired]
    if not best:
        return None, []
    fresh, stale = first_fresh(view, best)
    # The same question kept for two scopes has two answers, and neither is the answer.
    return fresh if len({note.tags for note in best}) == 1 else None, stale


def first_fresh(view: View, notes: Sequence[Note]) -> tuple[Note | None, list[StaleModel]]:
    from pensieve.models import model as models
    from pensieve.models import shelf

    judged = [(model, *shelf.judged(view, model)) for model in (models.load(view, note) for note in notes)]
    fresh = next((model.note for model, state, _ in judged if state == FRESH), None)
    return fresh, [StaleModel(model.id, state, reasons) for model, state, reasons in judged if state != FRESH]
