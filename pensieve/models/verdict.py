"""How a mental model's freshness is reported, on every surface alike."""

from collections.abc import Sequence

from pensieve.record import Record

PENDING, FRESH, STALE = "pending", "fresh", "stale"
_REASONS_NAMED = 3


class Reason(Record):
    kind: str  # source_changed, source_removed, new_evidence, definition_changed or upstream_stale
    id: str | None  # None for a note outside the reader's scope.
    message: str


class StaleModel(Record):
    id: str
    state: str
    reasons: list[Reason]


def describe(state: str, reasons: Sequence[Reason]) -> str:
    """One line, such as "Stale: knowledge/deploy changed, which 2 claims cite"."""
    if not reasons:
        return "Pending: not written yet" if state == PENDING else state.capitalize()
    parts = [reason.message for reason in reasons[:_REASONS_NAMED]]
    if more := len(reasons) - len(parts):
        parts.append(f"and {more} more")
    return f"{state.capitalize()}: {'; '.join(parts)}"
