"""Which engine does the work."""

import os
from typing import NamedTuple

from pensieve.bank.config import ENGINES
from pensieve.bank.folder import Bank
from pensieve.engines.base import EXTRACTIVE, Engine
from pensieve.errors import one_of


class Choice(NamedTuple):
    name: str
    explicit: bool  # Someone named it; it is not what `auto` fell back on.

    def may_replace(self, author: object) -> bool:
        """Text that an LLM wrote gives way to extractive text only when that is asked for."""
        return self.explicit or self.name != EXTRACTIVE or author in (None, "", EXTRACTIVE)

    def make(self, bank: Bank, *, automatic: bool = False) -> Engine:
        if self.name == "anthropic":
            from pensieve.engines.anthropic_api import AnthropicEngine

            return AnthropicEngine(bank, automatic=automatic)
        if self.name == "claude-code":
            from pensieve.engines.claude_code import ClaudeCodeEngine

            return ClaudeCodeEngine(bank, automatic=automatic)
        from pensieve.engines.extractive import ExtractiveEngine

        return ExtractiveEngine()


def choose(bank: Bank, name: str | None = None) -> Choice:
    """The engine named by the caller, else by `PENSIEVE_ENGINE`, else by the config."""
    what = "PENSIEVE_ENGINE" if name is None else "The engine"
    name = one_of(
        (os.environ.get("PENSIEVE_ENGINE") or bank.config.engine) if name is None else name,
        ENGINES,
        what,
    )
    if name != "auto":
        return Choice(name, True)
    has_key = os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")
    return Choice("anthropic" if has_key else EXTRACTIVE, False)
