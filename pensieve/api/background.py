"""Background work: the file watcher, and the worker that runs queued refreshes."""

from collections.abc import Callable

from pensieve.api.context import Context
from pensieve.engines.choice import choose
from pensieve.models.sync import Sync
from pensieve.models.watcher import Watcher
from pensieve.models.worker import drain


def watch(
    context: Context,
    engine: str | None,
    on_pass: Callable[[Sync], None],
    log: Callable[[str], None],
    *,
    poll: bool,
    debounce: float,
) -> None:
    """Run a sync pass after each change to the bank, until interrupted."""
    choose(context.bank.reloaded(), engine)  # A bad name is refused before the watch begins.
    Watcher(context.bank, engine, poll=poll, debounce=debounce).run(on_pass, log)


def work_through_queue(context: Context) -> None:
    context.run(drain)
