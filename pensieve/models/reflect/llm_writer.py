"""An LLM as the writer of an answer: the data that it is sent, and its tools."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from pensieve.bank.note import OBSERVATION
from pensieve.engines import tokens
from pensieve.engines.base import Tool, ToolRefused
from pensieve.engines.llm import Llm, instructions, quoted
from pensieve.engines.schemas import CITATIONS, TEXT, many, record
from pensieve.errors import InputError
from pensieve.formats.claims import cited_text
from pensieve.formats.claims.cited_text import Claim
from pensieve.models.reflect import checking
from pensieve.models.reflect.code_files import READING, SEARCHING
from pensieve.models.reflect.dossier import LOOK_UPS, Desk, Dossier
from pensieve.models.reflect.excerpts import described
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
_NEUTRAL = 3  # Of a disposition.


def answers(llm: Llm, desk: Desk, borrowed: Sequence[Hit] = ()) -> dict[Dossier, list[Claim]]:
    """Ask all of a desk's questions in one job. Returns the unchecked claims of those answered."""
    data, tools, is_joint = _data(desk, borrowed), _Tools(desk).offered(), len(desk.dossiers) > 1
    schema = _ANSWERS if is_joint else _ANSWER
    reply = llm.run(_JOB, data, schema, tools, is_divisible=is_joint)
    numbered = dict(enumerate(desk.dossiers, 1))
    found: dict[Dossier, list[Claim]] = {}
    for answer in reply["answers"] if is_joint else [reply | {"question": 1}]:
        if dossier := numbered.get(answer["question"]):
            written = (_claim(item, dossier.previous) for item in answer["claims"])
            found[dossier] = list(dict.fromkeys([*found.get(dossier, ()), *written]))
    return found


def structured(llm: Llm, request: Request, checked: Sequence[Claim]) -> object:
    """Return the claims restated to fit the request's schema, or None if it has none."""
    if not (request.schema and checked):
        return None
    data = {"question": request.question, "claims": list(map(cited_text.wording, checked))}
    return llm.run("structure", data, request.schema)


def estimated_tokens(desk: Desk) -> int:
    """Return the size of the first request."""
    prompt = quoted(_data(desk, borrowed=()))
    return tokens.count(instructions(_JOB, prompt) + prompt)


def _data(desk: Desk, borrowed: Sequence[Hit]) -> dict[str, Any]:
    """Return a request's data. One question stands at its top, and several are numbered."""
    widest, config = desk.widest, desk.widest.view.bank.config
    disposition = {
        "skepticism": config.disposition_skepticism,
        "literalism": config.disposition_literalism,
        "empathy": config.disposition_empathy,
    }
    first, *others = asked = list(map(_question, desk.dossiers))
    numbered = [{"number": number, **one} for number, one in enumerate(asked, 1)]
    optional = {
        "mission": config.mission,
        "disposition": disposition if set(disposition.values()) != {_NEUTRAL} else None,
        "hard_rules": described(widest.rules),
        "code": list(widest.request.paths),
        "omitted": len(desk.left_to_read()),
    }
    return {
        **({"questions": numbered} if others else first),
        **{key: value for key, value in optional.items() if value},
        "notes": _notes(desk, [*widest.given, *borrowed]),
    }


def _question(dossier: Dossier) -> dict[str, object]:
    request = dossier.request
    optional = {"previous_claims": _previous(dossier), "only_changes": bool(request.changes)}
    asked = {"question": request.question, "token_limit": request.max_tokens}
    return asked | {key: value for key, value in optional.items() if value}


def _previous(dossier: Dossier) -> dict[str, list[str]]:
    """Return the previous claims by section, numbered, each with the date of its latest source."""
    sections: dict[str, list[str]] = {}
    for number, claim in enumerate(dossier.previous, 1):
        day = max((note.date for note in checking.notes_cited(dossier.view, [claim])), default="")
        line = f"{number}. {claim.text} ({day})" if day else f"{number}. {claim.text}"
        sections.setdefault(claim.section, []).append(line)
    return sections


def _notes(desk: Desk, hits: Sequence[Hit]) -> list[dict[str, object]]:
    """Describe the passages, and mark each note that only some of the questions may draw on."""
    items, notes = described(hits), {hit.id: hit.note for hit in hits}
    for item in items:
        if numbers := desk.only_for(notes[str(item["id"])]):
            item["only_for"] = numbers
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
        self._omitted = desk.left_to_read()
        self._calls = 0

    def offered(self) -> list[Tool]:
        """Return the tools. One search is enough for a reader who has the last answers."""
        dossier, tool = self._dossier, self._tool
        recall = partial(dossier.search, types=set(dossier.request.types) - {OBSERVATION})
        tools = [tool("recall", "Search the facts and entries.", "query", recall)]
        if not self._desk.has_only_changes:
            observations = partial(dossier.search, types=[OBSERVATION])
            dated = "Read a period's latest notes: 2026-03, 2026-03-01..2026-04-15 or 2026-06.."
            tools = [
                tool("models", "Search the mental models.", "query", dossier.models),
                tool("observations", "Search the observations.", "query", observations),
                *tools,
                tool("read", "Read one note by its id.", "id", self._read),
                tool("dated", dated, "period", self._dated),
            ]
        if self._omitted:
            notes = count(len(self._omitted), "note")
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
            return self._give(look_up(text))

        return Tool(name, description, argument, run)

    def _spend(self) -> None:
        self._calls += 1
        if self._calls > LOOK_UPS:
            raise ToolRefused(f"All {LOOK_UPS} look-ups are spent. Answer now from what you have.")

    def _give(self, hits: list[Hit]) -> object:
        return _notes(self._desk, self._dossier.give(hits))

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
