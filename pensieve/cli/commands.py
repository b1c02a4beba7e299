"""Every command, in the order of `--help`. A command's module is loaded only when it runs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

_INSTALLS = "claude codex gemini cursor copilot opencode git ci agents-md semantic engine"
# By heading, each command with its `module.function`.
# A command with subcommands has its summary and their names.
SECTIONS: dict[str, dict[str, str | tuple[str, str]]] = {
    "Everyday": {
        "contents": "lookup.contents",
        "read": "lookup.read",
        "ask": "ask.ask",
        "recall": "lookup.recall",
        "note": ("Write and manage entries.", "add list show edit promote retire"),
        "retain": "facts.retain",
        "facts": "facts.facts",
        "reflect": "lookup.reflect",
        "review": "review.review",
        "confirm": "review.confirm",
    },
    "Memory": {
        "model": (
            "Keep standing questions answered.",
            "create list show update refresh brief submit history diff rollback delete",
        ),
        "route": ("Manage the routing table, MEMORY.md.", "add list remove slow wrong"),
        "pin": "review.pin",
        "consolidate": "consolidate.consolidate",
        "capture": "capture.capture",
        "forget": "facts.forget",
        "watch": "consolidate.watch",
        "sync": "consolidate.sync",
        "ops": ("Follow the queue of model refreshes.", "list show wait cancel retry"),
    },
    "Inspect": {
        "status": "status.status",
        "why": "lookup.why",
        "check": "check.check",
        "doctor": "check.doctor",
        "graph": "status.graph",
        "view": "status.view",
        "usage": "status.usage",
    },
    "Set up": {
        "init": "setup.init",
        "migrate": "setup.migrate",
        "install": ("Connect Pensieve to another tool.", _INSTALLS),
        "uninstall": ("Undo an install.", _INSTALLS),
        "bank": ("Name the banks that you read in every project.", "add list remove"),
        "download": "setup.download",
        "index": "serve.index",
        "mcp": "serve.mcp",
        "hook": "serve.hook",
    },
}
HIDDEN: dict[str, str | tuple[str, str]] = {"worker": "serve.worker"}
ALL = {name: entry for section in (*SECTIONS.values(), HIDDEN) for name, entry in section.items()}


def function(name: str, subcommand: str | None = None) -> Callable[..., Any] | None:
    """Load a command's function. Return None if there is no such command."""
    entry = ALL.get(name)
    if entry is None:
        return None
    if isinstance(entry, tuple):
        if subcommand not in entry[1].split():
            return None
        own_name = "list_" if subcommand == "list" else subcommand  # `list` is Python's.
        entry = f"{name}.{own_name}".replace("-", "_")
    module, _, attribute = entry.partition(".")
    found: Callable[..., Any] = getattr(import_module(f"pensieve.cli.{module}"), attribute)
    return found
