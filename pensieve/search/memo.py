"""A cache in `.state/` for results that depend on the notes. It expires when a note changes."""

import json
from collections.abc import Callable
from contextlib import suppress

from pensieve.bank import files
from pensieve.errors import WorkError
from pensieve.search.view import View

FILE = "memo.json"


def remembered(view: View, key: str, work_out: Callable[[], list[str]]) -> list[str]:
    """Return the cached result of `work_out`. `key` must cover all its inputs except the notes."""
    generation = view.generation()
    results: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        results = dict(json.loads(view.bank.state(FILE).read_bytes())[generation])
    if key not in results:
        results[key] = work_out()
        with suppress(OSError, WorkError):
            stored = json.dumps({generation: results}).encode()
            files.write(view.bank.state(FILE), stored, durable=False)
    return results[key]
