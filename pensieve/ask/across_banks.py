"""Answering from several banks: one leads, and what another says on the same point stands beside."""

from collections.abc import Sequence

from pensieve.ask import briefing, layer_routes, system1
from pensieve.ask.answer import Answer, Briefing, Line, shown_in
from pensieve.bank.note import ENTRY_TYPES
from pensieve.code import verdicts
from pensieve.formats import roles
from pensieve.search.view import Place, View
from pensieve.select import choose, precedence, weights
from pensieve.select.ranker import Match, Ranker
from pensieve.text.phrases import say
from pensieve.text.question import Question
from pensieve.text.sentences import squash

_FACTS = 2  # Of one other bank.


def at_once(view: View, question: Question, own: Answer | None, skip: set[Place]) -> Answer | None:
    """System 1 over all the banks, given the project's `own` answer. None leaves it to System 2.

    A route or a model knows only its own bank, so the others are searched once beside it.
    """
    confirmed = layer_routes.confirmed(view, question, skip)
    answer = confirmed or own or next(layer_routes.answers(view, question, skip), None)
    if answer is None or not view.bank.config.budget_searches:
        return answer
    ranker = Ranker(view, question, by_meaning=False, skip=skip)
    matches = [match for match in ranker.glance() if match.role != roles.CLAIM]
    lead = _rank(view, answer.sources[0])
    rivals = precedence.rivals(ranker, matches, lead)
    if not confirmed and any(rival.goes_before for rival in rivals):
        return None  # A layer's route does not go before a bank that is nearer to the reader.
    is_a_guess = answer.via == "route" and answer.outcome != "answered"
    if is_a_guess and any(rival.is_on_the_point for rival in rivals):
        return None
    spent = answer.spent._replace(searches=answer.spent.searches + 1, calls=answer.spent.calls + 1)
    trace = [*answer.trace, f"search the other banks: {len(rivals)} found"]
    return _with_rivals(ranker, answer._replace(spent=spent, trace=trace), rivals)


def with_other_banks(ranker: Ranker, answer: Answer, matches: Sequence[Match]) -> Answer:
    """Return System 2's answer, with what the banks that it does not quote say on its point."""
    quoted = [_rank(ranker.view, line.source or "") for line in shown_in(answer.briefing)]
    if not quoted:
        return answer
    rivals = precedence.rivals(ranker, [m for m in matches if m.role != roles.CLAIM], quoted[0])
    return _with_rivals(ranker, answer, [rival for rival in rivals if rival.rank not in quoted])


def labelled(view: View, answer: Answer) -> Answer:
    """Return the answer with each line's `layer`. If it quotes two, it says which goes first."""

    def with_layer(line: Line) -> Line:
        return line._replace(layer=view.layer_of_id(line.source or ""))

    lines = Briefing(*(list(map(with_layer, part)) for part in vars(answer.briefing).values()))
    banks = {line.layer for line in shown_in(lines)}
    if answer.outcome == "answered" and lines.known and not lines.known[0].layer and len(banks) > 1:
        phrase = "Where these differ, this project's own note goes first."
        lines.explore.append(Line(say(answer.language, phrase), None))
    return answer._replace(briefing=lines)


def _rank(view: View, source: str) -> int:
    return [None, *view.layers].index(view.layer_of_id(source))


def _with_rivals(ranker: Ranker, answer: Answer, rivals: Sequence[precedence.Rival]) -> Answer:
    """Quote each rival that is on the point, as far as the budget allows. Point to the others.

    Beside an answer that is not sure, a bank that goes before is quoted in any case.
    """
    view, limits = ranker.view, ranker.view.bank.config
    lines, spent, sources = answer.briefing, answer.spent, list(answer.sources)
    for rival in rivals:
        best = rival.matches[0]
        passage = ranker.passage(best)
        if any(squash(passage.text) in squash(line.text) for line in shown_in(lines)):
            continue
        is_read = best.note.id in sources
        may_read = spent.reads < limits.budget_reads and spent.calls < limits.budget_calls
        is_wanted = rival.is_on_the_point or (rival.goes_before and answer.outcome != "answered")
        is_sound = not verdicts.is_in_doubt(view, best.note, passage)
        if is_wanted and is_sound and (is_read or may_read):
            quoted = _quoted(ranker, rival.matches)
            lines.explore[:] = [line for line in lines.explore if line.source != best.note.id]
            lines.known.extend(quoted)
            sources += (line.source for line in quoted if line.source)
            if not is_read:
                spent = spent._replace(reads=spent.reads + 1, calls=spent.calls + 1)
        elif all(line.source != best.note.id for line in lines.explore):
            heading = choose.heading_path(best.note, passage)
            lines.explore.append(
                briefing.pointing_at(view, best.note, heading, "See also", passage.line)
            )
    return answer._replace(spent=spent, sources=list(dict.fromkeys(sources)))


def _quoted(ranker: Ranker, matches: Sequence[Match]) -> list[Line]:
    """An entry's conclusion, or else its best passage. For facts, what holds now."""
    best = matches[0]
    if best.note.type in ENTRY_TYPES:
        return briefing.when_unsure(ranker, [best]).known
    least = best.score * weights.QUOTE_SCORE_RATIO_IF_ANSWERED
    facts = [m for m in matches if m.note.type not in ENTRY_TYPES and m.score >= least]
    return system1.from_facts(ranker, facts[:_FACTS] or [best]).known
