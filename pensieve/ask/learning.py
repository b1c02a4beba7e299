"""What a System 2 run leaves behind: nothing the first time, then a route or a slow note.

Asking again is no proof that the answer was good. It only shows that the question is worth a row.
"""

import os

from pensieve.ask import briefing, drift, standing, system1
from pensieve.ask.answer import Answer, Line, shown_in
from pensieve.ask.exploration import Exploration
from pensieve.bank.journal import Journal
from pensieve.bank.note import ENTRY_TYPES, EVIDENCE_TYPES, Note
from pensieve.bank.scope import EVERYTHING
from pensieve.deps import passages
from pensieve.errors import InputError, PensieveError
from pensieve.routes import edit, one_liners, slow_notes, store, table, wrong
from pensieve.routes.table import Route
from pensieve.search.audience import Audience
from pensieve.search.view import View
from pensieve.select import weights
from pensieve.select.same_question import qualifier_words, same_question
from pensieve.text import asked_time
from pensieve.text.escape import one_line
from pensieve.text.question import Question
from pensieve.text.secrets import find_secret, refuse_secret
from pensieve.text.sentences import squash
from pensieve.text.terms import terms

_WORDINGS = 4  # Kept in one row.
_ALSO = 3
_LONGEST_QUESTION, _LONGEST_CONFIRMED_QUESTION = 160, 400
_CLUES = 3


class NotLearned(PensieveError):
    """Says why a question or its answer may not go into MEMORY.md."""


def is_repeat(view: View, question: Question, answer: Answer) -> bool:
    """Log the question, and say whether it has come before: as it is, or reworded with this answer."""
    log, asked = Journal(view.bank, "questions"), table.as_keyword(question.text)
    best = next(iter(answer.sources), None)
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


def learn(
    run: Exploration, answer: Answer, quote: str, slow_hit: system1.RouteMatch | None
) -> str | None:
    """Write what was found, and say what that was. `quote` is what an LLM's answer rests on."""
    view, first = run.view, _first_line(answer)
    note = view.get(first.source or "") if first else None
    if not (first and note) or note.retired or obstacle(run.question, confirmed=False):
        return None
    if goes_by_date(run.asked, note):
        raise NotLearned("an answer by date changes with every new fact.")
    audience = Audience.of_bank_file(run.view, store.FILE)
    with view.bank.writing():
        if not all(os.path.lexists(view.bank.place(read.path)) for read in run.read_notes):
            return None  # One was forgotten while the question was being answered.
        if answer.outcome != "answered":
            return "slow" if _learn_slow(run, answer, slow_hit, audience) else None
        position = _position_of(view, note, first, quote)
        route = route_to(view, run.question, note, position, confirmed=bool(quote))
        also = tuple(filter(audience.view.get, _others_shown(answer, note)))[:_ALSO]
        return "route" if put_route(view, run.asked, route._replace(also=also)) else None


def mark_on(view: View, question: Question, answer: Answer) -> wrong.Mark:
    """Return the mark that says that an answer is wrong. Raises InputError if it has no source."""
    refuse_secret(question.text)
    first = _first_line(answer)
    note = first and view.get(answer.sources[0] if answer.via == "model" else first.source or "")
    if not (first and note):
        raise InputError(
            "The bank gives no answer to that question, so there is none to mark wrong."
        )
    if answer.via == "model":
        marked = passages.fingerprint_of_model(view, note)
    else:
        marked = passages.fingerprint(view.content(note).passages[_position_of(view, note, first)])
    return wrong.Mark(one_line(question.text), note.id, marked, view.scope.label())


def unlearn(view: View, question: Question, answer: Answer, hit: system1.RouteMatch | None) -> None:
    """Record that `answer` was wrong, and drop the learned row that gave it."""
    mark = mark_on(view, question, answer)
    is_private = bool(Audience.of_bank_file(view, wrong.FILE).refusal([view.require(mark.entry)]))

    def gave_it(row: Route) -> bool:
        """A row from another scope stays for its own readers. The mark keeps it from this one."""
        if hit is None or not row.holds_questions or row.scope != mark.scope:
            return False
        return row.keywords == hit.route.keywords and view.find(row.entry) == hit.note

    with view.bank.writing():
        wrong.add(view.bank, mark, is_private=is_private)
        if answer.via == "route":
            edit.drop(view.bank, gave_it)


