"""Letting a process's threads take turns at the calls that only compute.

Threads share one interpreter, and hand it over at every query, so many at once get less done than
one. With two, one can compute while the other waits for the disk.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_AT_ONCE = 2
_PATIENCE_SECONDS = 1.0  # Those ahead may be waiting for a lock, or building an index.


@contextmanager
def turn() -> Iterator[None]:
    """Wait for a turn, but only briefly. Nothing but speed depends on having one."""
    turns = _turns_of(os.getpid())
    has_one = turns.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_one:
            turns.release()


@cache
def _turns_of(_process: int) -> threading.Semaphore:
    """Return a process's turns. A forked one lacks the threads that would give its parent's back."""
    return threading.Semaphore(_AT_ONCE)
