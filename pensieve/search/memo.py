"""A cache in `.state/` for results that depend on the notes. It expires when a note changes."""

import json
from collections.abc import Callable
from contextlib import suppress

from pensieve.search.view import View

FILE = "memo.json"


def remembered(view: View, key: str, work_out: Callable[[], list[str]]) -> list[str]:
    """Return the cached result of `work_out`. `key` must cover all its inputs except the notes."""
    if key not in results(view):
        add(view, {key: work_out()})
    return results(view)[key]


def results(view: View) -> dict[str, list[str]]:
    """Return all that is cached for the notes as they are."""

    def read() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        generation = view.generation()
        with suppress(OSError):
            for line in view.bank.state(FILE).read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):
                    found.update(json.loads(line)[generation])
        return found

    return view.moment.once("memo", read)


def add(view: View, new: dict[str, list[str]]) -> None:
    """Append results to the cache, as one line. The first for new notes clears the older ones."""
    with suppress(OSError), view.bank.state(FILE).open("a" if results(view) else "w") as stream:
        stream.write("\n" + json.dumps({view.generation(): new}))
    results(view).update(new)
