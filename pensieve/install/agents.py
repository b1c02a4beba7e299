"""`install` and `uninstall` for an agent by its name: the skill, the MCP server and the hooks."""

import re
import shutil
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from pensieve.bank.folder import Bank
from pensieve.errors import PensieveError, one_of
from pensieve.install import codex_config, skill
from pensieve.install.claude import setup as claude
from pensieve.install.clients import CLIENTS, Client, Hook, Hooks
from pensieve.install.plan import Plan
from pensieve.install.settings import Settings

_SHARED = ".agents"  # Every one of the clients reads skills from this folder.
_RUNS_PENSIEVE = r'"pensieve(?:"| hook)'


def install(bank: Bank, name: str) -> Plan:
    name = one_of(name, ("claude", *CLIENTS), "The agent")
    if name == "claude":
        return claude.install(bank)
    client, plan = CLIENTS[name], Plan(bank.project)
    skill.add(plan, bank.project / _SHARED)
    opened = _json_files(plan, client)
    if hooks := client.hooks:
        for hook in hooks.events:
            opened[hooks.file].add_hook(hook.event, _group(name, hooks, hook))
    for server in client.servers:
        opened[server.file].add_server(server.key, dict(server.entry))
    for settings in opened.values():
        settings.save()
    if client.toml_config:
        codex_config.set_server(plan, bank.project / client.toml_config, is_wanted=True)
    if shutil.which("pensieve") is None:
        plan.notices.append("`pensieve` is not on PATH. Nothing here works until it is.")
    if find_spec("mcp") is None:
        plan.notices.append(
            "The MCP server needs the extra `mcp`. In a clone: pip install '.[mcp]'"
        )
    plan.notices += [client.advice, skill.first_step(client.title)]
    return plan


def uninstall(bank: Bank, name: str) -> Plan:
    name = one_of(name, ("claude", *CLIENTS), "The agent")
    if name == "claude":
        return claude.uninstall(bank)
    client, plan = CLIENTS[name], Plan(bank.project)
    opened = _json_files(plan, client)
    for server in client.servers:
        opened[server.file].remove_server(server.key, dict(server.entry))
    if client.hooks:
        opened[client.hooks.file].remove_hooks()
    for settings in opened.values():
        settings.save()
    if client.toml_config:
        codex_config.set_server(plan, bank.project / client.toml_config, is_wanted=False)
    others = [one.title for one in CLIENTS.values() if one != client and _is_set_up(plan, one)]
    if others:
        plan.notices.append(f"Kept the skill in {_SHARED}/ for {' and '.join(others)}.")
    else:
        skill.remove(plan, bank.project / _SHARED)
    return plan


def _json_files(plan: Plan, client: Client) -> dict[str, Settings]:
    return {
        name: Settings(plan, plan.project / name, allows_comments=True)
        for name in client.files
        if name != client.toml_config
    }


def _group(name: str, hooks: Hooks, hook: Hook) -> dict[str, Any]:
    # This is valid in PowerShell too. Without `exit 0`, Gemini CLI would take a missing `pensieve`
    # for a refusal of the prompt.
    command = f"pensieve hook --agent {name} ; exit 0"
    entries = [{"type": "command", "command": command, "timeout": hooks.timeout}]
    return {"matcher": hook.tools, "hooks": entries} if hook.tools else {"hooks": entries}


def _is_set_up(plan: Plan, client: Client) -> bool:
    """Whether any of a client's files runs Pensieve. A file that cannot be read does not."""
    for name in client.files:
        with suppress(PensieveError):
            if re.search(_RUNS_PENSIEVE, plan.text(plan.project / name)):
                return True
    return False
