"""The `pensieve` skill, which every agent is given in the same words."""

from pathlib import Path

from pensieve.bank import templates
from pensieve.install.plan import Plan

_FOLDER = "skills/pensieve"
_FILES = ("SKILL.md", "learn.md")  # In `templates/claude/`, which is also the plugin.


def add(plan: Plan, agent_folder: Path) -> None:
    for name in _FILES:
        plan.own_file(agent_folder / _FOLDER / name, templates.render(f"claude/{name}"))


def remove(plan: Plan, agent_folder: Path) -> None:
    for name in _FILES:
        plan.own_file(agent_folder / _FOLDER / name, None)


def first_step(agent: str) -> str:
    return f'To fill a new bank, tell {agent}: "Use Pensieve to learn this project."'
