"""Listing the wand agent's live routes in limited time. Checking a learned one takes a search."""

import time

from pensieve.ask import standing
from pensieve.routes.table import Route
from pensieve.search.view import View

_ALLOWANCE_SECONDS = 0.7  # A hook may spend this twice. Verdicts are kept until a note changes.


def in_a_hurry(view: View) -> tuple[list[Route], bool]:
    """Return the live routes found within the time limit, and whether every route was checked."""
    deadline = time.monotonic() + _ALLOWANCE_SECONDS
    found = []
    for row in standing.listed(view):
        if row.is_live:
            found.append(row.route)
        if time.monotonic() > deadline:
            return found, False
    return found, True
