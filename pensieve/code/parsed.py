"""What a parsed file offers, whether it is source code or configuration."""

from typing import Protocol

from pensieve.record import Record

Span = tuple[int, int]  # The first and the last line, counted from 1.


class ParseError(Exception):
    """The file, or the definition that was asked for, is not valid in its language."""


class Occurrence(Record):
    """One place where a name is defined. `content` is what counts of it, ready to hash."""

    content: str
    spans: tuple[Span, ...]


class ParsedFile(Protocol):
    has_errors: bool  # Part of the file was not understood, so a name may have been missed.

    def names(self) -> list[str]:
        """The full dotted names of all definitions, in the file's order."""

    def spellings(self, symbol: str) -> list[str]:
        """The dotted names that a cited symbol may stand for, the most literal first."""

    def is_module(self, name: str) -> bool:
        """Whether `name` is this file's module or package, and so may lead a cited name."""

    def occurrences(self, name: str) -> list[Occurrence]:
        """Every definition with exactly this full name. May raise ParseError."""
