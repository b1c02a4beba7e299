"""Which engine does the work."""

import os

from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Bank
from pensieve.engines import registry
from pensieve.engines.base import AGENT, EXTRACTIVE, Engine
from pensieve.errors import InputError, one_of
from pensieve.record import Record


class Choice(Record):
    name: str
    explicit: bool  # Someone named it; it is not what `auto` fell back on.

    def may_replace(self, author: object) -> bool:
        """Text that an LLM wrote gives way to extractive text only when that is asked for."""
        return self.explicit or self.name != EXTRACTIVE or author in (None, "", EXTRACTIVE)

    def toward(self, author: object, *, asked: bool) -> "Choice":
        """The choice as it bears on one text. `asked`: it was named for this very refresh.

        A standing choice of the extractive engine says that no LLM is to be called. It does not
        ask for what an agent wrote to be replaced.
        """
        if author == AGENT and self.name == EXTRACTIVE and not asked:
            return self._replace(explicit=False)
        return self

    def make(self, bank: Bank, *, automatic: bool = False) -> Engine:
        return registry.make(self.name, bank, automatic=automatic)


def choose(bank: Bank, name: str | None = None) -> Choice:
    """The engine named by the caller, else by `PENSIEVE_ENGINE`, else by the config."""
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
