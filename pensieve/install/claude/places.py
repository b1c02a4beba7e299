"""The paths of Claude Code's settings, agents and memory files."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from pensieve.bank import files
from pensieve.bank.folder import PLUGIN_MEMORY, WAND_MEMORY
from pensieve.bank.gate import is_inside
from pensieve.bank.git import git_folder, git_root

AGENT = "agents/pensieve-wand.md"
LOCAL_SETTINGS = ".claude/settings.local.json"
SHARED_SETTINGS = ".claude/settings.json"
_LONGEST_KEY = 200


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def wand_memories(project: Path) -> list[Path]:
    """Return a memory folder for each install of the wand agent, even one that a clone brought."""
    found = []
    if _has_agent(project / ".claude") or is_installed_for_user():
        found.append(project / WAND_MEMORY)
    if (project / PLUGIN_MEMORY).is_dir():  # The client makes it when the plugin's wand first runs.
        found.append(project / PLUGIN_MEMORY)
    return found


def is_installed_for_user() -> bool:
    return _has_agent(user_folder())


def _has_agent(folder: Path) -> bool:
    with suppress(files.Unreadable):
        return "pensieve:installed" in files.read(folder / AGENT).raw
    return False


def memory_setting(settings: Path) -> Path | None:
    """Return the auto-memory folder that a settings file names, or None."""
    with suppress(files.Unreadable, ValueError, KeyError, TypeError, RuntimeError):
        return Path(json.loads(files.read(settings).raw)["autoMemoryDirectory"]).expanduser()
    return None


def settings_that_move_memory(project: Path) -> Path | None:
    """Return the project's settings file that names a folder for the auto-memory, or None."""
    candidates = (project / LOCAL_SETTINGS, project / SHARED_SETTINGS)
    return next((settings for settings in candidates if memory_setting(settings)), None)


def auto_memory(project: Path) -> Path | None:
    """Return the MEMORY.md that Claude Code loads into every conversation in this project."""
    settings = settings_that_move_memory(project)
    if settings and (folder := memory_setting(settings)):
        allowed = is_inside(folder, Path.home()) or is_inside(folder, project)
        return folder / "MEMORY.md" if folder.is_absolute() and allowed else None
    if folder := memory_setting(user_folder() / "settings.json"):
        return folder / "MEMORY.md" if folder.is_absolute() else None
    key = _key(_main_checkout(project))
    projects = user_folder() / "projects"
    if len(key) <= _LONGEST_KEY:
        return projects / key / "memory/MEMORY.md"
    # Claude Code cuts a long key short, and appends a hash of its own.
    made = list(projects.glob(f"{key[:_LONGEST_KEY]}*"))
    return made[0] / "memory/MEMORY.md" if len(made) == 1 else None


def _key(folder: Path) -> str:
    """Return Claude Code's folder name for a project. It counts in UTF-16, so an emoji is "--"."""
    return re.sub("[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", str(folder))


def _main_checkout(project: Path) -> Path:
    """Return the project's checkout or, for a worktree, its main repository, which may be bare."""
    top = git_root(project) or project
    with suppress(OSError, ValueError):
        own = git_folder(top)
        common = (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve()
        return common.parent if common.name == ".git" else common
    return top
