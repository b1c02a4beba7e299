"""System 2 without an LLM: a fixed policy that spends the budget and builds the answer."""

from collections.abc import Sequence
from contextlib import suppress

from pensieve.ask import briefing
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.ask.budget import SEARCH, Refused
from pensieve.ask.conclusion import Conclusion, notes_of, quoting
from pensieve.ask.exploration import Exploration
from pensieve.bank.git import git_root
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.facts import corrections
from pensieve.formats import roles
from pensieve.select import choose, confidence, weights
from pensieve.select.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.select.hit import Hit
from pensieve.select.ranker import best_of_each_note
from pensieve.text.terms import terms

_STARTS = 2  # How many of the notes that a slow note names are read first.


def explore(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Search the bank, and answer from what was found."""
    _look_up(run, slow_note)
    return conclude(run, slow_note)


def find(run: Exploration) -> Conclusion:
    """Return the passages that `explore` would quote, without its advice on where to look next."""
    _look_up(run, None)
    return _conclusion(run, _leading(run))


def _look_up(run: Exploration, slow_note: Note | None) -> None:
    """Search titles and links first, and then the full text."""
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


def _conclusion(run: Exploration, leading: Sequence[Hit]) -> Conclusion:
    """Read the best notes, as far as the budget allows, and choose what to quote from them."""
    entries = [match for match in leading if match.note.type in ENTRY_TYPES]
    found = None
    if run.has_facts or not leading:  # With no facts, words that find an entry go before dates.
        from pensieve.ask import from_facts

        found = from_facts.conclude(run, leading)
    if found is None and entries and _is_close(entries[0], leading[0]):
        found = _from_entries(run, entries)
    return found or Conclusion(UNKNOWN, Briefing([], [], [], []), [])


def conclude(run: Exploration, slow_note: Note | None = None) -> Answer:
    """Build the answer from what the look-ups have found."""
    leading = _leading(run)
    found = _conclusion(run, leading)
    outcome, lines, sources = found.outcome, found.briefing, found.sources

    shown = shown_in(lines)
    if not shown:
        lines.explore.append(briefing.no_answer(run.question))
    else:
        question = found.undated or run.question
        lines.explore.extend(briefing.gap(question, _terms_shown(run, shown)))
        lines.explore.extend(_pointers(run, outcome, leading, shown))
    if run.searches_commits and outcome != ANSWERED and not (shown and run.is_on_the_point):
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
    run: Exploration, outcome: str, leading: Sequence[Hit], shown: Sequence[Line]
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


def _without_claims(run: Exploration) -> list[Hit]:
    """Return the matches except observations' claims, which would only repeat their facts."""
    return [match for match in run.matches if match.role != roles.CLAIM]


def _leading(run: Exploration) -> list[Hit]:
    matches = _without_claims(run)
    leading = choose.if_any_relevant(run.ranker, matches)
    if leading or not (matches and run.has_facts):
        return leading
    from pensieve.facts import timeline

    return matches if timeline.knows_the_subject(run.ranker, matches[0]) else []


def _is_close(match: Hit, best: Hit) -> bool:
    return match == best or match.score >= best.score * weights.READ_SCORE_RATIO


def _correction(run: Exploration, later: Hit) -> list[Line]:
    """Return lines that quote a newer note."""
    if later.note.type in ENTRY_TYPES:
        return [briefing.quoted(run.view, later.note, later.passage)]
    from pensieve.ask import from_facts

    return from_facts.correction(run, later)


def _from_entries(run: Exploration, entries: Sequence[Hit]) -> Conclusion | None:
    ranker, best = run.ranker, entries[0]
    later = corrections.newer_correction(ranker, best, _without_claims(run))
    if (
        later
        and later.note.type in ENTRY_TYPES
        and best.signals.cover < weights.RELATED_MIN_COVERAGE
    ):
        later = None  # Neither is known to be about the question.
    correction = _correction(run, later) if later else []
    newer = notes_of(run, correction)
    rivals = [
        m.note
        for m in best_of_each_note(entries)
        if m.score >= best.score * weights.READ_SCORE_RATIO
    ]
    read = run.read_within_budget([best.note, *newer, *rivals])
    matches = [match for match in entries if match.note in read]
    if not choose.if_any_relevant(ranker, matches):
        return None

    outcome = confidence.outcome(ranker, entries) if matches[0] == best else PARTIAL
    run.is_on_the_point = outcome == ANSWERED or confidence.states_its_point(ranker, matches[0])
    lines = (briefing.when_sure if outcome == ANSWERED else briefing.when_unsure)(ranker, matches)
    if later is None or later.note not in read:
        return Conclusion(outcome, lines, read)
    first = quoting(correction, read)
    lines.known[:] = [*first, *(line for line in lines.known if line not in first)]
    differ = corrections.differ(later.passage.text, best.passage.text)
    if run.is_on_the_point:
        lines.explore.append(
            briefing.disagreement(run.question, later.note, best.note, differ=differ)
        )
    return Conclusion(PARTIAL, lines, sorted(read, key=lambda note: note not in newer))


def _terms_shown(run: Exploration, lines: Sequence[Line]) -> set[str]:
    found: set[str] = set()
    for line in lines:
        note = run.view.require(line.source or "")
        found.update(
            terms(" ".join([line.text, line.heading or "", *(note.tags or ())]), note.language)
        )
    return found
