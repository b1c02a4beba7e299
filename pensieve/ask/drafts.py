"""Serving a draft model, which was quoted by words and which no reader has judged.

It may add to the answer that the bank gives without it. It never leads that answer, and never makes
it surer.
"""

from pensieve.ask import briefing, drift, system1
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.bank.note import Note
from pensieve.models import model as models
from pensieve.models import serving
from pensieve.search.view import View
from pensieve.text.sentences import count, shorten, squash
from pensieve.text.terms import content_terms

NEWER = "Newer, not judged"
_NEWER_SHOWN, _NEWER_CHARS = 5, 200


def with_draft(view: View, plain: Answer, note: Note) -> Answer:
    """Return the answer `plain`, followed by the draft's claims and the facts that are newer."""
    model = models.load(view, note)
    draft = drift.marked(view, system1.from_model(view, note), hurried=True)
    drafted = draft.briefing
    asked = view.question(model.require_definition().source_query).stems
    topic = {term for line in shown_in(drafted) for term in content_terms(line.text)} - asked
    on_topic = [line for line in plain.briefing.known if _is_on_topic(line, topic, drafted)]
    own = plain.briefing._replace(known=on_topic)
    said = shown_in(own)
    known, pitfalls, path = (
        [*first, *(line for line in rest if not _is_said(line, said))]
        for first, rest in (
            (own.known, drafted.known),
            (own.pitfalls, drafted.pitfalls),
            (own.path, drafted.path),
        )
    )
    newer = serving.unjudged_facts(view, model)
    unsaid = [fact for fact in newer if all(line.source != fact.id for line in said)]
    known += (
        briefing.pointing_at(view, fact, f"{shorten(fact.lead, _NEWER_CHARS)} ({fact.date})", NEWER)
        for fact in unsaid[:_NEWER_SHOWN]
    )
    more = len(unsaid) - _NEWER_SHOWN
    left_out = (
        f" {count(more, 'more newer fact is', 'more newer facts are')} not shown."
        if more > 0
        else ""
    )
    command = view.command("model", "brief", model.id)
    notice = Line(f"{serving.draft_notice(model)}{left_out} `{command}`", note.id)
    is_sure = plain.outcome == draft.outcome == "answered" and own == plain.briefing and not unsaid
    return draft._replace(
        outcome="answered" if is_sure else "partial",
        briefing=Briefing(known, pitfalls, path, [*drafted.explore, notice]),
        sources=list(dict.fromkeys([*draft.sources, *plain.sources])),
        drifted=list(dict.fromkeys([*draft.drifted, *plain.drifted])),
        spent=plain.spent._replace(reads=plain.spent.reads + 1, calls=plain.spent.calls + 1),
        trace=[*plain.trace, *draft.trace],
    )


def _is_on_topic(line: Line, topic: set[str], drafted: Briefing) -> bool:
    """Whether a line is a passage, or a fact that shares a word of its own with the draft."""
    words = {term for term in content_terms(line.text) if not term[0].isdigit()}
    return bool(line.heading) or _is_said(line, shown_in(drafted)) or not topic.isdisjoint(words)


def _is_said(line: Line, said: list[Line]) -> bool:
    """Whether a claim only repeats a line that is shown. It may add a heading and a date."""
    claim = squash(line.text)
    return any(squash(other.text) in claim or claim in squash(other.text) for other in said)
