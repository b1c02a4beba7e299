"""A mental model's freshness states and reasons, worded the same in every interface."""

from collections.abc import Sequence

from pensieve.bank.note import CODE
from pensieve.record import Record

PENDING, FRESH, STALE = "pending", "fresh", "stale"
_REASONS_NAMED = 3


class Reason(Record):
    # source_changed, source_removed, code_changed, new_evidence, definition_changed, upstream_stale
    kind: str
    id: str | None  # None for a note outside the reader's scope.
    message: str


class StaleModel(Record):
    id: str
    state: str
    reasons: list[Reason]


def waits_for_notes(reasons: Sequence[Reason]) -> bool:
    """Whether a model is stale only because it cites notes whose code changed.

    A refresh would quote them again, so those notes must be settled first.
    """
    return bool(reasons) and all(
        reason.kind == "code_changed" and not str(reason.id).startswith(CODE) for reason in reasons
    )


def may_still_hold(reasons: Sequence[Reason]) -> bool:
    """Whether a stale model has all its sources, so that a reader could confirm it as it is."""
    kinds = {reason.kind for reason in reasons}
    return bool(kinds) and kinds <= {"new_evidence", "source_changed"}


def describe(state: str, reasons: Sequence[Reason]) -> str:
    """Return a one-line summary, such as "Stale: knowledge/a changed, which 2 claims cite"."""
    if not reasons:
        return "Pending: not written yet" if state == PENDING else state.capitalize()
    parts = [reason.message for reason in reasons[:_REASONS_NAMED]]
    if more := len(reasons) - len(parts):
        parts.append(f"and {more} more")
    return f"{state.capitalize()}: {'; '.join(parts)}"
