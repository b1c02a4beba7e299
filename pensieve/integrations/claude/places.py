"""Where Claude Code keeps things."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from pensieve.bank.folder import git_root, is_inside

AGENT = "agents/pensieve-wand.md"
SKILL = "skills/pensieve/SKILL.md"
_LONGEST_KEY = 200


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def is_installed(project: Path) -> bool:
    for folder in (project / ".claude", user_folder()):
        with suppress(OSError):
            if b"pensieve:installed" in (folder / AGENT).read_bytes():
                return True
    return False


def auto_memory(project: Path) -> Path | None:
    """The MEMORY.md that Claude Code loads into every conversation in this project."""
    for settings in (project / ".claude/settings.local.json", user_folder() / "settings.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            folder = Path(json.loads(settings.read_bytes())["autoMemoryDirectory"]).expanduser()
            # A project's file may have come with a clone, so it cannot send a write just anywhere.
            allowed = (
                settings.parent == user_folder()
                or is_inside(folder, Path.home())
                or is_inside(folder, project)
            )
            return folder / "MEMORY.md" if folder.is_absolute() and allowed else None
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
