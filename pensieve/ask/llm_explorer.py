"""System 2 with an LLM at the wheel: the same look-ups, the same budget, and every line checked."""

from collections.abc import Callable, Sequence

from pensieve.ask import briefing, system2
from pensieve.ask.answer import Answer, Briefing, Line
from pensieve.ask.budget import CALL, Refused
from pensieve.ask.exploration import Exploration
from pensieve.bank.note import EVIDENCE_TYPES, Content, Note
from pensieve.claims import citations
from pensieve.claims.cited_text import Claim
from pensieve.engines.base import Engine, Tool, ToolRefused, TooManyRounds
from pensieve.engines.llm import claim_from, describe
from pensieve.facts import seen
from pensieve.reflect.layers import within
from pensieve.routes import slow_notes
from pensieve.select.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.select.hit import Hit
from pensieve.text.escape import one_line
from pensieve.text.sentences import squash

_NOTE_TOKENS = 3000


def explore(run: Exploration, engine: Engine, slow_note: Note | None) -> tuple[Answer, str]:
    """The answer, and the quote that its first line rests on."""
    shown: dict[str, Content] = {}
    data: dict[str, object] = {"question": run.question.text, "budget": run.budget.limits}
    if slow_note:
        named = run.resume(slow_note)
        clues, points = slow_notes.own_lines(run.view, slow_note)
        data |= {
            "start_from": [note.id for note in named],
            "clues": [line.text for line in (*clues, *points)],
        }
    try:
        reply = engine.explore(data, _tools(run, shown), run.budget.limits[CALL] + 3)
    except TooManyRounds as error:
        run.view.bank.warn(
            f"{error} This briefing was put together from the notes that it had read."
        )
        answer = system2.conclude(run, slow_note)
        return answer._replace(spent=run.spent(engine.llm_calls), stopped="budget"), ""

    known, pitfalls, path = (
        citations.check(map(claim_from, reply[p]), shown) for p in ("known", "pitfalls", "path")
    )
    cited = [
        citation
        for part in (known, pitfalls, path)
        for claim in part.claims
        for citation in claim.citations
    ]
    known_lines = _lines(run, known.claims)
    answered = reply["outcome"] == "answered" and bool(known.claims) and not known.dropped
    if seen.in_passages(run.view, ((line.source, line.line) for line in known_lines)):
        answered = False  # The LLM saw only the facts that it looked up.
    gaps = [Line(one_line(text), None) for text in reply["explore"]]
    if not cited and not gaps:
        gaps = [briefing.no_answer(run.question)]
    outcome, via = UNKNOWN, "search"
    if cited:
        outcome, via = ANSWERED if answered else PARTIAL, run.via[cited[0].id]
    answer = Answer(
        system=2,
        via="slow" if slow_note else via,
        outcome=outcome,
        briefing=Briefing(
            known_lines, _lines(run, pitfalls.claims), _lines(run, path.claims), gaps
        ),
        sources=list(dict.fromkeys(citation.id for citation in cited)),
        spent=run.spent(engine.llm_calls),
        stopped="budget" if run.budget.ran_out else system2.stopped(run, answered),
        engine=engine.name,
        dropped=known.dropped + pitfalls.dropped + path.dropped,
        trace=run.trace,
    )
    return answer, cited[0].quote if cited else ""


def _lines(run: Exploration, claims: Sequence[Claim]) -> list[Line]:
    """Each claim in the LLM's words, with the place of the passage that it quotes."""
    lines = []
    for claim in claims:
        citation = claim.citations[0]
        note, quote = run.view.require(citation.id), squash(citation.quote)
        passages = run.view.content(note).passages
        passage = next((p for p in passages if quote in squash(p.text)), passages[0])
        lines.append(briefing.quoted(run.view, note, passage)._replace(text=claim.text))
    return lines


def _tools(run: Exploration, shown: dict[str, Content]) -> list[Tool]:
    def note_named(name: str) -> Note:
        note = run.view.find(name)
        if note is None or note.type not in EVIDENCE_TYPES:
            run.budget.spend()
            run.budget.found(False)
            raise ToolRefused("There is no note with that id.")
        return note

    def listing(matches: list[Hit]) -> object:
        return [
            {"id": match.note.id, "title": match.note.title, "conclusion": match.note.lead[:200]}
            for match in matches
        ]

    def read(name: str) -> object:
        note = note_named(name)
        run.read(note)
        best = [(note, match.position) for match in run.ranker.within(note)]
        run.consider(note)
        sources = within(run.view, best, _NOTE_TOKENS)
        if not sources:
            raise ToolRefused("That note has nothing that may answer this question.")
        shown[note.id] = sources[0].content
        return describe(sources[0])

    def budgeted(
        name: str, description: str, argument: str, look_up: Callable[[str], object]
    ) -> Tool:
        def call(text: str) -> object:
            try:
                return look_up(text)
            except Refused as refusal:
                run.trace.append(f"{name} refused: {refusal}")
                raise ToolRefused(str(refusal)) from None

        return Tool(name, description, argument, call)

    return [
        budgeted(
            "match",
            "Find notes by title, tags, headings and conclusion.",
            "query",
            lambda q: listing(run.match(q)),
        ),
        budgeted(
            "links",
            "List the notes linked to and from a note.",
            "id",
            lambda i: listing(run.links(note_named(i))),
        ),
        budgeted("read", "Read a note. Only a note that was read can be cited.", "id", read),
        budgeted(
            "search",
            "Search the full text of all notes.",
            "query",
            lambda q: listing(run.search(q)),
        ),
    ]
