"""A mental model's freshness states and reasons, worded the same in every interface."""

from collections.abc import Sequence

from pensieve.record import Record

PENDING, FRESH, STALE = "pending", "fresh", "stale"
_REASONS_NAMED = 3


class Reason(Record):
    """A doubt about a model, as results give it."""

    kind: str  # See bank/meanings.py.
    id: str | None  # None for a note outside the reader's scope.
    message: str


class StaleModel(Record):
    id: str
    state: str
    reasons: list[Reason]


def describe(state: str, reasons: Sequence[Reason]) -> str:
    """Return a one-line summary, such as "Stale: knowledge/a changed, which 2 claims cite"."""
    if not reasons:
        return "Pending: not written yet" if state == PENDING else state.capitalize()
    parts = [reason.message for reason in reasons[:_REASONS_NAMED]]
    if more := len(reasons) - len(parts):
        parts.append(f"and {more} more")
    return f"{state.capitalize()}: {'; '.join(parts)}"
