"""What one bank has to say unasked: on a prompt, before an edit, and after a failure.

Silence is the usual answer. Nothing here uses an LLM or embeddings, or writes a tracked file.
A hit's `via` is answer, maxim, decision, pitfall, next, pinned, error, fix or title.
"""

import re
from collections.abc import Iterable, Sequence

from pensieve.answer.ask import briefing, quoting, system1
from pensieve.answer.ask.answer import Briefing, Inquiry
from pensieve.answer.reminders import error_lines, prompts, weights
from pensieve.deps.notes import with_doubts
from pensieve.search.ranking import confidence
from pensieve.search.ranking.hit import PITFALL, Hit
from pensieve.search.ranking.ranker import Ranker
from pensieve.search.view import View
from pensieve.text.question import Question

TITLE = "title"
_QUESTION_WORD = r"(?i)\b(?:how|why|what|when|where|which|who)\b|为什么|怎么|如何|什么|哪"


def on_words(view: View, prompt: str, requests: Sequence[Inquiry]) -> list[Hit]:
    """Return a sure answer to a prompt, and what concerns the errors and symbols that it names."""
    found = _routed(requests)
    if not found or prompts.own_words(prompt) != prompt:
        found += on_errors(view, prompt, has_failed=False)
    for request in requests:
        found = found or _searched(request)
    for symbol in prompts.symbols(prompt):
        from pensieve.answer import concerns

        found += _binding(concerns.by_symbol(view, symbol))
    return found


def on_paths(view: View, paths: Sequence[str]) -> list[Hit]:
    """Return the rules and pitfalls that concern files. A path may be only the end of one."""
    found = []
    for path in paths:
        from pensieve.answer import concerns

        found += _binding(concerns.by_path(view, path))
    return found


def before_edit(view: View, path: str, replaced: Sequence[str]) -> list[Hit]:
    """Return the rules and pitfalls of a file, and the passages on the definitions that change."""
    from pensieve.answer import concerns
    from pensieve.answer.reminders import edits

    found = [*concerns.by_path(view, path, exact=True), *edits.describing(view, path, replaced)]
    return _binding(found)


def on_errors(view: View, text: str, *, has_failed: bool) -> list[Hit]:
    """Return the passages that quote an error in a text, each with its cause and fix."""
    lines = error_lines.in_text(text, has_failed=has_failed)
    if not lines:
        return []
    from pensieve.answer.reminders import known_errors

    return list(map(with_doubts, known_errors.by_error(view, lines)))


def paths_in(view: View, prompt: str) -> list[str]:
    """Return the files that a prompt names, from the project's root."""
    root = f"{view.bank.project.as_posix()}/"
    return [
        path.removeprefix(root).removeprefix("./").lstrip("/") for path in prompts.paths(prompt)
    ]


def unlisted_titles(inquiries: Sequence[Inquiry]) -> list[Hit]:
    """Return the titles nearest to a prompt, of the entries that did not fit in the contents."""
    from pensieve.answer.contents import unlisted

    return [title._replace(via=TITLE) for title in unlisted.nearest_to(inquiries)]


def title_for(hit: Hit) -> str:
    """Return the title to show with a hit, or "" if that is only its note's opening words."""
    note = hit.note
    is_its_opening = hit.via != TITLE and note.lead.startswith(note.title.rstrip("…"))
    return "" if is_its_opening else note.title


def _routed(requests: Sequence[Inquiry]) -> list[Hit]:
    """Return System 1's answer to the first request to which it has a sure one."""
    for request in requests:
        found = system1.first_look(request).answer
        if found and found.is_sure:
            system1.count_use(found)
            return _of_briefing(request, found)
    return []


def _searched(request: Inquiry) -> list[Hit]:
    """Return the answer of the best note, if it is worth giving to someone who did not ask."""
    ranker = request.ranker
    hits = ranker.by_words(notes=2)
    if not _is_worth_showing(ranker, hits):
        return []
    own = [hit for hit in hits if hit.note == hits[0].note]
    shown = quoting.to_quote(ranker, own, confidence.ANSWERED)
    return _of_briefing(request, briefing.make(request.view, shown, confidence.ANSWERED))


def _is_worth_showing(ranker: Ranker, leading: list[Hit]) -> bool:
    """Whether the best of these hits should be offered. Usually it should not.

    A prompt is more often an order than a question. Large docs hold the words of almost any short
    order somewhere, so an order must name the passage's subject, or share several words with it.
    """
    if not confidence.has_a_relevant(ranker.question, leading):
        return False
    best, question = leading[0], ranker.question
    subjects = (best.note.title, best.passage.heading)
    named = max(_title_words_in(question, subject) for subject in subjects)
    if confidence.outcome(ranker, leading) != confidence.ANSWERED:
        is_about_one_thing = ranker.conclusion(best.note) or best.note.type != "knowledge"
        is_named = named >= weights.TITLE_MIN_WORDS and not best.signals.is_aside
        return is_named and bool(is_about_one_thing or confidence.states_its_point(ranker, best))
    least = (
        weights.QUESTION_MIN_WORDS
        if re.search(_QUESTION_WORD, question.text)
        else weights.ORDER_MIN_WORDS
    )
    return named >= weights.TITLE_MIN_WORDS_IF_ANSWERED or best.words >= least


def _title_words_in(question: Question, subject: str) -> int:
    """Return how many words of a title the prompt holds, or 0 if that is not most of the title."""
    title = Question.parse(subject)
    if title.coverage(question.stems) < weights.TITLE_MIN_COVERAGE:
        return 0
    return title.words_held(question.stems)


def _of_briefing(request: Inquiry, found: Briefing) -> list[Hit]:
    found = briefing.explained(found, request.question, hurried=True)
    known = (hit._replace(via="answer") for hit in found.known)
    changes = (hit._replace(via=PITFALL) for hit in found.changes)
    return [*known, *changes, *found.pitfalls, *found.path]


def _binding(hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits that do more than mention some code, with their doubts."""
    from pensieve.answer.concerns import OTHER

    return [with_doubts(hit) for hit in hits if hit.via != OTHER]
