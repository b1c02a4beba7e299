"""The two outcomes of looking for a definition in a file."""

from pensieve.record import Record

MISSING = "missing"
AMBIGUOUS = "ambiguous"
UNPARSABLE = "unparsable"


class Definition(Record):
    name: str  # Full and dotted.
    digest: str
    spans: tuple[tuple[int, int], ...]  # First and last lines, counted from 1.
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
