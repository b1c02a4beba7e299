"""The user's own folders, outside any repository: settings, data and caches."""

import os
import re
import sys
from pathlib import Path

LONGEST_CLAUDE_KEY = 200


def config() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def data() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share")


def cache() -> Path:
    if named := _named_by("PENSIEVE_CACHE_DIR"):
        return named
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return (_named_by(variable) or Path.home() / ".cache") / "pensieve"


def claude() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def claude_key(folder: Path) -> str:
    """Return Claude Code's folder name for a project. It counts in UTF-16, so an emoji is "--"."""
    return re.sub("[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", str(folder))


def _folder(variable: str, default: str) -> Path:
    base = _named_by(variable)
    if sys.platform == "win32":
        base, default = base or _named_by("APPDATA"), "AppData/Roaming"
    elif sys.platform == "darwin":
        default = "Library/Application Support"
    return (base or Path.home() / default) / "pensieve"


def _named_by(variable: str) -> Path | None:
    """Return the folder in a variable. A relative path is ignored: it could lead into a clone."""
    folder = os.environ.get(variable, "")
    return Path(folder) if os.path.isabs(folder) else None
