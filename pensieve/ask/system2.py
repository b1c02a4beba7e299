"""System 2 without an LLM: a fixed policy that spends the budget and builds the answer."""

from collections.abc import Sequence
from contextlib import suppress

from pensieve.ask import briefing, by_time
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.ask.budget import CALL, READ, SEARCH, Refused
from pensieve.ask.exploration import Exploration
from pensieve.bank.git import git_root
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note
from pensieve.facts import corrections, dated, timeline
from pensieve.facts.dated import Dated
from pensieve.formats import roles
from pensieve.record import Record
from pensieve.search.view import rank_of
from pensieve.select import choose, confidence, precedence, weights
from pensieve.select.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.select.ranker import Match, best_of_each_note
from pensieve.text.terms import terms

_STARTS = 2  # How many of the notes that a slow note names are read first.


class _Conclusion(Record):
    outcome: str
    briefing: Briefing
    sources: list[Note]
    is_by_date: bool = False  # It depends on the facts' dates, and not only on their words.


def explore(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Search titles and links first, then the full text, and answer from what was found."""
    text = run.question.text
    with suppress(Refused):
        named = run.resume(slow_note) if slow_note else []
        for note in named[:_STARTS]:
            if note.type in ENTRY_TYPES:
                run.read(note)
    with suppress(Refused):  # If a look-up is refused, the notes found so far are still read.
        nodes = run.match(text)
        if (
            nodes
            and confidence.is_relevant(run.question, nodes[0])
            and run.view.has_links(nodes[0].note)
        ):
            run.links(nodes[0].note)
            run.budget.found(True)  # Search the text even if the links gave nothing new.
        run.search(text)
    return conclude(run, slow_note)


def conclude(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Read the best notes found, as far as the budget allows, and build the answer from them."""
    leading = _leading(run)
    entries = [match for match in leading if match.note.type in ENTRY_TYPES]
    asked_of = dated.for_question(run.view, run.asked) if _may_go_by_date(run, leading) else None
    if asked_of and (of_period := _from_period(run, asked_of, leading)):
        found: _Conclusion | None = of_period
    elif leading and leading[0].note.type not in ENTRY_TYPES:
        found = _from_facts(run, leading, entries, asked_of)
    else:
        found = _from_entries(run, entries) if entries else None
    found = found or _Conclusion(UNKNOWN, Briefing([], [], [], []), [])
    outcome, lines, sources = found.outcome, found.briefing, found.sources

    shown = shown_in(lines)
    if not shown:
        lines.explore.append(briefing.no_answer(run.question))
    else:
        question = asked_of.rest if asked_of and found.is_by_date else run.question
        lines.explore.extend(briefing.gap(question, _terms_shown(run, shown)))
        lines.explore.extend(_pointers(run, outcome, leading, shown))
    if outcome != ANSWERED and not (shown and run.is_on_the_point):
        lines.explore.extend(_commits(run))

    searched = "search" if run.budget.spent[SEARCH] else "graph"
    via = run.via.get(sources[0].id, searched) if sources else searched
    return Answer(
        system=2,
        via="slow" if slow_note else via,
        outcome=outcome,
        briefing=lines,
        sources=[note.id for note in sources],
        spent=run.spent(),
        stopped=stopped(run, outcome == ANSWERED),
        trace=run.trace,
    )


def stopped(run: Exploration, answered: bool) -> str:
    if answered:
        return "answered"
    return "budget" if run.budget.ran_out else "no_new_information"


def _pointers(
    run: Exploration, outcome: str, leading: Sequence[Match], shown: Sequence[Line]
) -> list[Line]:
    """Point to the entries that came close. Beside an answer, only to others on the same point."""
    close = [match for match in leading if match.note.type in ENTRY_TYPES]
    ratio = weights.QUOTE_SCORE_RATIO
    if outcome == ANSWERED:
        quoted, ratio = {line.source for line in shown}, weights.QUOTE_SCORE_RATIO_IF_ANSWERED
        close = [match for match in best_of_each_note(close) if match.note.id not in quoted]
        close = [match for match in close if match.signals.cover >= weights.RELATED_MIN_COVERAGE]
    close = [match for match in close if match.score >= leading[0].score * ratio]
    return briefing.pointers(run.ranker, close, shown)


def _commits(run: Exploration) -> list[Line]:
    """Spend the second search on the commit messages. They have no tags, like an untagged note."""
    bank = run.view.bank
    if not (git_root(bank.project) and run.view.scope.admits(()) and run.question.terms):
        return []
    from pensieve.code import commit_search

    run.budget.found(True)  # That the notes have nothing new says nothing of the commits.
    try:
        run.budget.spend(SEARCH)
    except Refused:
        return []
    found = commit_search.matching(bank, run.question)
    run.trace.append(f"search the commits: {len(found)} found")
    return [Line(f"`{one.commit}` {one.subject} ({one.date})", None, "Commit") for one in found]


def _without_claims(run: Exploration) -> list[Match]:
    """Return the matches except observations' claims, which would only repeat their facts."""
    return [match for match in run.matches if match.role != roles.CLAIM]


def _leading(run: Exploration) -> list[Match]:
    matches = precedence.leading(run.ranker, _without_claims(run))
    leading = choose.if_any_relevant(run.ranker, matches)
    if not leading and matches and timeline.knows_the_subject(run.ranker, matches[0]):
        return matches
    return leading


def _read(run: Exploration, notes: Sequence[Note]) -> list[Note]:
    """Read as many of the notes as the budget allows, and return those that have been read."""
    with suppress(Refused):
        for note in dict.fromkeys(notes):
            if note not in run.read_notes:
                run.read(note)
    return [note for note in dict.fromkeys(notes) if note in run.read_notes]


def _reads_left(run: Exploration) -> int:
    return min(run.budget.limits[kind] - run.budget.spent[kind] for kind in (READ, CALL))


def _from_entries(run: Exploration, entries: Sequence[Match]) -> _Conclusion | None:
    ranker, best = run.ranker, entries[0]
    # A layer's note does not correct the project's, however new it is.
    nearer = [m for m in _without_claims(run) if rank_of(m.note.row) <= rank_of(best.note.row)]
    later = corrections.newer_correction(ranker, best, nearer)
    if (
        later
        and later.note.type in ENTRY_TYPES
        and best.signals.cover < weights.RELATED_MIN_COVERAGE
    ):
        later = None  # Neither is known to be about the question.
    correction = _correction(run, later) if later else []
    newer = _notes_of(run, correction)
    rivals = [
        m.note
        for m in best_of_each_note(entries)
        if m.score >= best.score * weights.READ_SCORE_RATIO
    ]
    read = _read(run, [best.note, *newer, *_of_other_banks(run, best), *rivals])
    matches = [match for match in entries if match.note in read]
    if not choose.if_any_relevant(ranker, matches):
        return None

    outcome = confidence.outcome(ranker, entries) if matches[0] == best else PARTIAL
    run.is_on_the_point = outcome == ANSWERED or confidence.states_its_point(ranker, matches[0])
    lines = (briefing.when_sure if outcome == ANSWERED else briefing.when_unsure)(ranker, matches)
    if later is None or later.note not in read:
        return _Conclusion(outcome, lines, read)
    first = _quoting(correction, read)
    lines.known[:] = [*first, *(line for line in lines.known if line not in first)]
    differ = corrections.differ(ranker.passage(later).text, ranker.passage(best).text)
    if run.is_on_the_point:
        lines.explore.append(
            briefing.disagreement(run.question, later.note, best.note, differ=differ)
        )
    return _Conclusion(PARTIAL, lines, sorted(read, key=lambda note: note not in newer))


def _of_other_banks(run: Exploration, best: Match) -> list[Note]:
    """Return the best note of each rival bank, so that one bank does not spend all the reads."""
    if not run.view.layers:
        return []
    found = precedence.rivals(run.ranker, _without_claims(run), rank_of(best.note.row))
    return [rival.matches[0].note for rival in found]


def _correction(run: Exploration, later: Match) -> list[Line]:
    """Return lines that quote a newer note. For a fact, add later facts that may replace it."""
    is_fact = later.note.type not in ENTRY_TYPES
    facts = timeline.build(run.ranker, [later], max(0, _reads_left(run) - 1)) if is_fact else None
    if facts is None:
        return [briefing.quoted(run.view, later.note, run.ranker.passage(later))]
    own = [history for history in facts.histories if later.note.id in history.sources]
    sure = [history for history in facts.histories if history not in facts.unsure]
    newer = [history for history in sure if history.latest.date >= later.note.date]
    shown = [history for history in facts.histories if history in own or history in newer]
    return briefing.of_histories(run.view, shown)


def _may_go_by_date(run: Exploration, leading: Sequence[Match]) -> bool:
    """Whether dates could change the answer. With no facts, words that find an entry decide."""
    return not leading or run.view.has_any(FACT_TYPES)


def _from_period(run: Exploration, asked: Dated, leading: Sequence[Match]) -> _Conclusion | None:
    """List what is dated in the question's period, unless an entry answers its topic better."""
    if leading and leading[0].note.type in ENTRY_TYPES and (asked.has_topic or not asked.found):
        return None
    view, room = run.view, _reads_left(run)
    lines, in_full = by_time.of_statements(view, asked.found, room)
    entries = dated.entries(view, asked, ENTRY_TYPES)
    for note in entries[: room - len(_notes_of(run, lines))]:
        lines.append(briefing.pointing_at(view, note, f"{note.title}: {note.lead} ({note.date})"))
    read = _read(run, _notes_of(run, lines))
    if not read:
        return None
    run.trace.append(f"dated {' to '.join(asked.period.days)}: {asked.total + len(entries)} found")
    left_out = asked.total + len(entries) - len(read)
    explore = [by_time.more(view, run.asked, left_out)] if left_out else []
    is_whole = asked.covers and not left_out and in_full
    found = Briefing(_quoting(lines, read), [], [], explore)
    return _Conclusion(ANSWERED if is_whole else PARTIAL, found, read, is_by_date=True)


def _from_facts(
    run: Exploration, leading: Sequence[Match], entries: Sequence[Match], asked: Dated | None
) -> _Conclusion | None:
    """Answer with a timeline. `asked` is the question's period, which has no fact on the topic."""
    least = leading[0].score * weights.READ_SCORE_RATIO
    rivals = [
        m for m in entries[:1] if m.score >= least and confidence.is_relevant(run.question, m)
    ]
    facts = timeline.build(run.ranker, leading, _reads_left(run) - len(rivals))
    if facts is None or not facts.histories:
        return _from_entries(run, entries) if rivals else None
    quoted, answers = by_time.of_timeline(run.view, run.asked, facts, asked)
    newest, *older = _notes_of(run, quoted)
    read = _read(run, [newest, *(rival.note for rival in rivals), *older])
    lines = Briefing(_quoting(quoted, read), [], [], [])
    outcome = ANSWERED if answers else PARTIAL
    if rivals and (rival := rivals[0]).note in read:
        entry = briefing.when_sure(run.ranker, [rival])
        is_newer = rival.note.date > newest.date
        lines = entry._replace(
            known=entry.known + lines.known if is_newer else lines.known + entry.known
        )
        if corrections.differ(facts.histories[0].claims[0].text, run.ranker.passage(rival).text):
            pair = (rival.note, newest) if is_newer else (newest, rival.note)
            lines.explore.append(briefing.disagreement(run.question, *pair, differ=True))
            outcome = PARTIAL
    if asked:
        lines.explore.append(by_time.nothing_then(run.asked, asked))
    elif facts.is_unjudged and not answers:
        lines.explore.extend(briefing.unjudged(run.view, run.question, newest))
    found = _Conclusion(outcome, lines, _notes_of(run, lines.known), is_by_date=asked is not None)
    return found if lines.known else None


def _notes_of(run: Exploration, lines: Sequence[Line]) -> list[Note]:
    return [run.view.require(name) for name in dict.fromkeys(line.source for line in lines) if name]


def _quoting(lines: Sequence[Line], notes: Sequence[Note]) -> list[Line]:
    return [line for line in lines if any(line.source == note.id for note in notes)]


def _terms_shown(run: Exploration, lines: Sequence[Line]) -> set[str]:
    found: set[str] = set()
    for line in lines:
        note = run.view.require(line.source or "")
        found.update(
            terms(" ".join([line.text, line.heading or "", *(note.tags or ())]), note.language)
        )
    return found
