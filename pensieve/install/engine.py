"""`install engine` and `uninstall engine`, and the advice that leads a user to them."""

import os
import shutil
import tempfile
from pathlib import Path

from pensieve.bank import NAME
from pensieve.bank.folder import Bank
from pensieve.deps import actions
from pensieve.engines import registry, user_choice
from pensieve.engines.choice import is_extractive_by_default
from pensieve.engines.user_choice import UserChoice
from pensieve.errors import InputError, one_of
from pensieve.install.plan import Plan
from pensieve.record import Record

_BASE_URL = "OPENAI_BASE_URL"


class EngineSetup(Record):
    engine: str | None  # The user's choice from now on.
    path: str  # The file that holds it.
    notices: list[str]


def install(bank: Bank, name: str, *, probe: bool = True) -> Plan:
    """Plan to save the user's engine. With `probe`, raise first unless the engine answers."""
    name = one_of(name, user_choice.NAMES, "The engine")
    needs_base_url = name == "openai" and bool(os.environ.get(_BASE_URL, "").strip())
    plan = _plan(UserChoice(name, needs_base_url).as_toml())
    if probe:
        plan.notices.append(_probe(bank, name))
        plan.notices.append("It is now your engine in every project, whatever its config names.")
    else:
        plan.notices.append(f"The {name} engine was not tried.")
    if name == "openai":
        plan.notices.append("Its address, key and model are not saved, so keep them set.")
    if (variable := os.environ.get("PENSIEVE_ENGINE")) and variable != name:
        plan.notices.append(f"PENSIEVE_ENGINE is set to {variable}, and takes precedence.")
    return plan


def uninstall() -> Plan:
    return _plan(None)


def apply(plan: Plan) -> EngineSetup:
    """Apply a plan from `install` or `uninstall`, and return the choice that it leaves."""
    plan.apply()
    saved = user_choice.load()
    return EngineSetup(saved.engine if saved else None, str(user_choice.path()), plan.notices)


def advice(bank: Bank, name: str | None = None) -> str:
    """Return how to have an LLM write, or "" unless the engine is extractive by default.

    `name` is the command's `--engine`. No engine is run or contacted.
    """
    if not _is_unchosen(bank, name):
        return ""
    by_an_agent = (
        f"The calling agent can write them, through `{bank.command(*actions.REVIEW.words)}`."
    )
    return f"No LLM is chosen, so models only quote the notes. {_at_hand() or by_an_agent}"


def offer(bank: Bank) -> str:
    """Return how to choose an LLM that this machine seems to have, or "" if there is no call to."""
    how = _is_unchosen(bank, None) and _at_hand()
    return f"Optional: an LLM can correct notes whose code has changed. {how}" if how else ""


def _is_unchosen(bank: Bank, name: str | None) -> bool:
    try:
        return is_extractive_by_default(bank, name)
    except InputError:  # The commands that use the engine report a bad choice.
        return False


def _at_hand() -> str:
    """Return which LLM engines this machine seems to have and how to choose one, or ""."""
    if not (found := _available()):
        return ""
    listing = " and ".join(f"{engine} ({sign})" for engine, sign in found.items())
    argument = next(iter(found)) if len(found) == 1 else "NAME"
    return f"This machine has {listing}: run `pensieve install engine {argument}`."


def _available() -> dict[str, str]:
    """Return each LLM engine that this machine seems to have, with the sign of it."""
    found = {}
    for name, provider in registry.LLMS.items():
        if provider.program and shutil.which(provider.program):
            found[name] = f"`{provider.program}` is on PATH"
        for variable in (*provider.auto_when, *provider.offered_when):
            if os.environ.get(variable):
                found.setdefault(name, f"{variable} is set")
    return found


def _plan(text: str | None) -> Plan:
    path = user_choice.path()
    plan = Plan(path.parent, private=path.parent)
    plan.set(path, text)
    return plan


def _probe(bank: Bank, name: str) -> str:
    """Try the engine with the bank's settings, or with an empty bank's outside a project."""
    if bank.root.is_dir():
        return registry.probe(name, bank)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, NAME)
        root.mkdir()
        return registry.probe(name, Bank(root, bank.listener))
