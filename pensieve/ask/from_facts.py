"""System 2's answer from facts: those of a period, or a timeline."""

from collections.abc import Sequence
from datetime import date

from pensieve.ask import briefing, by_time
from pensieve.ask.answer import Briefing, Remark, notes_of
from pensieve.ask.exploration import Exploration
from pensieve.bank.note import ENTRY_TYPES, FACT_TYPES, Note
from pensieve.bank.scope import Scope
from pensieve.facts import corrections, dated, histories, seen, timeline
from pensieve.facts.dated import Dated
from pensieve.facts.seen import Unseen
from pensieve.facts.weights import OWN_FACT_RATIO
from pensieve.select import confidence, weights
from pensieve.select.confidence import ANSWERED, PARTIAL
from pensieve.select.hit import Hit
from pensieve.text.phrases import say


def conclude(run: Exploration, leading: Sequence[Hit]) -> Briefing | None:
    """Return the answer by date or from facts, or None to leave the question to the entries."""
    asked = dated.for_question(run.view, run.asked)
    leading = _own_facts_first(run, leading)
    if asked and (of_period := _from_period(run, asked, leading)):
        return of_period
    if leading and leading[0].note.type not in ENTRY_TYPES:
        return _from_timeline(run, leading, asked)
    return None


def _own_facts_first(run: Exploration, leading: Sequence[Hit]) -> Sequence[Hit]:
    """Put a fact with an asked-for tag before a shared entry that covers the question no better."""
    if not (leading and run.view.scope.filters) or leading[0].note.type not in ENTRY_TYPES:
        return leading
    shared = leading[0]
    for match in leading:
        covers_it = match.signals.cover >= shared.signals.cover * OWN_FACT_RATIO
        if covers_it and _is_more_its_own(run, match.note, shared.note):
            return [match, *(other for other in leading if other != match)]
    return leading


def _is_more_its_own(run: Exploration, fact: Note, entry: Note) -> bool:
    """Whether a fact has a tag that was asked for, and that the entry lacks."""
    lacking = set(run.view.scope.named_tags()).difference(entry.tags or ())
    return fact.type in FACT_TYPES and not lacking.isdisjoint(fact.tags or ())


def _from_period(run: Exploration, asked: Dated, leading: Sequence[Hit]) -> Briefing | None:
    """List what is dated in the question's period, unless an entry answers its topic better."""
    if leading and leading[0].note.type in ENTRY_TYPES and (asked.has_topic or not asked.found):
        return None
    view, room = run.view, run.reads_left
    lines, in_full = by_time.by_period(view, asked.found, room)
    entries = dated.entries(view, asked, ENTRY_TYPES)
    for note in entries[: room - len(notes_of(lines))]:
        lines.append(Hit.saying(view, note, f"{note.title}: {note.lead} ({note.date})"))
    read = run.read_within_budget(notes_of(lines))
    if not read:
        return None
    run.trace.append(f"dated {' to '.join(asked.period.days)}: {asked.total + len(entries)} found")
    left_out = asked.total + len(entries) - len(read)
    explore = [by_time.more(view, run.asked, left_out)] if left_out else []
    is_whole = asked.covers and not left_out and in_full
    asks_what_holds = asked.has_topic and asked.period.last >= date.today()
    if is_whole and asks_what_holds:
        if unseen := seen.in_histories(view, histories.of_statements(view, asked.found)):
            is_whole = False
            explore += _how_to_judge(run, unseen)
    run.undated = asked.rest
    known, sources = [hit for hit in lines if hit.note in read], [note.id for note in read]
    return Briefing(
        view, ANSWERED if is_whole else PARTIAL, known, explore=explore, sources=sources
    )


def _from_timeline(
    run: Exploration, leading: Sequence[Hit], asked: Dated | None
) -> Briefing | None:
    """Answer with a timeline. `asked` is the question's period, which has no fact on the topic."""
    entries = [match for match in leading if match.note.type in ENTRY_TYPES]
    least = leading[0].score * weights.READ_SCORE_RATIO
    rivals = [
        m for m in entries[:1] if m.score >= least and confidence.is_relevant(run.question, m)
    ]
    facts = timeline.build(run.ranker, leading, run.reads_left - len(rivals))
    if facts is None or not facts.histories:
        return None
    quoted, answers = by_time.of_timeline(run.view, run.asked, facts, asked)
    newest, *older = notes_of(quoted)
    read = run.read_within_budget([newest, *(rival.note for rival in rivals), *older])
    known = [hit for hit in quoted if hit.note in read]
    found = Briefing(run.view, ANSWERED if answers else PARTIAL, known)
    if rivals and (rival := rivals[0]).note in read:
        entry = briefing.compose(run.ranker, [rival], ANSWERED)
        is_newer = rival.note.date > newest.date
        goes_first = is_newer and not _is_more_its_own(run, newest, rival.note)
        known = [*entry.known, *known] if goes_first else [*known, *entry.known]
        found = entry._replace(outcome=found.outcome, known=known)
        if corrections.differ(facts.histories[0].claims[0].text, rival.text):
            pair = (rival.note, newest) if is_newer else (newest, rival.note)
            found = found.adding(briefing.disagreement(run.question, *pair, differ=True))
            found = found._replace(outcome=PARTIAL)
    if not known:
        return None
    if asked:
        run.undated = asked.rest
        found = found.adding(by_time.nothing_then(run.asked, asked))
    elif facts.unseen:
        found = found.adding(*_how_to_judge(run, facts.unseen))
    return found._replace(sources=[note.id for note in notes_of(known)])


def _how_to_judge(run: Exploration, unseen: Unseen) -> list[Remark]:
    """Return a line on how to have two facts judged."""
    view = run.view
    scope = view.scope
    own, others = unseen.earlier.tags, unseen.later.tags
    if own and others and set(own).isdisjoint(others) and not scope.filters:
        scope = Scope("any", frozenset([*own, *others]))  # No brief has both unless it is asked to.
    command = view.bank.command("consolidate", "--brief", scope=scope)
    phrase = "Later facts may have changed this, and no reader has judged them: `{command}`"
    return [Remark(say(run.question.language, phrase, command=command))]


def correction(run: Exploration, later: Hit) -> list[Hit]:
    """Return lines that quote a fact which corrects an entry, and later facts that may replace it."""
    facts = timeline.build(run.ranker, [later], max(0, run.reads_left - 1))
    if facts is None:
        return [later]
    own = [history for history in facts.histories if later.note.id in history.sources]
    sure = [history for history in facts.histories if history not in facts.unsure]
    newer = [history for history in sure if history.latest.date >= later.note.date]
    shown = [history for history in facts.histories if history in own or history in newer]
    return by_time.of_histories(run.view, shown)
