"""The tools of an LLM during a reflection."""

from collections.abc import Callable, Sequence
from functools import cached_property

from pensieve.bank.note import OBSERVATION, Content, Note
from pensieve.claims import cited_text
from pensieve.claims.cited_text import Claim
from pensieve.code import quotes
from pensieve.engines.base import Source, Tool, ToolRefused
from pensieve.engines.llm import describe
from pensieve.errors import InputError
from pensieve.reflect import pages
from pensieve.reflect.code_files import CodeFiles
from pensieve.reflect.layers import Request, all_of, matching_models, within
from pensieve.search.view import View
from pensieve.select.ranker import Ranker
from pensieve.text.dates import day_range
from pensieve.text.question import Question
from pensieve.text.sentences import count

_TOOL_CALLS = 12
_PASSAGES = 16
_DATED = "Read the notes of a period, newest first: 2026-03, 2026-03-01..2026-04-15 or 2026-06.."


class Tools:
    """Reads through the view, so only in scope, and records what has been shown."""

    def __init__(self, view: View, request: Request) -> None:
        self.seen: dict[str, Note] = {}
        self._view, self._request, self._calls = view, request, 0
        self.omitted: list[Note] = []  # The notes in scope that the engine was not given.
        self.code = CodeFiles(view, request.paths, request.recall_tokens)

    @cached_property
    def shown(self) -> dict[str, Note]:
        """What may be cited. Ask once the engine has finished."""
        return {name: note for name, note in self.seen.items() if self._request.may_cite(note)}

    def citable(self, claims: Sequence[Claim]) -> dict[str, Content]:
        """The notes and the source files that these claims may rest on."""
        code = quotes.as_sources(self._view, cited_text.citations(claims), self.code.paths)
        return code | {name: self._view.content(note) for name, note in self.shown.items()}

    def show(self, sources: Sequence[Source]) -> object:
        self.seen.update((source.note.id, source.note) for source in sources)
        return list(map(describe, sources))

    def show_cited(self, claims: Sequence[Claim]) -> None:
        notes = filter(
            None, (self._view.get(citation.id) for citation in cited_text.citations(claims))
        )
        self.seen.update((note.id, note) for note in notes)

    def offered(self) -> list[Tool]:
        primary = [kind for kind in self._request.types if kind != OBSERVATION]
        return [
            Tool(
                "models",
                "Search the mental models. A stale one is a lead, not a source.",
                "query",
                self._models,
            ),
            Tool(
                "observations",
                "Search the observations.",
                "query",
                lambda query: self._search(query, [OBSERVATION]),
            ),
            Tool(
                "recall",
                "Search the facts and entries.",
                "query",
                lambda query: self._search(query, primary),
            ),
            Tool("read", "Read one note by its id.", "id", self._read),
            Tool("dated", _DATED, "period", self._dated),
            *([Tool("more", self._describe_more(), "page", self._more)] if self.omitted else ()),
            *(self._for_code() if self.code.paths else ()),
        ]

    def _describe_more(self) -> str:
        number = count(len(self.omitted), "note")
        return f"Read the {number} in scope that you were not given, newest first. Start at page 1."

    def _more(self, number: str) -> object:
        self._spend()
        if not number.strip().isdecimal() or int(number) < 1:
            raise ToolRefused("A page is a number from 1.")
        found = pages.page(self._view, self._request, self.omitted, int(number))
        if not found:
            raise ToolRefused("There are no more pages.")
        is_last = not pages.page(self._view, self._request, self.omitted, int(number) + 1)
        return {"notes": self.show(found), "next_page": None if is_last else int(number) + 1}

    def _dated(self, period: str) -> object:
        self._spend()
        first, to, last = (part.strip() for part in period.partition(".."))
        try:
            start, end = day_range(first or None, (last if to else first) or None) or ("", "")
        except InputError as error:
            raise ToolRefused(str(error)) from None
        notes = [n for n in pages.omitted(self._view, self._request, ()) if start <= n.date <= end]
        return self.show(pages.page(self._view, self._request, notes, 1))

    def _for_code(self) -> list[Tool]:
        def spending(look_up: Callable[[str], list[Source]]) -> Callable[[str], object]:
            def call(argument: str) -> object:
                self._spend()
                return list(map(describe, look_up(argument)))

            return call

        reading = "Read a source file, given as PATH, PATH:LINE or PATH::SYMBOL."
        return [
            Tool("search_code", "Search the source files.", "query", spending(self.code.search)),
            Tool("read_code", reading, "path", spending(self.code.read)),
        ]

    def _spend(self) -> None:
        self._calls += 1
        if self._calls > _TOOL_CALLS:
            raise ToolRefused(
                f"All {_TOOL_CALLS} look-ups are spent. Answer now from what you have."
            )

    def _models(self, query: str) -> object:
        self._spend()
        question, request = Question.parse(query), self._request
        return self.show(matching_models(self._view, question, request, request.generated_tokens))

    def _search(self, query: str, types: Sequence[str]) -> object:
        self._spend()
        request = self._request
        ranker = Ranker(
            self._view,
            self._view.question(query),
            [kind for kind in types if kind in request.types],
        )
        budget = request.generated_tokens if OBSERVATION in types else request.recall_tokens
        wanted = [(match.note, match.position) for match in ranker.by_words()[:_PASSAGES]]
        return self.show(within(self._view, wanted, budget, chunks=request.chunks))

    def _read(self, name: str) -> object:
        self._spend()
        note, request = self._view.find(name), self._request
        if note is None or not request.may_cite(note):
            raise ToolRefused("There is no note with that id.")
        best = Ranker(self._view, self._view.question(request.question), request.types).within(note)
        wanted = [*((note, match.position) for match in best), *all_of(self._view, note)]
        return self.show(within(self._view, wanted, request.recall_tokens, chunks=request.chunks))
