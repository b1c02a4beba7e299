"""Letting a process's threads take turns at the calls that only compute.

Threads share one interpreter, and hand it over at every query, so many at once get less done than
one.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_PATIENCE_SECONDS = 3.0  # The one ahead may be waiting for a lock, or building an index.


@contextmanager
def turn() -> Iterator[None]:
    """Wait for a turn, but only briefly. Nothing but speed depends on having one."""
    lock = _lock_of(os.getpid())
    has_one = lock.acquire(timeout=_PATIENCE_SECONDS)
    try:
        yield
    finally:
        if has_one:
            lock.release()


@cache
def _lock_of(_process: int) -> threading.Lock:
    """Return a process's lock. A forked one lacks the thread that would release its parent's."""
    return threading.Lock()
