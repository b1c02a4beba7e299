"""The two outcomes of looking for a definition in a file."""

from pensieve.record import Record

MISSING = "missing"
AMBIGUOUS = "ambiguous"
UNPARSABLE = "unparsable"
UNSUPPORTED = "unsupported"


class Definition(Record):
    name: str  # Full and dotted.
    digest: str
    spans: tuple[tuple[int, int], ...]  # First and last lines, counted from 1.

    def overlaps(self, first: int, last: int) -> bool:
        return any(start <= last and first <= end for start, end in self.spans)


class Unresolved(Record):
    reason: str
    candidates: tuple[str, ...] = ()  # The full names that an ambiguous symbol fits.

    def explained(self, file: str) -> str:
        if self.reason == AMBIGUOUS:
            return f"it could be {' or '.join(self.candidates[:5])}"
        return {
            MISSING: f"{file} has no such definition",
            UNPARSABLE: f"{file} does not parse",
            UNSUPPORTED: f"Pensieve has no parser for {file}",
        }[self.reason]