def _first_line(answer: Answer) -> Line | None:
    lines = shown_in(answer.briefing)
    return next(
        (line for line in lines if line.source and line.label not in ("Clue", drift.LABEL)), None
    )


def _others_shown(answer: Answer, note: Note) -> list[str]:
    """The other notes that it quotes, and then those that it read and points to."""
    lines = [*answer.briefing.known, *answer.briefing.explore]
    sources = dict.fromkeys(line.source for line in lines if line.source in answer.sources)
    return [source for source in sources if source and source != note.id]


def _position_of(view: View, note: Note, line: Line, quote: str = "") -> int:
    passages = view.content(note).passages
    wanted = squash((quote or line.text).partition("…")[0])
    holding = [at for at, passage in enumerate(passages) if wanted in squash(passage.text)]
    on_the_line = [at for at, passage in enumerate(passages) if passage.line == line.line]
    both = [at for at in holding if at in on_the_line]
    likeliest = both or holding or on_the_line
    return likeliest[0] if likeliest else 0


def route_to(
    view: View, question: Question, note: Note, position: int, *, confirmed: bool
) -> Route:
    """The row that leads from a question to a passage. Raises NotLearned if there may be none."""
    if reason := obstacle(question, confirmed=confirmed):
        raise NotLearned(reason)
    passage = view.content(note).passages[position]
    asked = view.question(table.as_keyword(question.text))
    route = Route(
        keywords=(asked.text,),
        entry=note.id,
        one_liner=one_liners.of_passage(note, passage, question),
        learned=True,
        heading=passages.heading_of(note, passage),
        scope=view.scope.label(),
        confirmed=passages.seal(passage) if confirmed else "",
    )
    if reason := Audience.of_bank_file(view, store.FILE).refusal(
        [note], [passage.text, route.row()]
    ):
        raise NotLearned(f"{reason}, and MEMORY.md is committed.")
    return route


def goes_by_date(question: Question, note: Note) -> bool:
    """Whether a note answers the question for its date, and not for what it says."""
    return note.type not in ENTRY_TYPES and asked_time.is_about_time(question.text)


def obstacle(question: Question, *, confirmed: bool) -> str | None:
    """Return why a question may not go into MEMORY.md, or None if it may."""
    longest = _LONGEST_CONFIRMED_QUESTION if confirmed else _LONGEST_QUESTION
    if len(table.as_keyword(question.text)) > longest:
        return f"the question has more than {longest} characters. Shorten it."
    if not (question.terms and table.as_keyword(question.text)):
        return "the question has no word that names a subject."
    return "the question seems to hold a credential." if find_secret(question.text) else None


def put_route(view: View, question: Question, route: Route) -> bool:
    """Write a learned route to MEMORY.md, and return whether it was written.

    It replaces the rows with the same question or answer, and their slow note if nobody edited it.
    It is not written if it would not be `answered`, or would replace a confirmed route by a guess.
    """
    # "Next time this is answered at once" must be true.
    skip = wrong.places(view, question)
    as_read = [row._replace(learned=True) for row in table.parse(route.row())]
    trial = system1.lookup(view, question, as_read, skip)
    served = trial and system1.from_route(view, question, trial, skip)
    if not served or served.outcome != "answered":
        return False
    hit = system1.lookup(view, question, [old for old in store.load(view) if old.slow], skip)

    def has_this_answer(old: Route) -> bool:
        is_same_place = (old.entry, old.heading) == (route.entry, route.heading)
        is_alike = (old.one_liner, old.scope) == (route.one_liner, route.scope)
        is_sealed_alike = old.confirmed[: passages.SEAL_CHARS] == route.confirmed
        return is_same_place and is_alike and is_sealed_alike

    def is_replaced(old: Route) -> bool:
        if old.scope != route.scope and not _is_broken(view, old):
            return False
        if old.slow:
            was_followed = hit is not None and old.entry == hit.route.entry
            return old.learned and was_followed and _has_question(view, old, question)
        return old.holds_questions and (has_this_answer(old) or _has_question(view, old, question))

    rows = [old for old in store.load(view) if is_replaced(old)]
    if not route.confirmed and any(old.confirmed and _is_live(view, old) for old in rows):
        return False  # Words do not overrule a reader.
    wordings: list[str] = []
    for old in rows:
        if has_this_answer(old) and _is_live(view, old):
            wordings += old.keywords
    first, *later = dict.fromkeys([*wordings, *route.keywords])
    route = route._replace(keywords=(first, *later[1 - _WORDINGS :]))
    edit.put(view.bank, route, is_replaced)
    view.moment.reload_tombstones()  # The row may be one that was removed before.
    standing.finding(view, route)  # This caches it, so the next reader need not search.
    if hit and any(old.slow for old in rows) and slow_notes.is_untouched(view, hit.note):
        view.bank.remove(hit.note.path)
    return True


