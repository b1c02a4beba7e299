"""The engine that `install engine` saved for this user, outside any repository."""

import os
import tomllib
from pathlib import Path

from pensieve.bank import files, user_folders
from pensieve.bank.config import ENGINES
from pensieve.errors import InputError
from pensieve.record import Record

NAMES = tuple(name for name in ENGINES if name != "auto")


class UserChoice(Record):
    engine: str
    needs_base_url: bool = False  # `openai` was chosen for a server named by OPENAI_BASE_URL.

    def as_toml(self) -> str:
        text = f'# Written by `pensieve install engine`.\nengine = "{self.engine}"\n'
        return text + "needs_base_url = true\n" if self.needs_base_url else text


def path() -> Path:
    return user_folders.config() / "engine.toml"


def load() -> UserChoice | None:
    """Return the saved choice, or None. A damaged file is an error, as `auto` may call an LLM."""
    file = path()
    if not os.path.exists(file):
        return None
    try:
        saved = tomllib.loads(files.read(file).text)
    except tomllib.TOMLDecodeError:
        saved = {}
    if saved.get("engine") not in NAMES:
        raise InputError(
            f"{file} does not name an engine. "
            "Run `pensieve install engine NAME` or `pensieve uninstall engine`."
        )
    return UserChoice(saved["engine"], bool(saved.get("needs_base_url")))
