"""An LLM as the writer of an answer: the data that it is sent, and its tools."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from pensieve.bank.note import OBSERVATION
from pensieve.engines import tokens
from pensieve.engines.base import Tool, ToolRefused
from pensieve.engines.llm import Llm, instructions
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.errors import InputError
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect.dossier import LOOK_UPS, Dossier
from pensieve.models.reflect.excerpts import described
from pensieve.models.reflect.request import Request
from pensieve.search.ranking.hit import Hit
from pensieve.text import changes
from pensieve.text.dates import day_range
from pensieve.text.sentences import count

_JOB = "reflect"
_ANSWER = record(claims=many(record(section=TEXT, text=TEXT, citations=CITATIONS)))


def claims(llm: Llm, dossier: Dossier, borrowed: Sequence[Hit]) -> list[Claim]:
    """Return the LLM's claims, unchecked. It is not called if there is nothing to read."""
    if not (dossier.view.has_any(dossier.request.types) or dossier.code.paths or borrowed):
        return []
    reply = llm.run(_JOB, _data(dossier, borrowed), _ANSWER, _Tools(dossier).offered())
    written = map(cited_text.from_data, reply["claims"])
    return list(dict.fromkeys(_as_before(claim, dossier.previous) for claim in written))


def structured(llm: Llm, request: Request, checked: Sequence[Claim]) -> object:
    """Return the claims restated to fit the request's schema, or None if it has none."""
    if not (request.schema and checked):
        return None
    data = {"question": request.question, "claims": list(map(cited_text.wording, checked))}
    return llm.run("structure", data, request.schema)


def estimated_tokens(dossier: Dossier) -> int:
    """Return the size of the first request."""
    data = json.dumps(_data(dossier, borrowed=()), ensure_ascii=False)
    return tokens.count(instructions(_JOB) + data)


def _data(dossier: Dossier, borrowed: Sequence[Hit]) -> dict[str, object]:
    request, config = dossier.request, dossier.view.bank.config
    return {
        "question": request.question,
        "token_limit": request.max_tokens,
        "mission": config.mission,
        "disposition": {
            "skepticism": config.disposition_skepticism,
            "literalism": config.disposition_literalism,
            "empathy": config.disposition_empathy,
        },
        "hard_rules": described(dossier.rules),
        "notes": described([*dossier.given, *borrowed]),
        "notes_are_only_changes": bool(request.changes),
        "omitted": len(dossier.omitted()),
        "previous_claims": list(map(cited_text.as_data, dossier.previous)),
    }


def _as_before(claim: Claim, previous: Sequence[Claim]) -> Claim:
    """Return the earlier wording of a claim that only rephrases it, or else the claim."""
    sources = {citation.id for citation in claim.citations}
    for old in previous:
        same_sources = {citation.id for citation in old.citations} == sources
        if same_sources and changes.repeats(claim.text, old.text):
            return old._replace(section=claim.section)
    return claim


class _Tools:
    """A dossier's look-ups as tools, of which only so many may be called."""

    def __init__(self, dossier: Dossier) -> None:
        self._dossier = dossier
        self._omitted = dossier.omitted()
        self._calls = 0

    def offered(self) -> list[Tool]:
        dossier, tool = self._dossier, self._tool
        observations = partial(dossier.search, types=[OBSERVATION])
        recall = partial(dossier.search, types=set(dossier.request.types) - {OBSERVATION})
        dated = (
            "Read the notes of a period, newest first: 2026-03, 2026-03-01..2026-04-15 or 2026-06.."
        )
        tools = [
            tool("models", "Search the mental models.", "query", dossier.models),
            tool("observations", "Search the observations.", "query", observations),
            tool("recall", "Search the facts and entries.", "query", recall),
            tool("read", "Read one note by its id.", "id", self._read),
            tool("dated", dated, "period", self._dated),
        ]
        if self._omitted:
            notes = count(len(self._omitted), "note")
            more = (
                f"Read the {notes} in scope that you were not given, newest first. Start at page 1."
            )
            tools.append(Tool("more", more, "page", self._more))
        if dossier.code.paths:
            reading = "Read a source file, given as PATH, PATH:LINE or PATH::SYMBOL."
            tools.append(
                tool("search_code", "Search the source files.", "query", dossier.code.search)
            )
            tools.append(tool("read_code", reading, "path", dossier.code.read))
        return tools

    def _tool(
        self, name: str, description: str, argument: str, look_up: Callable[[str], list[Hit]]
    ) -> Tool:
        def run(text: str) -> object:
            self._spend()
            return self._give(look_up(text))

        return Tool(name, description, argument, run)

    def _spend(self) -> None:
        self._calls += 1
        if self._calls > LOOK_UPS:
            raise ToolRefused(f"All {LOOK_UPS} look-ups are spent. Answer now from what you have.")

    def _give(self, hits: list[Hit]) -> object:
        return described(self._dossier.give(hits))

    def _read(self, name: str) -> list[Hit]:
        note = self._dossier.view.find(name)
        if note is None or not self._dossier.request.may_cite(note):
            raise ToolRefused("There is no note with that id.")
        return self._dossier.read(note)

    def _dated(self, period: str) -> list[Hit]:
        first, to, last = (part.strip() for part in period.partition(".."))
        try:
            start, end = day_range(first or None, (last if to else first) or None) or ("", "")
        except InputError as error:
            raise ToolRefused(str(error)) from None
        notes = [note for note in self._dossier.in_scope() if start <= note.date <= end]
        page = next(self._dossier.pages(notes), None)
        return page.hits if page else []

    def _more(self, text: str) -> object:
        self._spend()
        if not re.fullmatch(r"[1-9]\d{0,5}", text.strip()):
            raise ToolRefused("A page is a number from 1.")
        number = int(text)
        page = next(islice(self._dossier.pages(self._omitted), number - 1, None), None)
        if page is None:
            raise ToolRefused("There are no more pages.")
        return {
            "notes": self._give(page.hits),
            "next_page": number + 1 if page.notes_left else None,
        }
