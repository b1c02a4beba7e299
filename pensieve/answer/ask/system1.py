"""System 1: an answer from a route or a fresh model. In doubt it declines.

It searches only to check a route that nobody has confirmed. See `standing.py`.
"""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pensieve.answer.ask import briefing, quoting, standing
from pensieve.answer.ask.answer import Briefing, Inquiry, Spent
from pensieve.answer.routes import store, table
from pensieve.answer.routes.table import Route
from pensieve.bank.meanings import OVERTAKEN, UNCONFIRMED
from pensieve.bank.note import (
    ENTRY_TYPES,
    EVIDENCE_TYPES,
    FACT_TYPES,
    FACTS_AND_OBSERVATIONS,
    MODEL,
    SLOW,
    Note,
)
from pensieve.bank.state import Journal
from pensieve.deps.passages import is_sealed
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.ranking import weights
from pensieve.search.ranking.confidence import ANSWERED, PARTIAL
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import Ranker, best_first
from pensieve.search.ranking.same_question import same_question
from pensieve.text import asked_time
from pensieve.text.lexicon import SAME_WORD
from pensieve.text.question import Question
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

if TYPE_CHECKING:
    from pensieve.models.states import StaleModel

_TRIED = 4
_START = 2  # Letters that the forms of a word share.
_ALSO_READ = 2  # Of the other notes that a row names.
_LONGEST_QUESTION, _LONGEST_CONFIRMED_QUESTION = 160, 400


class Routed(Record):
    """A row of MEMORY.md that a question is about, with the passage that it quotes."""

    route: Route
    hit: Hit
    is_sure: bool = True  # False if System 2 gives the passage only as a partial answer.

    @property
    def is_confirmed(self) -> bool:
        """Whether a reader vouched for the passage as it stands."""
        return is_sealed(self.hit.passage, self.route.confirmed)


class FirstLook(Record):
    answer: Briefing | None
    slow: Routed | None = None  # The row that leads from the question to a slow note.
    stale: "Sequence[StaleModel]" = ()
    draft: Note | None = None  # A fresh model of this question that no reader has written.

    @property
    def slow_note(self) -> Note | None:
        return self.slow.hit.note if self.slow else None


def first_look(inquiry: Inquiry) -> FirstLook:
    """Try a confirmed route, then a fresh model, then any other route."""
    if inquiry.confirmed:
        return FirstLook(inquiry.confirmed)
    view = inquiry.view
    routed = lookup(inquiry)
    model, stale = _model(inquiry, routed)
    if model and view.content(model).meta.get("engine") != "extractive":
        from pensieve.answer.ask import from_models

        return FirstLook(from_models.from_model(view, model), None, stale)
    if routed and routed.hit.note.type == SLOW:
        return FirstLook(None, routed, stale, model)
    if routed is None or routed.route.slow or routed.hit.note.type == MODEL:
        return FirstLook(None, None, stale, model)
    return FirstLook(from_route(inquiry, routed), None, stale, model)


def count_use(found: Briefing) -> None:
    """Log that a row was used, which decides what goes first when MEMORY.md is full."""
    Journal(found.view.bank, "questions").add(route=found.sources[0])


def _model(inquiry: Inquiry, routed: Routed | None) -> "tuple[Note | None, Sequence[StaleModel]]":
    """Return the fresh model that the question or its route asks for, and the stale ones."""
    view = inquiry.view
    if not view.has_any([MODEL]) or (routed and routed.is_confirmed):
        return None, ()
    from pensieve.models import matching

    model, stale = matching.for_question(view, inquiry.question)
    if model and (model.row, 0) not in inquiry.skip:
        return model, stale
    if routed and routed.hit.note.type == MODEL and not routed.route.slow:
        model, unserved = matching.first_fresh(view, [routed.hit.note])
        return model, stale or unserved
    return None, stale


# Answering from a route


