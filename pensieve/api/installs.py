"""Setting up: the bank itself, downloads, and plans for installing into other tools."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pensieve.api.context import Context
from pensieve.bank.config import Config
from pensieve.bank.folder import Bank, Listener
from pensieve.engines import tokens
from pensieve.errors import InputError
from pensieve.install import agents, engine, git_hooks, workflow
from pensieve.install.plan import Plan
from pensieve.search import embedder
from pensieve.upkeep import setup

# Any other name is a coding agent's.
_INSTALLERS: dict[str, Callable[..., Plan]] = {
    "git": git_hooks.install,
    "ci": workflow.install,
    "agents-md": agents.agents_md,
    "engine": engine.install,
}
_UNINSTALLERS: dict[str, Callable[[Bank], Plan]] = {
    "git": git_hooks.uninstall,
    "ci": workflow.uninstall,
    "agents-md": lambda bank: agents.agents_md(bank, is_wanted=False),
    "engine": lambda _: engine.uninstall(),
}


def init(context: Context, *, include: bool) -> setup.Setup:
    return context.run(lambda bank: setup.init(bank, include=include))


def migrate(context: Context, *, dry_run: bool) -> setup.Setup:
    return context.run(lambda bank: setup.migrate(bank, dry_run=dry_run))


def is_above_working_folder(context: Context) -> bool:
    return context.bank.project in Path.cwd().parents


def install(context: Context, tool: str, **options: Any) -> Plan:
    """Plan to connect the bank to a tool, with that tool's own options."""
    if tool in _INSTALLERS:
        return _INSTALLERS[tool](context.bank, **options)
    return agents.install(context.bank, tool, **options)


def uninstall(context: Context, tool: str, **options: bool) -> Plan:
    """Plan to undo `install`."""
    if tool in _UNINSTALLERS:
        return _UNINSTALLERS[tool](context.bank)
    return agents.uninstall(context.bank, tool, **options)


def engine_advice(context: Context, name: str | None = None) -> str:
    """Return how to have an LLM write, or "" if one is chosen. `name` is a command's `--engine`."""
    return engine.advice(context.bank.reloaded(), name)


def engine_offer(context: Context) -> str:
    """Return how to choose an LLM that is at hand, or "" if there is none or one is chosen."""
    return engine.offer(context.bank.reloaded())


def download_tokenizer() -> Path:
    return tokens.download()


def download_embeddings(path: str | None, listener: Listener) -> tuple[Path, bool]:
    """Download the bank's or default embedding model. Return (its folder, whether enabled)."""
    try:
        bank: Bank | None = Bank.find(path, listener)
    except InputError:
        bank = None
    config, project = (bank.config, bank.project) if bank else (Config(), None)
    folder = embedder.download(config.semantic_model, project, listener.progress)
    return folder, config.semantic_enabled
