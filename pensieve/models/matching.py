"""Finding the model that matches a question. The staleness code is imported only after a match."""

import re
from collections.abc import Sequence

from pensieve.bank.note import MODEL, Note
from pensieve.models.states import StaleModel
from pensieve.search.ranking.same_question import same_question
from pensieve.search.view import View
from pensieve.text import asked_time
from pensieve.text.question import Question
from pensieve.text.terms import terms

_AND = r"(?i)\band\b|[和及、]"


def for_question(view: View, question: Question) -> tuple[Note | None, list[StaleModel]]:
    """Return the fresh model that matches the question, or None, and the stale ones that match."""
    fits = {note: _fit(view, note, question) for note in view.notes([MODEL]) if not note.retired}
    best = [note for note, fit in fits.items() if 0 < fit == max(fits.values())]
    if not best:
        return None, []
    fresh, stale = first_fresh(view, best)
    # If models for two scopes match, the answer is ambiguous, so neither is used.
    return fresh if len({note.tags for note in best}) == 1 else None, stale


def first_fresh(view: View, notes: Sequence[Note]) -> tuple[Note | None, list[StaleModel]]:
    """Return the first of the models that is fresh and has evidence, and the stale ones."""
    from pensieve.models import model as models
    from pensieve.models import serving, staleness

    fresh, stale = None, []
    for model in (models.load(view, note) for note in notes):
        freshness = staleness.of(view, model)
        if not freshness.is_fresh:
            stale.append(StaleModel(model.id, freshness.state, freshness.reasons))
        elif fresh is None and serving.has_evidence(model):
            fresh = model.note
    return fresh, stale


def _fit(view: View, note: Note, question: Question) -> float:
    """Score how well the question matches the model's query or title. 0 means no match."""
    content = view.content(note)
    query = str(content.meta.get("source_query", ""))
    if question.as_indexed.isdisjoint(terms(f"{query} {note.title}")):
        return 0.0
    if _asks_only_a_part(question, query):
        return 0.0
    if asked_time.is_about_time(question.text) and not asked_time.is_about_time(query):
        return 0.0
    about = terms(" ".join([note.title, *(note.tags or ())]))
    if fit := same_question(question, query, about=about, in_answer=terms(content.body)):
        return fit
    is_its_name = question.as_indexed == set(terms(note.title))
    return same_question(question, note.title) / 2 if is_its_name else 0.0


def _asks_only_a_part(question: Question, query: str) -> bool:
    """Whether the query joins topics that the question lacks, as "deploy and roll back" does."""
    asked, joined = (len(re.findall(_AND, text)) for text in (question.text, query))
    return asked < joined and bool(question.parse_other(query).missing(question.as_indexed))