def from_route(inquiry: Inquiry, routed: Routed) -> Briefing | None:
    """Return a route's answer, or None if its note has nothing to show or may be out of date."""
    view, route, note = inquiry.view, routed.route, routed.hit.note
    ranker = inquiry.ranker
    named = view.each(route.also)
    others = [other for other in named if other.type in EVIDENCE_TYPES]
    hits, read = _read(ranker, routed, others[:_ALSO_READ])
    if not hits:
        return None
    if note.type not in ENTRY_TYPES:
        from pensieve.facts import anchors
        from pensieve.history import histories

        if anchors.unjudged(view, histories.of_hits(view, hits)):
            return None
    shown = {hit.note for hit in hits}
    quote = squash(route.one_liner.removesuffix("…"))
    if quote and not route.learned and not any(quote in squash(hit.text) for hit in hits):
        in_the_table = note._replace(path=route.file)
        hits.append(Hit.saying(view, in_the_table, route.one_liner, route.line, "MEMORY.md says"))
    sources = [one.id for one in (note, *others)]
    found = briefing.make(view, hits, ANSWERED if routed.is_sure else PARTIAL, sources)
    if found.outcome != found.fit:
        return None

    if not routed.is_confirmed:
        vouched = "" if route.holds_questions else " ".join([*route.keywords, route.one_liner])
        held = ranker.held_in(note).union(terms(vouched))
        found = found.adding(*briefing.gap(ranker.question, held))
    for other in others:
        if other not in shown:
            found = found.adding(Hit.saying(view, other, other.title, caption=briefing.SEE_ALSO))
    return found._replace(
        via="route",
        spent=Spent(reads=len(read), calls=len(read)),
        trace=[f"route “{', '.join(route.keywords)}”", *(f"read {one.id}" for one in read)],
    )


def _read(ranker: Ranker, routed: Routed, others: Sequence[Note]) -> tuple[list[Hit], list[Note]]:
    """Return what to show of a route's note, and that note with the `others` that were read."""
    note = routed.hit.note
    hits = ranker.within(note)
    quoted = [hit for hit in hits if hit == routed.hit]
    if not hits:
        return [], [note]
    if note.type not in ENTRY_TYPES:
        from pensieve.answer.ask import by_time

        facts = [other for other in others if other.type in FACT_TYPES]
        beside = (hit for other in facts for hit in ranker.within(other)[:1])
        return by_time.as_they_stand(ranker, [(quoted or hits)[0], *beside]), [note, *facts]
    if not routed.is_sure:
        return quoting.to_quote(ranker, quoted or hits, PARTIAL), [note]
    if quoted and routed.is_confirmed:  # It leads, even if it is a warning or a step.
        return list(dict.fromkeys([*quoted, *quoting.to_quote(ranker, quoted, ANSWERED)])), [note]
    if ranker.conclusion(note) or not quoted or not routed.route.holds_questions:
        return quoting.to_quote(ranker, hits, ANSWERED), [note]
    read = [note, *(other for other in others if other.type in ENTRY_TYPES)]
    rest = (hit for other in read for hit in ranker.within(other) if hit not in quoted)
    return quoting.to_quote(ranker, quoted + best_first(rest), ANSWERED), read


# Finding a question's route


def lookup(inquiry: Inquiry, routes: Sequence[Route] | None = None) -> Routed | None:
    """Return the most specific row, of the bank's or of `routes`, that the question is about.

    It may be a `[slow]` one.
    """
    view, question = inquiry.view, inquiry.question
    if routes is None:
        routes = store.load(view, _may_concern(question))
    for route in _candidates(question, routes)[:_TRIED]:
        row = store.check(view, route)
        if row.note is None or not row.is_live or row.note.retired:
            continue
        routed = Routed(row.route, Hit(view, row.note, row.position))
        if routed.hit.place in inquiry.skip:
            continue
        if row.note.type in FACTS_AND_OBSERVATIONS and not routed.is_confirmed:
            if asked_time.is_about_time(question.text):
                continue  # The row leads to what holds now, which this question does not ask.
        is_about = _is_its_question if route.holds_questions else _is_on_its_keywords
        if not is_about(question, routed):
            continue
        if not route.holds_questions:
            return routed  # It is followed, and what it leads to is then judged as any answer is.
        if (state := standing.judged(view, row).state) != OVERTAKEN:
            return routed._replace(is_sure=state != UNCONFIRMED)
    return None


