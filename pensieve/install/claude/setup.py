"""`install claude` and `uninstall claude`."""

import json
import shutil
from pathlib import Path

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.errors import InputError
from pensieve.install import engine, skill
from pensieve.install.claude import memory_sync, places
from pensieve.install.plan import Plan
from pensieve.install.settings import Settings
from pensieve.search.view import open_view

_EARLIER_MATCHERS = {"SubagentStart": "pensieve-wand"}  # Any other is the user's own choice.
_EARLIER_COMMAND = "pensieve hook 2>/dev/null || true"  # It fails in PowerShell.
_NUDGE_NOTICE = (
    "When a conversation shows a lesson and no note was written, Claude is asked once to record "
    "it. To turn that off, set `nudge = false` under `[capture]` in the bank's config.toml."
)


def install(bank: Bank, *, user: bool = False, local: bool = False) -> Plan:
    plan, path = Plan(bank.project), _settings_file(bank, user, local)
    if not (user or bank.root.is_dir()):
        raise InputError(f"No memory bank in {bank.project}. Run `pensieve init` first.")
    skill.add(plan, path.parent)
    plan.own_file(path.parent / places.AGENT, templates.render("claude/pensieve-wand.md"))
    settings = Settings(plan, path)
    _add_hooks(settings)
    settings.save()
    if bank.root.is_dir():
        with open_view(bank.reloaded(), bank.default_scope()) as view:
            memory_sync.add_blocks(plan, view)
    if not bank.root.is_dir() or bank.config.capture_nudge:
        plan.notices.append(_NUDGE_NOTICE)
    if shutil.which("pensieve") is None:
        plan.notices.append("`pensieve` is not on PATH. The hooks do nothing until it is.")
    if advice := engine.advice(bank):
        plan.notices.append(advice)
    plan.notices.append(skill.first_step("Claude"))
    return plan


def uninstall(bank: Bank, *, user: bool = False, local: bool = False) -> Plan:
    plan, path = Plan(bank.project), _settings_file(bank, user, local)
    settings = Settings(plan, path)
    settings.remove_hooks()
    settings.save()
    # The project's two settings files share one skill and one agent.
    sibling = path.with_name("settings.json" if local else "settings.local.json")
    if user or not Settings(plan, sibling).has_our_hooks:
        skill.remove(plan, path.parent)
        plan.own_file(path.parent / places.AGENT, None)
        memory_sync.remove_blocks(plan)
    else:
        plan.notices.append(f"Kept the skill and the agent: {sibling} still has the hooks.")
    return plan


def _settings_file(bank: Bank, user: bool, local: bool) -> Path:
    if user and local:
        raise InputError("--user and --local name two different places. Give one.")
    return (places.user_folder() if user else bank.project / ".claude") / (
        "settings.local.json" if local else "settings.json"
    )


def _add_hooks(settings: Settings) -> None:
    """Add the hooks that are missing, and bring those of an earlier version up to date."""
    for event, (group,) in json.loads(templates.render("claude/hooks.json"))["hooks"].items():
        settings.add_hook(event, group)
        for place, found, hook in settings.our_hooks(event):
            if hook["command"] == _EARLIER_COMMAND:
                settings.replace([*place, "command"], group["hooks"][0]["command"])
            is_earlier = found.get("matcher", "") == _EARLIER_MATCHERS.get(event)
            if is_earlier and len(found["hooks"]) == 1:
                settings.replace([*place[:-2], "matcher"], group["matcher"])
