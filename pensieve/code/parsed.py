"""What a parsed source or configuration file offers, and the two outcomes of a look-up in one."""

from typing import Protocol

from pensieve.record import Record

Span = tuple[int, int]  # The first and the last line, counted from 1.
MISSING = "missing"
AMBIGUOUS = "ambiguous"
UNPARSABLE = "unparsable"


class ParseError(Exception):
    """Raised when a file, or the definition asked for, is not valid in its language."""


class Occurrence(Record):
    """One place where a name is defined. `content` is its normalised text, ready to hash."""

    content: str
    spans: tuple[Span, ...]
    is_ordered: bool = False  # It may override another, so its place among them counts.


class ParsedFile(Protocol):
    has_errors: bool  # Part of the file was not understood, so a name may have been missed.

    def names(self) -> list[str]:
        """Return the full dotted names of all definitions, in file order."""

    def spellings(self, symbol: str) -> list[str]:
        """Return the dotted names that a cited symbol may mean, the most literal first."""

    def is_module(self, name: str) -> bool:
        """Whether `name` is this file's module or package, and so may lead a cited name."""

    def occurrences(self, name: str) -> list[Occurrence]:
        """Return every definition with exactly this full name, in order. May raise ParseError."""

    def constants_read(self, name: str) -> list[str]:
        """Return the full names of this file's constants that a definition mentions."""


class Definition(Record):
    name: str  # Full and dotted.
    digest: str
    spans: tuple[Span, ...]
    has_namesake: bool = False  # Another definition's name ends in this one's.

    def overlaps(self, first: int, last: int) -> bool:
        return any(start <= last and first <= end for start, end in self.spans)

    def contains(self, first: int, last: int) -> bool:
        return any(start <= first and last <= end for start, end in self.spans)


class Unresolved(Record):
    reason: str
    candidates: tuple[str, ...] = ()  # The full names that an ambiguous symbol fits.

    def explained(self, file: str) -> str:
        if self.reason == AMBIGUOUS:
            return f"it could be {' or '.join(self.candidates[:5])}"
        return {
            MISSING: f"{file} has no such definition",
            UNPARSABLE: f"{file}, or that part of it, does not parse",
        }[self.reason]
