"""The operations that settle doubts, for a front end to print. See `deps/actions.py`."""

from pensieve.deps.actions import CONSOLIDATING, FIX, JUDGING, REVIEW, confirm

__all__ = ["CONSOLIDATING", "FIX", "JUDGING", "REVIEW", "confirm"]
