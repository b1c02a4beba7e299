"""The LLM engines that can be chosen. To add one, write a `Provider`, and list it here and in the config.

A provider's module is imported only when it is used, since an SDK can take seconds to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pensieve.bank.folder import Bank
from pensieve.engines.base import EXTRACTIVE
from pensieve.errors import one_of
from pensieve.record import Record

if TYPE_CHECKING:
    from pensieve.engines.llm import Llm


class EngineEntry(Record):
    module: str
    class_name: str
    auto_when: tuple[str, ...] = ()  # `auto` picks it when one of these variables is set.
    # Signs that this machine has the engine. They lead to a suggestion, and never select it.
    offered_when: tuple[str, ...] = ()
    program: str = ""


LLMS = {
    "anthropic": EngineEntry(
        "anthropic_api", "AnthropicApi", ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    ),
    "claude-code": EngineEntry("claude_code", "ClaudeCode", program="claude"),
    "openai": EngineEntry(
        "chat_completions",
        "ChatCompletions",
        offered_when=("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ),
}
NEEDS_LLM = f"A schema needs an LLM engine. Choose one with --engine: {', '.join(LLMS)}."


def make(name: str, bank: Bank, *, automatic: bool = False) -> "Llm":
    """Return the named LLM engine. The daily cap holds an `automatic` one."""
    from pensieve.engines.llm import Llm

    listing = LLMS[one_of(name, LLMS, "The engine")]
    module = import_module(f"pensieve.engines.{listing.module}")
    return Llm(name, getattr(module, listing.class_name), bank, automatic=automatic)


def probe(name: str, bank: Bank) -> str:
    """Try an engine, and return a status line."""
    return f"The {name} engine is built in." if name == EXTRACTIVE else make(name, bank).probe()
