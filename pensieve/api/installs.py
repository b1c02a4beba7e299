"""Setting up: the bank itself, downloads, and plans for installing into other tools."""

from pathlib import Path

from pensieve.api.context import Context
from pensieve.bank.config import Config
from pensieve.bank.folder import Bank, Listener
from pensieve.engines import tokens
from pensieve.errors import InputError
from pensieve.install import agents, agents_md, engine, git_hooks, workflow
from pensieve.install.plan import Plan
from pensieve.search import embedder
from pensieve.upkeep import setup


class Installs:
    """Sets up a bank. `install_…` and `uninstall_…` only return a plan, to be applied later."""

    def __init__(self, context: Context) -> None:
        self._context, self._bank = context, context.bank

    @classmethod
    def at(cls, path: str | None, listener: Listener) -> "Installs":
        """Return an instance for the bank at `path`, or for where a new bank would be created."""
        return cls(Context(setup.place(path, listener)))

    @property
    def is_above_working_folder(self) -> bool:
        return self._bank.project in Path.cwd().parents

    def init(self, *, include: bool) -> setup.Setup:
        return self._context.run(lambda bank: setup.init(bank, include=include))

    def migrate(self, *, dry_run: bool) -> setup.Setup:
        return self._context.run(lambda bank: setup.migrate(bank, dry_run=dry_run))

    def install_agent(self, name: str, *, user: bool = False, local: bool = False) -> Plan:
        return agents.install(self._bank, name, user=user, local=local)

    def uninstall_agent(self, name: str, *, user: bool = False, local: bool = False) -> Plan:
        return agents.uninstall(self._bank, name, user=user, local=local)

    def install_git(self, *, strict: bool, sync: bool) -> Plan:
        return git_hooks.install(self._bank, strict=strict, sync=sync)

    def uninstall_git(self) -> Plan:
        return git_hooks.uninstall(self._bank)

    def install_ci(self, source: str | None) -> Plan:
        return workflow.install(self._bank, source)

    def uninstall_ci(self) -> Plan:
        return workflow.uninstall(self._bank)

    def install_agents_md(self) -> Plan:
        return agents_md.install(self._bank)

    def uninstall_agents_md(self) -> Plan:
        return agents_md.uninstall(self._bank)

    def install_engine(self, name: str, *, probe: bool) -> Plan:
        return engine.install(self._bank, name, probe=probe)

    def uninstall_engine(self) -> Plan:
        return engine.uninstall()

    def engine_advice(self, name: str | None = None) -> str:
        """Return how to have an LLM write, or "" unless the engine is extractive by default.

        `name` is the command's `--engine`, if it has one.
        """
        return engine.advice(self._bank.reloaded(), name)


def download_tokenizer() -> Path:
    return tokens.download()


def download_embeddings(path: str | None, listener: Listener) -> tuple[Path, bool]:
    """Download the bank's or default embedding model. Return (its folder, whether enabled)."""
    try:
        bank: Bank | None = Bank.find(path, listener)
    except InputError:
        bank = None
    config, project = (bank.config, bank.project) if bank else (Config(), None)
    return embedder.download(
        config.semantic_model, project, listener.progress
    ), config.semantic_enabled
