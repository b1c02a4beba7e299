"""`install` and `uninstall` for a coding agent: its row in `clients.py`, or else AGENTS.md."""

import re
import shutil
from contextlib import suppress
from importlib.util import find_spec

from pensieve.bank import templates, user_folders
from pensieve.bank.folder import Bank
from pensieve.errors import InputError, PensieveError, one_of
from pensieve.install import claude_memory, clients, engine
from pensieve.install.clients import CLIENTS, Client
from pensieve.install.plan import Plan
from pensieve.install.settings import SettingsFile, set_toml_server

_SKILL = ("SKILL.md", "learn.md")  # In `templates/claude/`, which is also the plugin.
_RUNS_PENSIEVE = r'"pensieve(?:"| hook)'
_LOCAL_CLAUDE = clients.claude(settings="settings.local.json")
_MARKERS = ("<!-- pensieve:agents:start -->", "<!-- pensieve:agents:end -->")
# The block in AGENTS.md as it is written now, and as releases wrote it. Any other is a person's.
_WORDINGS = ("agents.md", "agents.0.2.0.md", "agents.format-1.md")


def install(bank: Bank, name: str, *, user: bool = False, local: bool = False) -> Plan:
    """Plan to set an agent up. `user` and `local` name Claude Code's other places."""
    name = one_of(name, tuple(CLIENTS), "The agent")
    client, plan = _client(name, user, local), Plan(bank.project)
    if not (user or bank.root.is_dir()):
        raise InputError(f"No memory bank in {bank.project}. Run `pensieve init` first.")
    for path, template in _whole_files(client):
        plan.own_file(plan.project / path, templates.render(template))
    _set_settings(plan, client, is_wanted=True)
    if name == "claude" and bank.root.is_dir():
        claude_memory.set_guidance(plan, is_wanted=True)
    if shutil.which("pensieve") is None:
        plan.notices.append("`pensieve` is not on PATH. Nothing here works until it is.")
    if (client.servers or client.toml_config) and find_spec("mcp") is None:
        plan.notices.append(
            "The MCP server needs the extra `mcp`. In a clone: pip install '.[mcp]'"
        )
    plan.notices.append(client.advice)
    if name == "claude" and (advice := engine.offer(bank)):
        plan.notices.append(advice)
    plan.notices.append(
        f'To fill a new bank, tell {client.title}: "Use Pensieve to learn this project."'
    )
    return plan


def uninstall(bank: Bank, name: str, *, user: bool = False, local: bool = False) -> Plan:
    """Plan to undo `install`. The files that another installation shares stay."""
    name = one_of(name, tuple(CLIENTS), "The agent")
    client, plan = _client(name, user, local), Plan(bank.project)
    _set_settings(plan, client, is_wanted=False)
    sharing = [
        other
        for other in (*CLIENTS.values(), _LOCAL_CLAUDE)
        if other != client and other.skills == client.skills and _is_set_up(plan, other)
    ]
    kept = {file for other in sharing for file in _whole_files(other)}
    for path, template in _whole_files(client):
        if (path, template) not in kept:
            plan.own_file(plan.project / path, None)
    if sharing:
        users = " and ".join(_name(other, beside=client) for other in sharing)
        plan.notices.append(f"Kept the skill in {client.skills.split('/')[0]}/ for {users}.")
    elif name == "claude":
        claude_memory.set_guidance(plan, is_wanted=False)
    return plan


def agents_md(bank: Bank, *, is_wanted: bool = True) -> Plan:
    """Plan to add Pensieve's block to AGENTS.md, or to remove it."""
    plan = Plan(bank.project)
    wordings = [templates.render(f"integrations/{name}") for name in _WORDINGS]
    plan.own_block(
        bank.project / "AGENTS.md", _MARKERS, wordings[0] if is_wanted else None, wordings
    )
    return plan


def _client(name: str, user: bool, local: bool) -> Client:
    if user and local:
        raise InputError("--user and --local name two different places. Give one.")
    if user:
        return clients.claude(str(user_folders.claude()))
    return _LOCAL_CLAUDE if local else CLIENTS[name]


def _name(client: Client, beside: Client) -> str:
    return f"the hooks in {client.files[0]}" if client.title == beside.title else client.title


def _whole_files(client: Client) -> list[tuple[str, str]]:
    """Return the path and the template of each file that is wholly Pensieve's."""
    skill = [(f"{client.skills}/pensieve/{name}", f"claude/{name}") for name in _SKILL]
    return [*skill, *client.own_files]


def _set_settings(plan: Plan, client: Client, *, is_wanted: bool) -> None:
    """Plan to add the hooks and the MCP server to a client's settings files, or to remove them."""
    for name in client.files:
        path = plan.project / name
        if name == client.toml_config:
            set_toml_server(plan, path, is_wanted=is_wanted)
            continue
        hooks = client.hooks if client.hooks and client.hooks.file == name else None
        has_version = bool(hooks and hooks.has_version)
        settings = SettingsFile(
            plan, path, has_version=has_version, is_strict=client.has_strict_json
        )
        if hooks and is_wanted:
            settings.add_hooks(hooks.events)
        elif hooks:
            settings.remove_hooks()
        for server in client.servers:
            if server.file == name:
                change = settings.add_server if is_wanted else settings.remove_server
                change(server.key, dict(server.entry))
        settings.save()


def _is_set_up(plan: Plan, client: Client) -> bool:
    """Whether any of a client's files runs Pensieve. A file that cannot be read does not."""
    for name in client.files:
        with suppress(PensieveError):
            if re.search(_RUNS_PENSIEVE, plan.text(plan.project / name)):
                return True
    return False
