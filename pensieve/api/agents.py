"""What a server for agents needs beyond `Pensieve`."""

from pensieve.api.context import Context
from pensieve.bank import templates
from pensieve.bank.folder import Listener


def learning_steps() -> str:
    """Return the steps of "learn this project", which the skill has too."""
    return templates.render("claude/learn.md")


def with_listener(context: Context, listener: Listener) -> Context:
    """Return a copy that reports to `listener`, and repeats the warnings that were given before."""
    return context._replace(bank=context.bank.reporting_to(listener))
