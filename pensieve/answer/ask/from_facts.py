"""System 2's answer from facts: those of a period, or a timeline."""

from collections.abc import Sequence
from datetime import date

from pensieve import deps
from pensieve.answer.ask import briefing, by_time, quoting
from pensieve.answer.ask.answer import Briefing, Remark, notes_of
from pensieve.answer.ask.exploration import Exploration
from pensieve.bank.note import FACT_TYPES, Note
from pensieve.facts import anchors, corrections, dated, timeline
from pensieve.facts.dated import Dated
from pensieve.facts.timeline import Timeline
from pensieve.facts.weights import OWN_FACT_RATIO
from pensieve.history import histories
from pensieve.search.ranking import confidence, weights
from pensieve.search.ranking.confidence import ANSWERED, PARTIAL
from pensieve.search.ranking.hit import Hit
from pensieve.text import asked_time
from pensieve.text.periods import Period
from pensieve.text.phrases import say


def conclude(run: Exploration, leading: Sequence[Hit]) -> Briefing | None:
    """Return the answer by date or from facts, or None to leave the question to the entries."""
    asked = dated.for_question(run.view, run.asked)
    leading = _own_facts_first(run, leading)
    if asked and (of_period := _from_period(run, asked, leading)):
        return of_period
    if leading and not leading[0].is_of_an_entry:
        return _from_timeline(run, leading, asked)
    return None


def _own_facts_first(run: Exploration, leading: Sequence[Hit]) -> Sequence[Hit]:
    """Put a fact with an asked-for tag before a shared entry that covers the question no better."""
    if not (leading and run.view.scope.filters) or not leading[0].is_of_an_entry:
        return leading
    shared = leading[0]
    for hit in leading:
        covers_it = hit.signals.cover >= shared.signals.cover * OWN_FACT_RATIO
        if covers_it and _is_more_its_own(run, hit.note, shared.note):
            return [hit, *(other for other in leading if other != hit)]
    return leading


def _is_more_its_own(run: Exploration, fact: Note, entry: Note) -> bool:
    """Whether a fact has a tag that was asked for, and that the entry lacks."""
    lacking = set(run.view.scope.named_tags()).difference(entry.tags or ())
    return fact.type in FACT_TYPES and not lacking.isdisjoint(fact.tags or ())


def _from_period(run: Exploration, asked: Dated, leading: Sequence[Hit]) -> Briefing | None:
    """List what is dated in the question's period, unless an entry answers its topic better."""
    has_only_entries = not asked.found and bool(leading) and leading[0].is_of_an_entry
    if has_only_entries or asked.gives_way_to(leading):
        return None
    view, listed = run.view, by_time.by_period(run.view, asked, run.reads_left)
    read = run.read_within_budget(notes_of(listed.hits))
    if not read:
        return None
    run.trace.append(f"dated {' to '.join(asked.period.days)}: {listed.total} found")
    run.undated = asked.rest
    left_out = listed.total - len(read)
    answers = asked.covers and listed.is_whole and not left_out
    doubts = []
    if answers and asked.has_topic and asked.period.last >= date.today():  # What holds now.
        doubts = anchors.unjudged(view, histories.of_statements(view, asked.found))
    hits, sources = [hit for hit in listed.hits if hit.note in read], [note.id for note in read]
    found = briefing.make(view, hits, ANSWERED if answers else PARTIAL, sources, doubts)
    return found.adding(_more_in_period(run, left_out)) if left_out else found


