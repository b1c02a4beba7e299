"""What only the command line does, and so is no method of `Pensieve`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.api.context import Context
from pensieve.search import index

if TYPE_CHECKING:
    from pensieve.models.sync import Sync
    from pensieve.search.graph import Graph


def update_index(context: Context, *, rebuild: bool) -> int:
    """Bring the index up to date, and return the number of notes."""
    if rebuild:
        index.discard(context.bank)
    return context.read(lambda view: len(view.notes()))


def model_advice(context: Context, model_id: str) -> str:
    """Return the command to run for a model that is not fresh."""
    from pensieve.models import staleness

    return context.read(lambda view: staleness.advice(view, model_id))


def is_blocking_a_commit(context: Context) -> bool:
    """Whether this runs in a commit whose hook refuses it if `check` fails."""
    if "GIT_INDEX_FILE" not in os.environ:  # Git sets it for the hooks of a commit.
        return False
    from pensieve.install import git_hooks

    return git_hooks.is_strict(context.bank)


def note_template(type: str) -> str:
    """Return the text that an editor starts a new entry from."""
    from pensieve.notes import entries

    return entries.template(type)


def drawing(found: "Graph", format: str) -> str:
    """Return a graph as `mermaid` or `dot` text."""
    from pensieve.search import graph

    return graph.dot(found) if format == "dot" else graph.mermaid(found)


def write_page(context: Context, output: str | None) -> Path:
    """Write the bank's HTML page to `output`, or else into `.state/`, and return its path."""
    from pensieve.page import document
    from pensieve.search.audience import Audience

    path = document.destination(context.bank, output)
    page = context.with_retired().read(lambda view: document.render(Audience(view, str(path)).view))
    document.write(path, page)
    return path


def watch(
    context: Context,
    engine: str | None,
    on_pass: Callable[["Sync"], None],
    log: Callable[[str], None],
    *,
    poll: bool,
    debounce: float,
) -> None:
    """Run a sync pass after each change to the bank, until interrupted."""
    from pensieve.engines.choice import choose
    from pensieve.models.watcher import Watcher

    choose(context.bank.reloaded(), engine)  # A bad name is refused before the watch begins.
    Watcher(context.bank, engine, poll=poll, debounce=debounce).run(on_pass, log)


def work_through_queue(context: Context) -> None:
    """Carry out the queued refreshes."""
    from pensieve.models.worker import drain

    context.run(drain)
