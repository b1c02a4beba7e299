"""Answering from facts when a question names a period, or asks how things were before."""

from collections.abc import Sequence
from itertools import groupby

from pensieve.ask import briefing
from pensieve.ask.answer import Line
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.facts import histories
from pensieve.facts.dated import Dated
from pensieve.facts.statements import Statement
from pensieve.facts.timeline import Timeline
from pensieve.search.view import View
from pensieve.text import asked_time
from pensieve.text.phrases import say
from pensieve.text.question import Question

_OF_ONE_FACT = 4  # Statements.


def of_statements(
    view: View, found: Sequence[Statement], most_facts: int
) -> tuple[list[Line], bool]:
    """Quote the first few facts, each with its date and, if it is past, its end.

    Also return whether those facts are quoted in full.
    """
    lines, is_whole = [], True
    for fact_id in list(dict.fromkeys(statement.source for statement in found))[:most_facts]:
        own = [statement for statement in reversed(found) if statement.source == fact_id]
        is_whole &= len(own) <= _OF_ONE_FACT
        for (line, until), group in groupby(
            own[:_OF_ONE_FACT], lambda one: (one.line, _end(view, one))
        ):
            first, *rest = group
            said = " ".join([first.text, *(one.text[one.quoted_from :] for one in rest)])
            text = cited_text.wording(Claim(said, (), date=first.date, until=until), emphasis="")
            lines.append(briefing.pointing_at(view, view.require(fact_id), text, None, line))
    return lines, is_whole


def of_timeline(
    view: View, question: Question, facts: Timeline, asked: Dated | None
) -> tuple[list[Line], bool]:
    """Return a timeline's lines, led by the time that was asked about, and whether they answer."""
    lines = briefing.of_histories(view, facts.histories, facts.unsure)
    if asked:  # What was said before the period may have held during it.
        last = asked.period.days[1]

        def nearness(line: Line) -> tuple[bool, bool, str]:
            day = view.require(line.source or "").date
            return line.label is None, day <= last, day if day <= last else ""

        return sorted(lines, key=nearness, reverse=True), False
    if not asked_time.asks_for_the_past(question.text):
        return lines, facts.answers
    present, past = lines[: len(facts.histories)], lines[len(facts.histories) :]
    if past:
        return [*past, *present], facts.answers and len(past) == 1
    sure = [line for line in present if line.label is None]
    return [*sure[1:], *sure[:1], *present[len(sure) :]], False


def more(view: View, question: Question, left_out: int) -> Line:
    phrase = "That period has more ({number}): `{command}`"
    command = view.command("recall", question.text, "--limit", str(min(left_out + 10, 1000)))
    return Line(say(question.language, phrase, number=left_out, command=command), None)


def nothing_then(question: Question, dated: Dated) -> Line:
    first, last = dated.period.days
    days = f"{first.replace('0001-01-01', '')} … {last.replace('9999-12-31', '')}".strip()
    phrase = "No fact on this is dated {days}."
    return Line(say(question.language, phrase, days=first if first == last else days), None)


def _end(view: View, statement: Statement) -> str:
    """Return the day on which a statement was replaced, or ""."""
    claims = (history.claim_of(statement) for history in histories.of_statements(view, [statement]))
    return next((claim.until for claim in claims if claim), "")
