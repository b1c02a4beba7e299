"""What a System 2 run leaves behind: nothing the first time, then a route or a slow note.

Asking again is no proof that the answer was good. It only shows that the question is worth a row.
"""

import os

from pensieve.answer.ask import briefing, standing, system1
from pensieve.answer.ask.answer import Briefing, Inquiry, notes_of
from pensieve.answer.ask.exploration import Exploration
from pensieve.answer.ask.system1 import Routed
from pensieve.answer.routes import edit, one_liners, slow_notes, store, table
from pensieve.answer.routes.table import Route
from pensieve.bank.meanings import wording_of
from pensieve.bank.note import EVIDENCE_TYPES
from pensieve.bank.scope import EVERYTHING
from pensieve.bank.state import Journal
from pensieve.bank.tombstones import Tombstones
from pensieve.deps import passages
from pensieve.errors import PensieveError
from pensieve.formats.claims import clue_lines
from pensieve.search.audience import Audience
from pensieve.search.ranking import weights
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.same_question import qualifier_words, same_question
from pensieve.search.view import View
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret
from pensieve.text.terms import terms

_WORDINGS = 4  # Kept in one row.
_ALSO = 3
_CLUES = 3


class NotLearned(PensieveError):
    """Says why a question or its answer may not go into MEMORY.md."""


def learn(
    run: Exploration, found: Briefing, slow: Routed | None, at_once: bool, answered_by: str
) -> str | None:
    """Write a route or a slow note if the question has come before, and return which.

    `at_once` does not wait for a repeat, and gives a notice if nothing can be learned.
    `slow` is the row that the question followed, and `answered_by` another bank that is sure.
    """
    learned = None
    reason = "words alone do not show the answer. If a passage has it, confirm that with --right."
    drift = [message for hit in found.hits for message in hit.drift]
    if not found.is_sure and drift:
        reason = f"{wording_of(drift).cause.format(owner='the answer')}."
    elif not found.is_sure and answered_by:
        reason = f"the answer is from {answered_by}, and MEMORY.md is committed."
    elif _is_repeat(run.asked, found) or at_once or slow:
        try:
            learned = _write(run, found, slow)
        except NotLearned as error:
            reason = str(error)
        except PensieveError as error:
            run.view.bank.warn(f"Nothing was learned: {error}")
    if at_once and not learned:
        run.view.bank.listener.notice(f"Nothing was learned: {reason}")
    return learned


def _is_repeat(question: Question, found: Briefing) -> bool:
    """Log the question, and say whether it has come before: as it is, or reworded with this answer."""
    view = found.view
    log, asked = Journal(view.bank, "questions"), table.as_keyword(question.text)
    best = next(iter(found.sources), None)
    label = list(view.scope.label())
    earlier = [old for old in log.entries() if "keywords" in old and old.get("scope", []) == label]
    if not find_secret(question.text):
        log.add(keywords=asked, source=best, scope=label)
    # A row that no longer holds shows, even in a clone with no log, that it has come before.
    learned = (route for route in store.load(view) if route.learned)
    if any({asked, question.keywords()}.intersection(route.keywords) for route in learned):
        return True
    for entry in earlier:
        is_comparable = entry["keywords"] == asked or entry.get("source") == best
        if is_comparable and same_question(question, str(entry["keywords"])):
            return True
    return False


def _write(run: Exploration, found: Briefing, slow: Routed | None) -> str | None:
    """Write a route to a sure answer, or else a slow note. Return which, if either was written."""
    view, first = run.view, found.first
    if first is None:
        return None
    if first.note.retired:
        raise NotLearned(f"{first.note.id} is retired.")
    if reason := system1.obstacle(run.question, confirmed=False):
        raise NotLearned(reason)
    if system1.goes_by_date(run.asked, first.note):
        raise NotLearned("an answer by date changes with every new fact.")
    audience = Audience.of_bank_file(view, store.FILE)
    with view.bank.writing():
        if not all(os.path.lexists(view.bank.place(read.path)) for read in run.read_notes):
            return None  # One was forgotten while the question was being answered.
        if not found.is_sure:
            return "slow" if _put_slow_note(run, found, slow, audience) else None
        is_by_a_reader = found.engine != "extractive"
        route = route_to(first.whole(), run.question, confirmed=is_by_a_reader)
        shown = (note.id for note in notes_of([*found.known, *found.pointers]))
        others = (name for name in shown if name in found.sources and name != first.note.id)
        also = tuple(filter(audience.view.get, others))[:_ALSO]
        return "route" if put_route(view, run.asked, route._replace(also=also)) else None


def route_to(hit: Hit, question: Question, *, confirmed: bool) -> Route:
    """Return the row that leads from a question to a passage. Raises NotLearned if none may."""
    if reason := system1.obstacle(question, confirmed=confirmed):
        raise NotLearned(reason)
    view, note, passage = hit.view, hit.note, hit.passage
    route = Route(
        keywords=(table.as_keyword(question.text),),
        entry=note.id,
        one_liner=one_liners.of_passage(note, passage, question),
        learned=True,
        heading=passages.heading_of(note, passage),
        scope=view.scope.label(),
        confirmed=passages.seal(passage) if confirmed else "",
    )
    audience = Audience.of_bank_file(view, store.FILE)
    if reason := audience.refusal([note], [passage.text, route.row()]):
        raise NotLearned(f"{reason}, and MEMORY.md is committed.")
    return route


