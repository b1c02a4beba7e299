"""System 2 without an LLM: a fixed policy that spends the budget and makes the briefing."""

from collections.abc import Sequence
from contextlib import suppress

from pensieve.answer.ask import briefing, quoting
from pensieve.answer.ask.answer import Briefing, Remark, notes_of
from pensieve.answer.ask.budget import SEARCH, Refused
from pensieve.answer.ask.exploration import Exploration
from pensieve.bank.note import ENTRY_TYPES, Note
from pensieve.facts import corrections, relevance
from pensieve.search.ranking import confidence, weights
from pensieve.search.ranking.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.search.ranking.hit import Hit
from pensieve.search.ranking.ranker import best_of_each_note
from pensieve.text.terms import terms

_STARTS = 2  # How many of the notes that a slow note names are read first.


def explore(run: Exploration, slow_note: Note | None = None) -> Briefing:
    """Search the bank, and answer from what was found."""
    if slow_note:
        with suppress(Refused):
            for note in run.resume(slow_note)[:_STARTS]:
                if note.type in ENTRY_TYPES:
                    run.read(note)
    _look_up(run)
    return conclude(run)


def find(run: Exploration) -> Briefing:
    """Return the hits that `explore` would show, without its advice on where to look next."""
    _look_up(run)
    return _from_notes(run, relevance.leading(run.ranker, run.hits))


def conclude(run: Exploration) -> Briefing:
    """Return the briefing for what the look-ups have found."""
    leading = relevance.leading(run.ranker, run.hits)
    found = _from_notes(run, leading)
    if found.hits:
        gap = briefing.gap(run.undated or run.question, _terms_shown(found))
        found = found.adding(*gap, *_pointers(found, leading))
    else:
        found = found.adding(briefing.no_answer(run.question))
    if not (found.hits and found.is_on_the_point):
        found = found.adding(*_commits(run))
    return run.accounted(found)


def _look_up(run: Exploration) -> None:
    """Search titles and links first, and then the full text."""
    with suppress(Refused):  # If a look-up is refused, the notes found so far are still read.
        nodes = run.match(run.question.text)
        if nodes and confidence.is_relevant(run.question, nodes[0]):
            if run.view.has_links(nodes[0].note):
                run.links(nodes[0].note)
                run.budget.found(True)  # Search the text even if the links gave nothing new.
        run.search(run.question.text)


def _from_notes(run: Exploration, leading: Sequence[Hit]) -> Briefing:
    """Read the best notes, as far as the budget allows, and choose what to quote from them."""
    entries = [hit for hit in leading if hit.is_of_an_entry]
    found = None
    if run.has_facts or not leading:  # With no facts, words that find an entry go before dates.
        from pensieve.answer.ask import from_facts

        found = from_facts.conclude(run, leading)
    if found is None and entries and _is_worth_reading(entries[0], leading[0]):
        found = _from_entries(run, entries, leading)
    return found or briefing.make(run.view, [], UNKNOWN)


def _is_worth_reading(hit: Hit, best: Hit) -> bool:
    return hit == best or hit.score >= best.score * weights.READ_SCORE_RATIO


def _from_entries(
    run: Exploration, entries: Sequence[Hit], leading: Sequence[Hit]
) -> Briefing | None:
    """Return the briefing of the best entries, led by any newer note that may correct the first."""
    ranker, best = run.ranker, entries[0]
    later = corrections.newer_correction(ranker, best, leading)
    if later and later.is_of_an_entry and best.signals.cover < weights.RELATED_MIN_COVERAGE:
        later = None  # Neither is known to be about the question.
    correction = _correction(run, later) if later else []
    newer = notes_of(correction)
    rivals = [hit.note for hit in best_of_each_note(entries) if _is_worth_reading(hit, best)]
    read = run.read_within_budget([best.note, *newer, *rivals])
    hits = [hit for hit in entries if hit.note in read]
    if not confidence.has_a_relevant(run.question, hits):
        return None

    outcome = confidence.outcome(ranker, entries) if hits[0] == best else PARTIAL
    is_on_the_point = outcome == ANSWERED or confidence.states_its_point(ranker, hits[0])
    shown, doubts = quoting.to_quote(ranker, hits, outcome), []
    if later:
        shown = list(dict.fromkeys([*(hit for hit in correction if hit.note in read), *shown]))
        outcome, doubts = PARTIAL, list(corrections.Agreement(best, later).doubts(run.view))
    sources = [note.id for note in sorted(read, key=lambda note: note not in newer)]
    return briefing.make(run.view, shown, outcome, sources, doubts, is_on_the_point=is_on_the_point)


def _correction(run: Exploration, later: Hit) -> list[Hit]:
    """Return the hits that show a newer note. A fact comes with its date and what replaced it."""
    if later.is_of_an_entry:
        return [later]
    from pensieve.answer.ask import from_facts

    return from_facts.correction(run, later)


def _terms_shown(found: Briefing) -> set[str]:
    shown: set[str] = set()
    for hit in found.hits:
        words = " ".join([hit.text, hit.heading or "", *(hit.note.tags or ())])
        shown.update(terms(words, hit.note.language))
    return shown


def _pointers(found: Briefing, leading: Sequence[Hit]) -> list[Hit]:
    """Point to a few sections that came close. Beside an answer, only to other notes on its point."""
    close = [hit for hit in leading if hit.is_of_an_entry]
    ratio = weights.QUOTE_SCORE_RATIO
    if found.fit == ANSWERED:
        quoted, ratio = notes_of(found.hits), weights.QUOTE_SCORE_RATIO_IF_ANSWERED
        close = [hit for hit in best_of_each_note(close) if hit.note not in quoted]
        close = [hit for hit in close if hit.signals.cover >= weights.RELATED_MIN_COVERAGE]
    named = {words for hit in found.hits for words in (hit.heading, hit.text)}
    pointers: list[Hit] = []
    for hit in close:
        is_close = hit.score >= leading[0].score * ratio and not hit.signals.is_aside
        if is_close and len(pointers) < weights.MAX_POINTERS and hit.heading not in named:
            pointers.append(briefing.pointer(hit))
            named.add(hit.heading)
    return pointers


def _commits(run: Exploration) -> list[Remark]:
    """Spend the second search on the project's commit messages, which count as untagged notes."""
    bank = run.view.bank
    if not (bank.has_commits and run.view.scope.admits(()) and run.question.terms):
        return []
    from pensieve.code import commits

    run.budget.found(True)  # That the notes have nothing new says nothing of the commits.
    try:
        run.budget.spend(SEARCH)
    except Refused:
        return []
    found = commits.matching(bank, run.question)
    run.trace.append(f"search the commits: {len(found)} found")
    return [Remark(f"`{one.commit}` {one.subject} ({one.date})", "Commit") for one in found]
