"""Where Claude Code keeps things."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from pensieve.bank import files
from pensieve.bank.folder import git_root, is_inside

AGENT = "agents/pensieve-wand.md"
SKILL = "skills/pensieve/SKILL.md"
LOCAL_SETTINGS = ".claude/settings.local.json"
_LONGEST_KEY = 200


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def is_installed(project: Path) -> bool:
    """For the project or for the user. The project's files may have come with a clone."""
    return _has_agent(project / ".claude") or is_installed_for_user()


def is_installed_for_user() -> bool:
    return _has_agent(user_folder())


def _has_agent(folder: Path) -> bool:
    with suppress(files.Unreadable):
        return "pensieve:installed" in files.read(folder / AGENT).raw
    return False


def memory_setting(settings: Path) -> Path | None:
    """The folder to which a settings file moves the auto-memory."""
    with suppress(files.Unreadable, ValueError, KeyError, TypeError, RuntimeError):
        return Path(json.loads(files.read(settings).raw)["autoMemoryDirectory"]).expanduser()
    return None


def auto_memory(project: Path) -> Path | None:
    """The MEMORY.md that Claude Code loads into every conversation in this project."""
    if folder := memory_setting(project / LOCAL_SETTINGS):
        allowed = is_inside(folder, Path.home()) or is_inside(folder, project)
        return folder / "MEMORY.md" if folder.is_absolute() and allowed else None
    if folder := memory_setting(user_folder() / "settings.json"):
        return folder / "MEMORY.md" if folder.is_absolute() else None
    key = re.sub("[^A-Za-z0-9]", "-", str(_main_checkout(project)))
    projects = user_folder() / "projects"
    if len(key) <= _LONGEST_KEY:
        return projects / key / "memory/MEMORY.md"
    made = list(
        projects.glob(f"{key[:_LONGEST_KEY]}*")
    )  # A long key ends in a hash of the client's own.
    return made[0] / "memory/MEMORY.md" if len(made) == 1 else None


def _main_checkout(project: Path) -> Path:
    top = git_root(project) or project
    with suppress(
        OSError, ValueError
    ):  # In a worktree, `.git` is a file that leads to the main repository.
        own = top / (top / ".git").read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        return (own / (own / "commondir").read_text(encoding="utf-8").strip()).resolve().parent
    return top
