"""An LLM as the writer of an answer: its brief as a request, and its tools."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pensieve.bank.note import OBSERVATION
from pensieve.engines import tokens
from pensieve.engines.base import Tool, ToolRefused
from pensieve.engines.llm import Llm, instructions, quoted
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.errors import InputError
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect.brief import Assignment, Brief, Desk, NoSuchPage
from pensieve.models.reflect.code_files import READING, SEARCHING
from pensieve.models.reflect.dossier import LOOK_UPS
from pensieve.models.reflect.excerpts import as_item, described
from pensieve.models.reflect.request import Request
from pensieve.search.ranking.hit import Hit
from pensieve.text.dates import day_range
from pensieve.text.sentences import count

_JOB = "reflect"
_NUMBER = {"type": "integer"}
# A number stands for that one of the question's previous claims.
_CLAIMS = many({"anyOf": [record(section=TEXT, text=TEXT, citations=CITATIONS), _NUMBER]})
_ANSWER = record(claims=_CLAIMS)
_ANSWERS = record(answers=many(record(question=_NUMBER, claims=_CLAIMS)))


def write(llm: Llm, desk: Desk, brief: Brief) -> list[list[Claim] | None]:
    """Return the unchecked claims for each of a brief's questions, or None for one not answered.

    All are asked in one job, in which the LLM can look more up at the desk.
    """
    tools, is_joint = _Tools(desk).offered(brief), len(brief.assignments) > 1
    schema = _ANSWERS if is_joint else _ANSWER
    reply = llm.run(_JOB, _data(brief), schema, tools, is_divisible=is_joint)
    answers = reply["answers"] if is_joint else [reply | {"question": 1}]
    found: list[list[Claim] | None] = []
    for number, asked in enumerate(brief.assignments, 1):
        own = [answer["claims"] for answer in answers if answer["question"] == number]
        claims = (_claim(item, asked.previous) for items in own for item in items)
        found.append(list(dict.fromkeys(claims)) if own else None)
    return found


def structured(llm: Llm, request: Request, checked: Sequence[Claim]) -> object:
    """Return the claims restated to fit the request's schema, or None if it has none."""
    if not (request.schema and checked):
        return None
    data = {"question": request.question, "claims": list(map(cited_text.wording, checked))}
    return llm.run("structure", data, request.schema)


def estimated_tokens(brief: Brief) -> int:
    """Return the size of the first request."""
    prompt = quoted(_data(brief))
    return tokens.count(instructions(_JOB, prompt) + prompt)


def _data(brief: Brief) -> dict[str, Any]:
    """Return a brief in few tokens. One question stands at its top, and several are numbered."""
    first, *others = asked = list(map(_question, brief.assignments))
    numbered = [{"number": number, **one} for number, one in enumerate(asked, 1)]
    optional = {
        "mission": brief.mission,
        "disposition": brief.disposition,
        "hard_rules": described(brief.maxims),
        "code": list(brief.code),
        "omitted": 0 if brief.has_only_changes else brief.omitted,
    }
    return {
        **({"questions": numbered} if others else first),
        **{key: value for key, value in optional.items() if value},
        "notes": _notes(brief),
    }


def _question(asked: Assignment) -> dict[str, object]:
    optional = {"previous_claims": _previous(asked), "only_changes": bool(asked.changes)}
    always = {"question": asked.question, "token_limit": asked.max_tokens}
    return always | {key: value for key, value in optional.items() if value}


def _previous(asked: Assignment) -> dict[str, list[str]]:
    """Return the previous claims by section, numbered, each with the date of its latest source."""
    sections: dict[str, list[str]] = {}
    for number, claim in enumerate(asked.previous, 1):
        day = max((asked.dates.get(one.id, "") for one in claim.citations), default="")
        line = f"{number}. {claim.text} ({day})" if day else f"{number}. {claim.text}"
        sections.setdefault(claim.section, []).append(line)
    return sections


def _notes(brief: Brief) -> list[dict[str, object]]:
    """Return the notes. One that only some of the questions may draw on has their numbers."""
    items, numbered = [], dict(enumerate(brief.assignments, 1))
    for own in brief.notes:
        numbers = [at for at, asked in numbered.items() if own[0].note not in asked.off_limits]
        is_for_some = 0 < len(numbers) < len(numbered)
        items.append(as_item(own) | ({"only_for": numbers} if is_for_some else {}))
    return items


def _claim(item: Any, previous: Sequence[Claim]) -> Claim:
    """Return the claim that an item of a reply stands for. An unknown number cites nothing."""
    if isinstance(item, dict):
        return cited_text.from_data(item)
    return dict(enumerate(previous, 1)).get(item, Claim(str(item), ()))


class _Tools:
    """A desk's look-ups as tools, of which only so many may be called."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._dossier = desk, desk.widest
        self._calls = 0

    def offered(self, brief: Brief) -> list[Tool]:
        """Return the tools. One search is enough for a reader who has the last answers."""
        dossier, tool = self._dossier, self._tool
        recall = partial(dossier.search, types=set(dossier.request.types) - {OBSERVATION})
        tools = [tool("recall", "Search the facts and entries.", "query", recall)]
        if not brief.has_only_changes:
            observations = partial(dossier.search, types=[OBSERVATION])
            dated = "Read a period's latest notes: 2026-03, 2026-03-01..2026-04-15 or 2026-06.."
            tools = [
                tool("models", "Search the mental models.", "query", dossier.models),
                tool("observations", "Search the observations.", "query", observations),
                *tools,
                tool("read", "Read one note by its id.", "id", self._read),
                tool("dated", dated, "period", self._dated),
            ]
        if brief.omitted and not brief.has_only_changes:
            notes = count(brief.omitted, "note")
            more = f"Read the {notes} that you were not given. Page 1 has the latest."
            tools.append(Tool("more", more, "page", self._more))
        if dossier.code.paths:
            tools.append(tool("search_code", SEARCHING, "query", dossier.code.search))
            tools.append(tool("read_code", READING, "path", dossier.code.read))
        return tools

    def _tool(
        self, name: str, description: str, argument: str, look_up: Callable[[str], list[Hit]]
    ) -> Tool:
        def run(text: str) -> object:
            self._spend()
            return _notes(self._desk.looked_up(look_up(text)))

        return Tool(name, description, argument, run)

    def _spend(self) -> None:
        self._calls += 1
        if self._calls > LOOK_UPS:
            raise ToolRefused(f"All {LOOK_UPS} look-ups are spent. Answer now from what you have.")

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
        try:
            page = self._desk.further(number)
        except NoSuchPage:
            raise ToolRefused("There are no more pages.") from None
        return {"notes": _notes(page), "next_page": number + 1 if page.omitted else None}