def _from_timeline(
    run: Exploration, leading: Sequence[Hit], asked: Dated | None
) -> Briefing | None:
    """Answer with a timeline. `asked` is the question's period, which has no fact on the topic."""
    rival = _rival_entry(run, leading)
    rivals = [rival.note] if rival else []
    facts = timeline.build(run.ranker, leading, run.reads_left - len(rivals))
    if facts is None or not facts.histories:
        return None
    quoted, answers = _in_asked_order(run, facts, asked)
    first, *others = notes_of(quoted)
    read = run.read_within_budget([first, *rivals, *others])
    hits = lines = [hit for hit in quoted if hit.note in read]
    doubts: list[deps.Doubt] = []
    if rival and rival.note in read:
        hits, doubts = _beside_an_entry(run, lines, rival, first, facts.histories[0].claims[0].text)
    if not hits:
        return None
    if facts.answers and not asked:
        doubts += anchors.unjudged(run.view, facts.sure)
    found = briefing.make(run.view, hits, ANSWERED if answers else PARTIAL, doubts=doubts)
    found = found._replace(sources=[note.id for note in notes_of(found.known)])
    if asked:
        run.undated = asked.rest
        start, end = asked.period.days
        if not any(start <= hit.note.date <= end for hit in lines):
            return found.adding(_nothing_in_period(run, asked.period))
    return found


def _rival_entry(run: Exploration, leading: Sequence[Hit]) -> Hit | None:
    """Return the best entry, if it is relevant and scores nearly as well as the best fact."""
    entry = next((hit for hit in leading if hit.is_of_an_entry), None)
    if entry is None or entry.score < leading[0].score * weights.READ_SCORE_RATIO:
        return None
    return entry if confidence.is_relevant(run.question, entry) else None


def _beside_an_entry(
    run: Exploration, lines: list[Hit], rival: Hit, fact: Note, present: str
) -> tuple[list[Hit], list[deps.Doubt]]:
    """Return a timeline that opens with `fact` and an entry, the newer first, and how they differ."""
    entry = quoting.to_quote(run.ranker, [rival], ANSWERED)
    is_newer = rival.note.date > fact.date
    goes_first = is_newer and not _is_more_its_own(run, fact, rival.note)
    stated = Hit.saying(run.view, fact, present)
    older, newer = (stated, rival) if is_newer else (rival, stated)
    doubts = deps.certain(corrections.Agreement(older, newer).doubts(run.view))
    return entry + lines if goes_first else lines + entry, doubts


def _in_asked_order(
    run: Exploration, facts: Timeline, asked: Dated | None
) -> tuple[list[Hit], bool]:
    """Return a timeline's lines, led by the time that was asked about, and whether they answer."""
    lines = by_time.of_histories(run.view, facts.histories, facts.unsure)
    if asked:  # What was said before the period may have held during it.
        last = asked.period.days[1]

        def nearness(line: Hit) -> tuple[bool, bool, str]:
            day = line.note.date
            return line.label is None, day <= last, day if day <= last else ""

        return sorted(lines, key=nearness, reverse=True), False
    if not asked_time.asks_for_the_past(run.asked.text):
        return lines, facts.answers
    present, past = lines[: len(facts.histories)], lines[len(facts.histories) :]
    if past:
        return [*past, *present], facts.answers and len(past) == 1
    sure = [line for line in present if line.label is None]
    return [*sure[1:], *sure[:1], *present[len(sure) :]], False


def _more_in_period(run: Exploration, left_out: int) -> Remark:
    phrase = "That period has more ({number}): `{command}`"
    command = run.view.command("recall", run.asked.text, "--limit", str(min(left_out + 10, 1000)))
    return Remark(say(run.asked.language, phrase, number=left_out, command=command))


def _nothing_in_period(run: Exploration, period: Period) -> Remark:
    first = "" if period.first == date.min else period.first
    last = "" if period.last == date.max else period.last
    days = first if first == last else f"{first} … {last}".strip()
    return Remark(say(run.asked.language, "No fact on this is dated {days}.", days=days))


def correction(run: Exploration, later: Hit) -> list[Hit]:
    """Return lines that quote a fact which corrects an entry, and later facts that may replace it."""
    facts = timeline.build(run.ranker, [later], max(0, run.reads_left - 1))
    if facts is None:
        return [later]
    own = [history for history in facts.histories if later.note.id in history.sources]
    newer = [history for history in facts.sure if history.latest.date >= later.note.date]
    shown = [history for history in facts.histories if history in own or history in newer]
    return by_time.of_histories(run.view, shown)