def _is_live(view: View, row: Route) -> bool:
    return standing.judged(view, store.check(view, row)).is_live


def _is_broken(view: View, row: Route) -> bool:
    """Whether a row that this reader may see can be served to nobody."""
    if not view.scope.may_see(row.scope):
        return False
    return store.check(view.under(EVERYTHING), row).is_broken


def _has_question(view: View, row: Route, question: Question) -> bool:
    """A row whose note is out of scope is another reader's, whatever it asks."""
    if view.scope.filters and view.find(row.entry) is None and view.meanings(row.entry):
        return False
    return any(same_question(question, known) for known in row.keywords)


def _learn_slow(
    run: Exploration, answer: Answer, hit: system1.RouteMatch | None, audience: Audience
) -> bool:
    view, question = run.view, run.question
    lines = answer.briefing
    shown = (*lines.known, *lines.pitfalls)
    clues = [line for line in shown if _is_a_clue(run, line, audience)][:_CLUES]
    known = " ".join(f"{line.heading or ''} {line.text}" for line in lines.known)
    missing = question.missing(set(terms(known)))
    if not (clues and missing):
        return False
    # The briefing's own gaps may name or paraphrase a note that is not to be shared.
    gaps = [briefing.not_mentioned(question, missing)]
    sources = [view.require(name) for name in dict.fromkeys(line.source or "" for line in clues)]
    topic = " ".join([question.keywords(), *qualifier_words(question.text)])
    if hit:
        is_current = view.sources(hit.note).items() >= {n.id: n.hash for n in sources}.items()
        is_its_own = (
            same_question(view.question(topic), hit.note.title)
            and hit.route.scope == view.scope.label()
        )
        if is_current or not is_its_own or not slow_notes.is_untouched(view, hit.note):
            return False
    quotes = []
    for line in clues:
        note = view.require(line.source or "")
        passage = view.content(note).passages[_position_of(view, note, line)]
        quotes.append(slow_notes.Clue(one_liners.of_passage(note, passage, question), note.id))
    draft = slow_notes.SlowNoteDraft(
        topic, question.text, quotes, gaps, starts=[n.id for n in sources[:2]]
    )
    slow_notes.put(view, draft, sources, hit.note if hit else None)
    return True


def _is_a_clue(run: Exploration, line: Line, audience: Audience) -> bool:
    """A real clue is about the question's subject by its heading, and holds much of the question."""
    note = run.view.get(line.source or "")
    if note is None or note.type not in EVIDENCE_TYPES or audience.refusal([note], [line.text]):
        return False
    judged = run.ranker.judge([(note.row, _position_of(run.view, note, line))])
    if not judged:
        return False
    match = judged[0]
    is_headed = (
        match.signals.named >= weights.SLOW_NOTE_HEADING_MATCH or note.type not in ENTRY_TYPES
    )
    return (
        is_headed
        and match.signals.cover >= weights.SLOW_NOTE_MIN_COVERAGE
        and run.question.words_held(match.held) > 1
    )
