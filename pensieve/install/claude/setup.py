"""`install claude` and `uninstall claude`."""

import json
import shutil
from pathlib import Path
from typing import Any

from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.errors import InputError
from pensieve.install import engine, json_text
from pensieve.install.claude import memory_sync, places
from pensieve.install.plan import Plan
from pensieve.search.view import open_view

_NEW_FILE = "{\n}\n"
_MEND = "Mend it first; nothing was changed."
_EARLIER_MATCHERS = {"SubagentStart": "pensieve-wand"}  # Any other is the user's own choice.
_EARLIER_COMMAND = "pensieve hook 2>/dev/null || true"  # It fails in PowerShell.
_NUDGE_NOTICE = (
    "When a conversation shows a lesson and no note was written, Claude is asked once to record "
    "it. To turn that off, set `nudge = false` under `[capture]` in the bank's config.toml."
)


def install(bank: Bank, *, user: bool, local: bool) -> Plan:
    plan, settings = Plan(bank.project), _settings_file(bank, user, local)
    if not (user or bank.root.is_dir()):
        raise InputError(f"No memory bank in {bank.project}. Run `pensieve init` first.")
    plan.own_file(settings.parent / places.SKILL, templates.render("claude/SKILL.md"))
    plan.own_file(settings.parent / places.AGENT, templates.render("claude/pensieve-wand.md"))
    plan.set(settings, _with_hooks(plan.text(settings), settings))
    if bank.root.is_dir():
        with open_view(bank.reloaded(), bank.default_scope()) as view:
            memory_sync.add_blocks(plan, view)
    if not bank.root.is_dir() or bank.config.capture_nudge:
        plan.notices.append(_NUDGE_NOTICE)
    if shutil.which("pensieve") is None:
        plan.notices.append("`pensieve` is not on PATH. The hooks do nothing until it is.")
    if advice := engine.advice(bank):
        plan.notices.append(advice)
    return plan


def uninstall(bank: Bank, *, user: bool, local: bool) -> Plan:
    plan, settings = Plan(bank.project), _settings_file(bank, user, local)
    old = plan.text(settings)
    if (text := _without_hooks(old, settings)) != old:
        plan.set(settings, None if text == _NEW_FILE else text)
    # The project's two settings files share one skill and one agent.
    sibling = settings.with_name("settings.json" if local else "settings.local.json")
    if user or _without_hooks(plan.text(sibling), sibling) == plan.text(sibling):
        plan.own_file(settings.parent / places.SKILL, None)
        plan.own_file(settings.parent / places.AGENT, None)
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


def _parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}. {_MEND}") from None
    except RecursionError:
        raise InputError(f"{path}: it nests too deep. {_MEND}") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    is_sound = isinstance(hooks, dict) and all(isinstance(one, list) for one in hooks.values())
    if not is_sound:
        raise InputError(f"{path}: `hooks` is not in the form that Claude Code reads. {_MEND}")
    return dict(settings)


def _ours(groups: list[Any]) -> list[tuple[int, int]]:
    """Return the (group, hook) indexes of Pensieve's commands among one event's hooks."""
    return [
        (outer, inner)
        for outer, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for inner, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and str(hook.get("command")).split()[:2] == ["pensieve", "hook"]
    ]


def _with_hooks(text: str, path: Path) -> str:
    """Add the hooks that are missing, and bring those of an earlier version up to date."""
    text = text if text.strip() else _NEW_FILE
    if "hooks" not in _parsed(text, path):
        text = json_text.append(text, [], "hooks", {})
    for event, (group,) in json.loads(templates.render("claude/hooks.json"))["hooks"].items():
        if event not in _parsed(text, path)["hooks"]:
            text = json_text.append(text, ["hooks"], event, [])
        groups = _parsed(text, path)["hooks"][event]
        if not _ours(groups):
            text = json_text.append(text, ["hooks", event], None, group)
        for outer, inner in _ours(groups):
            if groups[outer]["hooks"][inner]["command"] == _EARLIER_COMMAND:
                place: list[str | int] = ["hooks", event, outer, "hooks", inner, "command"]
                text = json_text.replace(text, place, group["hooks"][0]["command"])
            is_earlier = groups[outer].get("matcher", "") == _EARLIER_MATCHERS.get(event)
            if is_earlier and len(groups[outer]["hooks"]) == 1:
                text = json_text.replace(text, ["hooks", event, outer, "matcher"], group["matcher"])
    return text


def _without_hooks(text: str, path: Path) -> str:
    original = text
    for event, groups in _parsed(text, path).get("hooks", {}).items():
        for outer, inner in reversed(_ours(groups)):
            alone = len(groups[outer]["hooks"]) == 1
            text = json_text.remove(
                text, ["hooks", event, outer] if alone else ["hooks", event, outer, "hooks", inner]
            )
        if _ours(groups) and json_text.is_ours_and_empty(text, ["hooks", event]):
            text = json_text.remove(text, ["hooks", event])
    if text != original and json_text.is_ours_and_empty(text, ["hooks"]):
        text = json_text.remove(text, ["hooks"])
    return text
