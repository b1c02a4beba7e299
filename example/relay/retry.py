"""Decide when a failed delivery is tried again."""

import random
from datetime import timedelta


def next_attempt(retries: int) -> timedelta | None:
    """Return how long to wait, or None once the delivery has used up its retries."""
    if retries >= 8:
        return None
    longest = timedelta(minutes=11) * 2**retries
    return longest * random.random()
