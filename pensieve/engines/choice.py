"""Choosing the engine, and what it may be sent.

A bank's config comes with a clone. So the user's own choice outranks it, and an LLM that only the
config chose is sent only what the repository's readers have anyway.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Bank
from pensieve.engines import registry, user_choice
from pensieve.engines.base import AGENT, EXTRACTIVE
from pensieve.errors import InputError, one_of
from pensieve.record import Record
from pensieve.search.audience import Audience, is_wider
from pensieve.search.view import View

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm

_CONFIG = "config.toml"


class Choice(Record):
    name: str
    explicit: bool  # False if `auto` picked it, or it is the user's saved `extractive`.
    is_repositorys: bool = False  # It is an LLM that the config chose, and the user did not.

    def readable(self, views: Sequence[View]) -> Sequence[View]:
        """Return the views, the project's first, without what this engine may not be sent."""
        if not self.is_repositorys:
            return views
        project, *others = views
        shared = Audience.of_bank_file(project, _CONFIG).view
        if others or shared.hidden != project.hidden:
            project.bank.warn(self.refusal("your other banks or notes that git does not track"))
        return [shared]

    def require_readable(self, bank: Bank, name: str) -> None:
        """Raise unless this engine may be sent what goes into the bank's file `name`."""
        config, path = bank.project_path(_CONFIG), bank.project_path(name)
        if self.is_repositorys and is_wider(bank, config, than=path):
            raise InputError(self.refusal(f"what git ignores, such as {path}"))

    def refusal(self, what: str) -> str:
        """Return a message on why this engine is not sent something, and how to allow it."""
        return (
            f"Only this bank's config chose the {self.name} engine, so it is not sent {what}. "
            f"To allow that, pass --engine {self.name} or run `pensieve install engine {self.name}`."
        )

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

    def llm(self, bank: Bank, *, automatic: bool = False) -> "Llm | None":
        """Return the chosen LLM, or None for the extractive engine."""
        if self.name == EXTRACTIVE:
            return None
        return registry.make(self.name, bank, automatic=automatic)


def choose(bank: Bank, name: str | None = None) -> Choice:
    """Return the first of: `name`, `PENSIEVE_ENGINE`, the user's choice, the config, `auto`."""
    return _chosen(bank, name) or _automatic()


def is_extractive_by_default(bank: Bank, name: str | None = None) -> bool:
    """Whether nobody chose an engine, and `auto` finds no LLM."""
    return _chosen(bank, name) is None and _automatic().name == EXTRACTIVE


def _chosen(bank: Bank, name: str | None) -> Choice | None:
    """Return the engine that someone chose, or None if it is left to `auto`."""
    if name is not None:
        return _named(name, "The engine")
    if variable := os.environ.get("PENSIEVE_ENGINE"):
        return _named(variable, "PENSIEVE_ENGINE")
    configured = bank.config.engine
    if saved := user_choice.load():
        # It covers every project, so it is no request to replace what a colleague's LLM wrote.
        return Choice(saved.engine, explicit=saved.engine != EXTRACTIVE or configured == EXTRACTIVE)
    if configured == "auto":
        return None
    is_repositorys = configured not in (EXTRACTIVE, _automatic().name)
    return Choice(configured, explicit=True, is_repositorys=is_repositorys)


def _named(name: str, what: str) -> Choice | None:
    if name == AGENT:
        raise InputError(
            "Pensieve cannot call an agent. An agent writes a model with "
            "`pensieve model brief` and `pensieve model submit`."
        )
    name = one_of(name, ENGINES, what)
    return None if name == "auto" else Choice(name, explicit=True)


def _automatic() -> Choice:
    for name, provider in registry.LLMS.items():
        if any(os.environ.get(variable) for variable in provider.auto_when):
            return Choice(name, explicit=False)
    return Choice(EXTRACTIVE, explicit=False)
