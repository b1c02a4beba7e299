"""Searching and reading the source files in a model's `paths`. They are never indexed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from pensieve.bank.files import Unreadable
from pensieve.bank.note import Passage
from pensieve.code import quotes, source_paths
from pensieve.code.lookup import code_of
from pensieve.code.parsed import Definition
from pensieve.engines import tokens
from pensieve.engines.base import ToolRefused
from pensieve.search.ranking.hit import Hit
from pensieve.search.view import View
from pensieve.sequences import leading
from pensieve.text.question import Question
from pensieve.text.secrets import masked
from pensieve.text.terms import terms

# How the two look-ups are described to an LLM.
SEARCHING = "Search the source files."
READING = "Read a source file, given as PATH, PATH:LINE or PATH::SYMBOL."
_WINDOW_LINES = 20
_LONGEST_LINE = 400
_START = 3  # A stem and its word share at least this many letters.


class CodeFiles:
    def __init__(self, view: View, patterns: Sequence[str], budget: int) -> None:
        self._view, self._patterns, self._budget = view, list(patterns), budget
        self._code = code_of(view)

    @cached_property
    def paths(self) -> set[str]:
        candidates = quotes.quotable(self._view) if self._patterns else ()
        return {path for path in candidates if source_paths.covers(self._patterns, path)}

    def search(self, query: str) -> list[Hit]:
        """Return the line windows that best match the query, as many as fit the token budget."""
        question = Question.parse(query)
        scored = [
            (-question.coverage(set(terms(f"{path} {window.text}"))), path, window.line, window)
            for path in sorted(self.paths)
            for window in self._windows(path)
            if _may_match(question, f"{path} {window.text}")
        ]
        best = sorted((entry for entry in scored if entry[0]), key=lambda entry: entry[:3])
        return self._fitted([(path, window) for _, path, _, window in best])

    def read(self, name: str) -> list[Hit]:
        """Read `PATH`, `PATH:LINE` or `PATH::SYMBOL` from that point, up to the token budget."""
        path, _, place = quotes.path_of(name).partition(":")
        if path not in self.paths:
            raise ToolRefused("That is not one of the files that you may read.")
        first = int(place) if place.isdecimal() else 1
        if place.startswith(":"):
            with suppress(Unreadable):
                found = self._code.find(path, place[1:])
                if not isinstance(found, Definition):
                    raise ToolRefused(f"{found.explained(path)}.")
                first = found.spans[0][0]
        return self._fitted([(path, window) for window in self._windows(path, first)])

    def _windows(self, path: str, first: int = 1) -> Iterator[Passage]:
        with suppress(Unreadable):
            lines = masked(self._code.tree.text(path)).split("\n")
            for start in range(max(first, 1) - 1, len(lines), _WINDOW_LINES):
                text = "\n".join(
                    line[:_LONGEST_LINE] for line in lines[start : start + _WINDOW_LINES]
                )
                yield Passage(text, start + 1, (f"Line {start + 1}",))

    def _fitted(self, windows: Sequence[tuple[str, Passage]]) -> list[Hit]:
        hits = (
            Hit.saying(self._view, quotes.as_note(path), "")._replace(excerpt=window)
            for path, window in windows
        )
        return list(leading(hits, self._budget, lambda hit: tokens.count(hit.text)))


def _may_match(question: Question, text: str) -> bool:
    """Whether the text may contain a query term. This prefilter avoids stemming most code."""
    lowered = text.lower()
    return any(term.stem[:_START] in lowered for term in question.terms)
