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
        "note": ("Write, correct and retire notes.", "add list show edit promote retire"),
        "review": "review.review",
        "check": "check.check",
    },
    "Look further": {
        "why": "lookup.why",
        "recall": "lookup.recall",
        "reflect": "lookup.reflect",
        "status": "status.status",
        "view": "status.view",
        "graph": "status.graph",
    },
    "Look after the notes": {
        "confirm": "review.confirm",
        "pin": "review.pin",
        "capture": "capture.capture",
        "route": ("Send a question straight to its note.", "add list remove slow wrong"),
        "forget": "facts.forget",
        "doctor": "check.doctor",
    },
    "Dated facts and standing answers": {
        "retain": "facts.retain",
        "facts": "facts.facts",
        "consolidate": "consolidate.consolidate",
        "model": (
            "Keep a written answer to a standing question up to date.",
            "create list show update refresh brief submit history diff rollback delete",
        ),
        "sync": "consolidate.sync",
        "watch": "consolidate.watch",
        "ops": ("Follow the queue of model refreshes.", "list show wait cancel retry"),
        "usage": "status.usage",
    },
    "Set up": {
        "init": "setup.init",
        "install": ("Connect Pensieve to a coding agent, git or CI.", _INSTALLS),
        "uninstall": ("Undo an install.", _INSTALLS),
        "bank": ("Name the banks that you read in every project.", "add list remove"),
        "migrate": "setup.migrate",
        "download": "setup.download",
    },
    "Run by other programs": {
        "mcp": "serve.mcp",
        "hook": "serve.hook",
        "index": "serve.index",
    },
}
HIDDEN: dict[str, str | tuple[str, str]] = {"worker": "serve.worker"}
ALL = {name: entry for section in (*SECTIONS.values(), HIDDEN) for name, entry in section.items()}


def function(name: str, subcommand: str | None = None) -> Callable[..., Any]:
    """Load a command's function. Raises KeyError if there is no such command."""
    entry = ALL[name]
    if isinstance(entry, tuple):
        if subcommand not in entry[1].split():
            raise KeyError(subcommand)
        own_name = "list_" if subcommand == "list" else subcommand  # `list` is Python's.
        entry = f"{name}.{own_name}".replace("-", "_")
    module, _, attribute = entry.partition(".")
    found: Callable[..., Any] = getattr(import_module(f"pensieve.cli.{module}"), attribute)
    return found
