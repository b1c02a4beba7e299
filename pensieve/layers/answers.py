"""`ask` over several banks: one answer leads, and what another says on the point stands beside it."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pensieve.ask import pipeline
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.ask.pipeline import Options
from pensieve.bank.folder import Bank
from pensieve.bank.note import EVIDENCE_TYPES
from pensieve.layers import marks
from pensieve.layers.lists import coverage
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.text.phrases import say
from pensieve.text.sentences import squash

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm

_FACTS_BESIDE = 2


class _Offer(Record):
    """One bank's answer."""

    view: View
    answer: Answer
    coverage: float  # The share of the question that its first note's lines hold.
    is_confirmed: bool = False  # This user named its passage with `--right`.

    @property
    def is_sure(self) -> bool:
        return self.answer.outcome == "answered"


def ask(views: Sequence[View], text: str, options: Options) -> Answer:
    """Ask each bank, and merge the answers. Only the project's bank learns."""
    project, engine = views[0], pipeline.reader(views[0], options.engine)
    if options.wrong:
        _take_back(views, text, options)
        options = options._replace(learn=options.remember)
    if options.right is not None:
        _confirm(views, text, options.right)
    offers = _offers(views, text, options, engine)
    lead = _leading(offers)
    answer = _shown(lead.view.bank, lead.answer)
    for other in offers:
        if other is not lead and other.answer.briefing.known:
            answer = _with_beside(answer, lead, other, project.bank.config.budget_reads)
    llm_calls = sum(offer.answer.spent.llm_calls for offer in offers)
    answer = answer._replace(
        spent=answer.spent._replace(llm_calls=llm_calls),
        stale_models=offers[0].answer.stale_models,  # A layer's are for its owners to mend.
        learned=offers[0].answer.learned,
    )
    return pipeline.with_advice(project, project.question(text), answer, options)


def _offers(
    views: Sequence[View], text: str, options: Options, engine: "Llm | None" = None
) -> list[_Offer]:
    """Return each bank's answer. An LLM goes from bank to bank until it has one."""
    project, *layers = views
    offers = [_of_layer(project, layer, text, options.slow) for layer in layers]
    if sure := next((offer for offer in offers if offer.is_sure), None):
        options = options._replace(answered_by=f"the bank {sure.view.bank.name}")
    reader = engine if project.has_any(EVIDENCE_TYPES) else None
    own = _offer(project, text, pipeline.answer(project, project.question(text), options, reader))
    is_open = not own.is_sure
    for at, offer in enumerate(offers):
        if engine and is_open and offer.answer.sources:
            offers[at] = _of_layer(project, offer.view, text, options.slow, engine)
            is_open = not offers[at].is_sure
    return [own, *offers]


def _of_layer(
    project: View, layer: View, text: str, slow: bool, engine: "Llm | None" = None
) -> _Offer:
    question = layer.question(text)
    skip = marks.wrong_places(project, layer, question)
    if not slow and (answer := marks.confirmed(project, layer, question, skip)):
        return _offer(layer, text, answer)._replace(is_confirmed=True)
    options = Options(slow, learn=False, commits=False)
    return _offer(layer, text, pipeline.answer(layer, question, options, engine, skip))


def _offer(view: View, text: str, answer: Answer) -> _Offer:
    lines = shown_in(answer.briefing)
    first = (
        f"{line.heading or ''} {line.text}" for line in lines if line.source == lines[0].source
    )
    return _Offer(view, answer, coverage(view, text, " ".join(first)))


def _leading(offers: Sequence[_Offer]) -> _Offer:
    """Return what this user confirmed, or the first sure answer, or else the nearest passages."""
    for offer in offers:
        if offer.is_confirmed:
            return offer
    for offer in offers:
        if offer.is_sure:
            return offer
    return max(offers, key=lambda offer: (bool(offer.answer.sources), offer.coverage))


def _with_beside(answer: Answer, lead: _Offer, other: _Offer, most_notes: int) -> Answer:
    """Return the answer with another bank's first passage, or a pointer to it, if that comes close."""
    is_on_the_point = other.is_sure or other.coverage >= lead.coverage
    is_close = other.coverage >= lead.coverage * weights.QUOTE_SCORE_RATIO_IF_ANSWERED
    theirs = _shown(other.view.bank, other.answer).briefing.known
    first, quoted = theirs[0], shown_in(answer.briefing)
    if any(squash(first.text) in squash(line.text) for line in quoted):
        return answer
    has_room = len({line.source for line in quoted}) < most_notes
    lines = answer.briefing
    if is_on_the_point and has_room and not first.drift:
        beside = [first] if first.heading else theirs[:_FACTS_BESIDE]
        lines.known.extend(beside)
        if lead.is_sure and not lead.view.bank.name:
            phrase = "Where these differ, this project's own note goes first."
            lines.explore[:] = dict.fromkeys(
                [*lines.explore, Line(say(answer.language, phrase), None)]
            )
        sources = dict.fromkeys([*answer.sources, *(line.source or "" for line in beside)])
        return answer._replace(sources=list(sources))
    if first.heading and (is_on_the_point or is_close):
        lines.explore.append(first._replace(text=first.heading, label="See also", heading=None))
    return answer


def _shown(bank: Bank, answer: Answer) -> Answer:
    """Return a bank's answer with the ids and paths that hold outside that bank."""
    if not bank.name:
        return answer

    def shown(line: Line) -> Line:
        if line.source is None:
            return line
        path = line.path and bank.given_path(line.path)
        return line._replace(source=bank.shown_id(line.source), path=path, layer=bank.name)

    return answer._replace(
        briefing=Briefing(*(list(map(shown, part)) for part in vars(answer.briefing).values())),
        sources=list(map(bank.shown_id, answer.sources)),
        drifted=list(map(bank.shown_id, answer.drifted)),
        trace=[f"in {bank.name}: {step}" for step in answer.trace],
    )


def _take_back(views: Sequence[View], text: str, options: Options) -> None:
    """Mark the question's present answer as wrong, whichever bank gives it."""
    from pensieve.ask import learning

    lead = _leading(_offers(views, text, Options(options.slow, learn=False)))
    question = lead.view.question(text)
    if lead.view is views[0]:
        pipeline.take_back(lead.view, question, options)
    else:
        marks.add_wrong(views[0], lead.view, learning.mark_on(lead.view, question, lead.answer))


def _confirm(views: Sequence[View], text: str, place: str) -> None:
    """Record that the passage at `place` answers, whichever bank it is in."""
    from pensieve.ask import confirming

    project, *layers = views
    place = place.strip().strip("`")
    path = place.rpartition(":")[0]
    for layer in layers if confirming.note_at(project, path) is None else ():
        own_path = layer.bank.own_id(path)
        if (own_path != path or os.path.isabs(path)) and confirming.note_at(layer, own_path):
            marks.confirm(project, layer, layer.question(text), layer.bank.own_id(place))
            return
    confirming.confirm(project, project.question(text), place)
    marks.withdraw(project, project.question(text))
