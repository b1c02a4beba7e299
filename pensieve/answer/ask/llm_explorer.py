"""System 2 with an LLM at the wheel: the same look-ups, the same budget, and every line checked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest

from pensieve.answer.ask import briefing, system2
from pensieve.answer.ask.answer import Briefing, Remark
from pensieve.answer.ask.budget import CALL, Refused
from pensieve.answer.ask.exploration import Exploration
from pensieve.answer.routes import slow_notes
from pensieve.bank.note import EVIDENCE_TYPES, Content, Note
from pensieve.engines.base import Tool, ToolRefused, TooManyRounds
from pensieve.engines.llm import Llm
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.facts import anchors
from pensieve.formats.claims import citations, cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.history import histories
from pensieve.models.reflect.excerpts import by_note, described, within
from pensieve.search.ranking.confidence import ANSWERED, PARTIAL, UNKNOWN
from pensieve.search.ranking.hit import NEXT, PITFALL, Hit
from pensieve.text.escape import one_line

_NOTE_TOKENS = 3000
_READS_WITHOUT_TOOLS = 3  # An LLM that calls no tools tends to have a small context window too.
_LINES = many(record(text=TEXT, citations=CITATIONS))
_BRIEFING = record(
    outcome={"type": "string", "enum": ["answered", "partial", "unknown"]},
    known=_LINES,
    pitfalls=_LINES,
    path=_LINES,
    explore=many(TEXT),
)


def explore(run: Exploration, engine: Llm, slow_note: Note | None) -> Briefing:
    """Have an LLM make the look-ups, and return those of its lines whose citations hold."""
    look_ups = _LookUps(run)
    data: dict[str, object] = {"question": run.question.text, "budget": run.budget.limits}
    if slow_note:
        named = run.resume(slow_note)
        clues, points = slow_notes.own_lines(run.view, slow_note)
        data |= {
            "start_from": [note.id for note in named],
            "clues": [line.text for line in (*clues, *points)],
        }
    tools, rounds = look_ups.as_tools(), run.budget.limits[CALL] + 3
    try:
        reply = engine.run(
            "ask", data, _BRIEFING, tools, rounds=rounds, look_up=look_ups.best_notes
        )
    except TooManyRounds as error:
        run.view.bank.warn(
            f"{error} This briefing was put together from the notes that it had read."
        )
        return run.accounted(system2.conclude(run), engine.ledger.calls)._replace(stopped="budget")

    known, pitfalls, path = (
        citations.check(map(cited_text.from_data, reply[part]), look_ups.shown)
        for part in ("known", "pitfalls", "path")
    )
    cited = [
        citation
        for part in (known, pitfalls, path)
        for claim in part.claims
        for citation in claim.citations
    ]
    answered = reply["outcome"] == "answered" and bool(known.claims) and not known.dropped
    gaps = [Remark(one_line(text)) for text in reply["explore"]]
    if not cited and not gaps:
        gaps = [briefing.no_answer(run.question)]
    view, hits = run.view, _hits(run, known.claims)
    # The LLM saw only the facts that it looked up.
    doubts = anchors.unjudged(view, histories.of_hits(view, hits)) if answered else []
    hits += _hits(run, pitfalls.claims, PITFALL) + _hits(run, path.claims, NEXT)
    outcome = ANSWERED if answered else PARTIAL if cited else UNKNOWN
    found = briefing.make(view, hits, outcome, (citation.id for citation in cited), doubts)
    dropped = known.dropped + pitfalls.dropped + path.dropped
    found = found._replace(explore=gaps, engine=engine.name, dropped=dropped)
    found = run.accounted(found, engine.ledger.calls)
    return found._replace(stopped="budget") if run.budget.ran_out else found


def _hits(run: Exploration, claims: Sequence[Claim], via: str = "") -> list[Hit]:
    """Return a hit on the passage that each claim quotes, shown in the LLM's words."""
    hits = []
    for claim in claims:
        citation = claim.citations[0]
        quoted = Hit.saying(run.view, run.view.require(citation.id), citation.quote, line=0)
        hits.append(quoted.whole()._replace(wording=claim.text, via=via))
    return hits


class _LookUps:
    """An exploration's look-ups, with their results as data for an LLM."""

    def __init__(self, run: Exploration) -> None:
        self._run = run
        self.shown: dict[str, Content] = {}  # What has been read, and so may be cited.

    def as_tools(self) -> list[Tool]:
        run, tool = self._run, self._tool
        match = "Find notes by title, tags, headings and conclusion."
        links = "List the notes linked to and from a note."
        read = "Read a note. Only a note that was read can be cited."
        search = "Search the full text of all notes."
        return [
            tool("match", match, "query", lambda words: _listing(run.match(words))),
            tool("links", links, "id", lambda name: _listing(run.links(self._named(name)))),
            tool("read", read, "id", lambda name: self._read(self._named(name))),
            tool("search", search, "query", lambda words: _listing(run.search(words))),
        ]

    def best_notes(self) -> list[object]:
        """Read the top notes that `match` and `search` find, for an LLM that cannot call tools."""
        listings = []
        for look_up in (self._run.match, self._run.search):
            with suppress(Refused):
                listings.append(look_up(self._run.question.text))
        by_rank = filter(None, chain.from_iterable(zip_longest(*listings)))
        best = list(dict.fromkeys(match.note for match in by_rank))
        notes = []
        for note in best[:_READS_WITHOUT_TOOLS]:
            with suppress(Refused, ToolRefused):
                notes.append(self._read(note))
        return notes

    def _tool(
        self, name: str, description: str, argument: str, look_up: Callable[[str], object]
    ) -> Tool:
        def call(text: str) -> object:
            try:
                return look_up(text)
            except Refused as refusal:
                self._run.trace.append(f"{name} refused: {refusal}")
                raise ToolRefused(str(refusal)) from None

        return Tool(name, description, argument, call)

    def _named(self, name: str) -> Note:
        note = self._run.view.find(name)
        if note is None or note.type not in EVIDENCE_TYPES:
            self._run.budget.spend()
            self._run.budget.found(False)
            raise ToolRefused("There is no note with that id.")
        return note

    def _read(self, note: Note) -> object:
        run = self._run
        run.read(note)
        run.consider(note)
        shown = within(run.ranker.within(note), _NOTE_TOKENS)
        if not shown:
            raise ToolRefused("That note has nothing that may answer this question.")
        passages = tuple(hit.passage for hit in by_note(shown)[0])
        self.shown[note.id] = run.view.content(note)._replace(passages=passages)
        return described(shown)[0]


def _listing(matches: Sequence[Hit]) -> object:
    notes = (match.note for match in matches)
    return [{"id": note.id, "title": note.title, "conclusion": note.lead[:200]} for note in notes]
