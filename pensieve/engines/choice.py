"""Choosing the engine."""

import os

from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Bank
from pensieve.engines import registry
from pensieve.engines.base import AGENT, EXTRACTIVE, Engine
from pensieve.errors import InputError, one_of
from pensieve.record import Record


class Choice(Record):
    name: str
    explicit: bool  # True if someone named it, false if `auto` picked it.

    def may_replace(self, author: object) -> bool:
        """Whether this engine may overwrite text by `author`.

        Extractive text replaces an LLM's only if the extractive engine was chosen explicitly.
        """
        return self.explicit or self.name != EXTRACTIVE or author in (None, "", EXTRACTIVE)

    def toward(self, author: object, *, asked: bool) -> "Choice":
        """Return the choice to use for a text by `author`. `asked`: it was named for this refresh.

        A configured extractive engine only means that no LLM is to be called. Unless `asked`, it
        does not count as an explicit request to replace what an agent wrote.
        """
        if author == AGENT and self.name == EXTRACTIVE and not asked:
            return self._replace(explicit=False)
        return self

    def make(self, bank: Bank, *, automatic: bool = False) -> Engine:
        return registry.make(self.name, bank, automatic=automatic)


def choose(bank: Bank, name: str | None = None) -> Choice:
    """Return the engine named by the caller, else by `PENSIEVE_ENGINE`, else by the config."""
    what = "The engine"
    if name is None:
        what = "PENSIEVE_ENGINE"
        name = os.environ.get("PENSIEVE_ENGINE") or bank.config.engine
    if name == AGENT:
        raise InputError(
            "Pensieve cannot call an agent. An agent writes a model with "
            "`pensieve model brief` and `pensieve model submit`."
        )
    name = one_of(name, ENGINES, what)
    if name != "auto":
        return Choice(name, explicit=True)
    for name, provider in registry.LLMS.items():
        if any(os.environ.get(variable) for variable in provider.auto_when):
            return Choice(name, explicit=False)
    return Choice(EXTRACTIVE, explicit=False)
