"""`ask` over the banks: one answer leads, and what another says on the point stands beside it."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pensieve.answer.ask import advice, briefing, pipeline
from pensieve.answer.ask.answer import Briefing, Inquiry, Remark
from pensieve.answer.ask.pipeline import Options
from pensieve.answer.layers import marks
from pensieve.answer.layers.lists import coverage
from pensieve.bank.note import EVIDENCE_TYPES
from pensieve.search.ranking import weights
from pensieve.search.view import View
from pensieve.text.phrases import say
from pensieve.text.sentences import squash

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm

_FACTS_BESIDE = 2

_Offer = tuple[Inquiry, Briefing]  # One bank's answer.


def ask(views: Sequence[View], text: str, options: Options) -> Briefing:
    """Take in what the reader says of the last answer, ask each bank, and merge their answers."""
    project, engine = views[0], _reader(views[0], options.engine)
    if options.wrong:
        _take_back(views, text, options.slow)
        options = options._replace(learn=options.remember)
    if options.right is not None:
        _confirm(views, text, options.right)
    offers = _offers(views, text, options, engine)
    inquiry, own = offers[0]
    found = _merged(offers)._replace(
        stale_models=own.stale_models,  # A layer's are for its owners to mend.
        learned=own.learned if options.right is None else "route",
    )
    return advice.added(project, inquiry.question, found)


def _reader(view: View, name: str | None) -> "Llm | None":
    """Return the engine with this name, if there is one and it is an LLM."""
    if name is None:
        return None
    from pensieve.engines.choice import choose

    return choose(view.bank, name).llm(view.bank)


def _offers(
    views: Sequence[View], text: str, options: Options, engine: "Llm | None" = None
) -> list[_Offer]:
    """Return each bank's answer. Only the project learns, and an LLM goes on until it is sure."""
    project = views[0]
    own, *theirs = (marks.inquiry(project, view, text, options.slow) for view in views)
    only_reading = Options(options.slow, learn=False)
    answers = [pipeline.answer(inquiry, only_reading) for inquiry in theirs]
    if sure := next((found for found in answers if found.is_sure), None):
        options = options._replace(answered_by=f"the bank {sure.view.bank.name}")
    has_nothing_to_read = engine and theirs and not project.has_any(EVIDENCE_TYPES)
    first = pipeline.answer(own, options, None if has_nothing_to_read else engine)
    is_open = not first.is_sure
    for at, inquiry in enumerate(theirs):
        if engine and is_open and answers[at].sources:
            answers[at] = pipeline.answer(inquiry, only_reading, engine)
            is_open = not answers[at].is_sure
    return [(own, first), *zip(theirs, answers, strict=True)]


def _leading(offers: Sequence[_Offer]) -> _Offer:
    """Return what this user confirmed, or the first sure answer, or else the nearest passages."""
    confirmed = [(inquiry, found) for inquiry, found in offers if inquiry.confirmed]
    sure = [(inquiry, found) for inquiry, found in offers if found.is_sure]
    if confirmed or sure or len(offers) == 1:
        return (confirmed or sure or offers)[0]
    return max(offers, key=lambda offer: (bool(offer[1].sources), _coverage(offer)))


def _merged(offers: Sequence[_Offer]) -> Briefing:
    lead = _leading(offers)
    found = lead[1]
    if name := found.view.bank.name:
        found = found._replace(trace=[f"in {name}: {step}" for step in found.trace])
    for other in offers:
        if other is not lead and other[1].known:
            found = _with_beside(found, lead, other)
    llm_calls = sum(one.spent.llm_calls for _, one in offers)
    return found._replace(spent=found.spent._replace(llm_calls=llm_calls))


def _with_beside(found: Briefing, lead: _Offer, other: _Offer) -> Briefing:
    """Return the briefing with another bank's first hit, or a pointer to it, if that comes close."""
    inquiry, theirs = other
    first = theirs.known[0]
    if any(squash(first.text) in squash(hit.text) for hit in found.hits):
        return found
    ours, held = _coverage(lead), _coverage(other)
    is_on_the_point = theirs.is_sure or held >= ours
    is_close = held >= ours * weights.QUOTE_SCORE_RATIO_IF_ANSWERED
    has_room = len({hit.id for hit in found.hits}) < found.view.bank.config.budget_reads
    if is_on_the_point and has_room and not first.doubts:
        beside = [first] if first.heading else theirs.known[:_FACTS_BESIDE]
        found = found._replace(known=[*found.known, *beside])
        phrase = "Where these differ, this project's own note goes first."
        remark = Remark(say(inquiry.question.language, phrase))
        if found.is_sure and not found.view.bank.name and remark not in found.explore:
            found = found.adding(remark)
        return found
    if first.heading and (is_on_the_point or is_close):
        return found.adding(briefing.pointer(first))
    return found


def _coverage(offer: _Offer) -> float:
    """Return the share of the question that the hits on an answer's first note hold."""
    inquiry, found = offer
    return coverage(inquiry.question, [hit for hit in found.hits if hit.id == found.hits[0].id])


def _take_back(views: Sequence[View], text: str, slow: bool) -> None:
    """Mark the question's present answer as wrong, whichever bank gives it."""
    from pensieve.answer.ask import feedback

    inquiry, found = _leading(_offers(views, text, Options(slow, learn=False)))
    if found.view is views[0]:
        feedback.take_back(inquiry, found)
    else:
        marks.add_wrong(views[0], found.view, feedback.mark_on(inquiry.question, found))


def _confirm(views: Sequence[View], text: str, place: str) -> None:
    """Record that the passage at `place` answers, whichever bank it is in."""
    from pensieve.answer.ask import feedback

    project, *layers = views
    place = place.strip().strip("`")
    path = place.rpartition(":")[0]
    for layer in layers:
        own_path = layer.bank.own_id(path)
        is_there = (own_path != path or os.path.isabs(path)) and feedback.note_at(layer, own_path)
        if is_there and not feedback.note_at(project, path):
            marks.confirm(project, layer, layer.question(text), layer.bank.own_id(place))
            return
    feedback.confirm(project, project.question(text), place)
    marks.withdraw(project, project.question(text))