def _candidates(question: Question, routes: Sequence[Route]) -> list[Route]:
    """Return the rows with a keyword that the question holds, most specific first."""
    may_share_a_word = _may_concern(question)
    ranks = {}
    for route in routes:
        least = weights.REWORDING_MIN_KEPT if route.holds_questions else 0.99
        near = map(question.parse_other, filter(may_share_a_word, route.keywords))
        if held := [one for one in near if one.coverage(question.as_indexed) >= least]:
            specific = max(map(question.likeness, held))
            ranks[route] = specific, bool(route.confirmed), not route.slow, not route.learned
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def _may_concern(question: Question) -> Callable[[str], bool]:
    """Return a quick test of whether a text may share a word with the question. It stems nothing."""
    starts = {form[:_START].lower() for term in question.terms for form in (term.stem, term.word)}
    starts.update([form for form, base in SAME_WORD.items() if base[:_START] in starts])
    opening = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, sorted(starts)))})")

    def may_share_a_word(text: str) -> bool:
        # Other scripts have too many ways of writing a word.
        return not text.isascii() or opening.search(text.lower()) is not None

    return may_share_a_word


def _is_its_question(question: Question, routed: Routed) -> bool:
    """Whether the question is one of those that a learned row holds, or a rewording of one."""
    route, note, passage = routed.route, routed.hit.note, routed.hit.passage
    about = [note.title, *(note.tags or ())]
    answer_text = ""
    if not route.slow:
        about += [*passage.headings, route.one_liner]
        is_a_conclusion = passage.role in roles.CONCLUSIONS
        answer_text = routed.hit.view.content(note).body if is_a_conclusion else passage.text
    context = {"about": terms(" ".join(about)), "in_answer": terms(answer_text)}
    return any(same_question(question, known, **context) for known in route.keywords)


def _is_on_its_keywords(question: Question, routed: Routed) -> bool:
    """Whether most of the question is about a row whose keywords a person chose."""
    view, route, note = routed.hit.view, routed.route, routed.hit.note
    row = " ".join([*route.keywords, route.one_liner, note.title, note.lead, *(note.tags or ())])
    explained = frozenset(terms(row))
    if question.coverage(explained) > 0.99:
        return True
    if not route.slow and note.type != MODEL:
        own = view.terms(note.row)
        passages = (explained.union(own[at].body.split()) for at in range(len(own)))
        explained = max(passages, key=question.coverage, default=explained)
    # An unexplained word weighs more if it is what another note is about.
    weighted = []
    for term in question.terms:
        if not term.credit(explained) and view.matching([term.stem], ENTRY_TYPES, 1, nodes=True):
            term = term._replace(weight=term.weight * weights.OTHER_SUBJECT_WEIGHT)
        weighted.append(term)
    return (
        Question(question.text, tuple(weighted)).coverage(explained) > weights.KEYWORD_MIN_COVERAGE
    )


# Which questions may have a route


def goes_by_date(question: Question, note: Note) -> bool:
    """Whether a note answers the question for its date, and not for what it says."""
    return note.type not in ENTRY_TYPES and asked_time.is_about_time(question.text)


def obstacle(question: Question, *, confirmed: bool) -> str | None:
    """Return why a question may not go into MEMORY.md, or None if it may."""
    from pensieve.text.secrets import find_secret  # No hook needs it.

    longest = _LONGEST_CONFIRMED_QUESTION if confirmed else _LONGEST_QUESTION
    if len(table.as_keyword(question.text)) > longest:
        return f"the question has more than {longest} characters. Shorten it."
    if not (question.terms and table.as_keyword(question.text)):
        return "the question has no word that names a subject."
    return "the question seems to hold a credential." if find_secret(question.text) else None