def put_route(view: View, question: Question, route: Route) -> bool:
    """Write a learned route to MEMORY.md, and return whether it was written.

    It replaces the rows with the same question or answer, and their slow note if nobody edited it.
    It is not written if it would not be `answered`. Raises NotLearned if a reader has said otherwise.
    """
    # "Next time this is answered at once" must be true.
    inquiry = Inquiry(view, question)
    as_read = [row._replace(learned=True) for row in table.parse(route.row())]
    trial = system1.lookup(inquiry, as_read)
    served = trial and system1.from_route(inquiry, trial)
    if not (served and served.is_sure):
        return False
    slow = system1.lookup(inquiry, [old for old in store.load(view) if old.slow])

    def has_this_answer(old: Route) -> bool:
        is_same_place = (old.entry, old.heading) == (route.entry, route.heading)
        is_alike = (old.one_liner, old.scope) == (route.one_liner, route.scope)
        is_sealed_alike = old.confirmed[: passages.SEAL_CHARS] == route.confirmed
        return is_same_place and is_alike and is_sealed_alike

    def is_replaced(old: Route) -> bool:
        if old.scope != route.scope and not _is_broken(view, old):
            return False
        if old.slow:
            was_followed = slow is not None and old.entry == slow.route.entry
            return old.learned and was_followed and _has_question(view, old, question)
        return old.holds_questions and (has_this_answer(old) or _has_question(view, old, question))

    rows = [old for old in store.load(view) if is_replaced(old)]
    if not route.confirmed and any(old.confirmed and _is_live(view, old) for old in rows):
        raise NotLearned("the question has a confirmed route, and words do not overrule a reader.")
    wordings: list[str] = []
    for old in rows:
        if has_this_answer(old) and _is_live(view, old):
            wordings += old.keywords
    first, *later = dict.fromkeys([*wordings, *route.keywords])
    route = route._replace(keywords=(first, *later[1 - _WORDINGS :]))
    edit.put(view.bank, route, is_replaced)
    view.moment.forget(Tombstones)  # The row may be one that was removed before.
    if slow and any(old.slow for old in rows) and slow_notes.is_untouched(view, slow.hit.note):
        view.bank.remove(slow.hit.note.path)
    return True


def _is_live(view: View, row: Route) -> bool:
    return standing.judged(view, store.check(view, row)).is_live


def _is_broken(view: View, row: Route) -> bool:
    """Whether a row that this reader may see can be served to nobody."""
    if not view.scope.may_see(row.scope):
        return False
    return store.check(view.under(EVERYTHING), row).is_broken


def _has_question(view: View, row: Route, question: Question) -> bool:
    """Whether a row holds this question. One whose note is out of scope is another reader's."""
    if view.scope.filters and view.find(row.entry) is None and view.meanings(row.entry):
        return False
    return any(same_question(question, known) for known in row.keywords)


def _put_slow_note(
    run: Exploration, found: Briefing, slow: Routed | None, audience: Audience
) -> bool:
    """Write a partial answer's clues and what they lack, and return whether that was done."""
    view, question = run.view, run.question
    shown = (*found.known, *found.pitfalls)
    clues = [hit.whole() for hit in shown if _is_a_clue(run, hit, audience)][:_CLUES]
    known = " ".join(f"{hit.heading or ''} {hit.text}" for hit in found.known)
    missing = question.missing(set(terms(known)))
    if not (clues and missing):
        return False
    sources = notes_of(clues)
    topic = " ".join([question.keywords(), *qualifier_words(question.text)])
    old = slow.hit.note if slow else None
    if slow and old:
        is_current = slow_notes.is_current(view, old, sources)
        is_on_its_topic = same_question(view.question(topic), old.title)
        is_its_own = is_on_its_topic and slow.route.scope == view.scope.label()
        if is_current or not is_its_own or not slow_notes.is_untouched(view, old):
            return False
    quotes = [
        clue_lines.line_for(hit.note.id, one_liners.of_passage(hit.note, hit.passage, question))
        for hit in clues
    ]
    # The briefing's own gaps may name or paraphrase a note that is not to be shared.
    gaps = [briefing.not_mentioned(question, missing).text]
    draft = slow_notes.SlowNoteDraft(topic, question.text, quotes, gaps)
    slow_notes.put(view, draft, sources, old)
    return True


def _is_a_clue(run: Exploration, hit: Hit, audience: Audience) -> bool:
    """Whether a hit may be shared, has a heading on the question's subject, and holds much of it."""
    if hit.note.type not in EVIDENCE_TYPES or audience.refusal([hit.note], [hit.text]):
        return False
    scored = next(iter(run.ranker.judge([hit.whole().place])), None)
    if scored is None or scored.signals.cover < weights.SLOW_NOTE_MIN_COVERAGE:
        return False
    is_headed = scored.signals.named >= weights.SLOW_NOTE_HEADING_MATCH or not hit.is_of_an_entry
    return is_headed and scored.words > 1
