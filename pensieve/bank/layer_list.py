"""The user's list of layers: the banks that are read in every project, beside the project's own.

The list is in the user's own folders, so a repository cannot add to it.
"""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from pensieve.bank import NAME, files, user_folders
from pensieve.errors import InputError

PERSONAL = "personal"
_RESERVED = (PERSONAL, "project", "repo", "code")  # The last two begin other ids.


def personal_root() -> Path:
    return user_folders.data() / PERSONAL / NAME


def path() -> Path:
    return user_folders.config() / "banks.json"


def roots(warn: Callable[[str], None]) -> dict[str, Path]:
    """Return each layer's folder by name: the personal bank if it exists, then those added."""
    try:
        personal = personal_root()
    except RuntimeError:  # This user has no home folder.
        return {}
    found = {PERSONAL: personal} if os.path.lexists(personal) else {}
    try:
        return found | added()
    except InputError as error:
        warn(f"The banks that you added are left out. {error}")
        return found


def added() -> dict[str, Path]:
    """Return the folders of the banks that `bank add` named. Raises if the list is damaged."""
    file = path()
    if not os.path.lexists(file):
        return {}
    try:
        stored = json.loads(files.read(file).text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}. Mend it, or delete it.") from None
    if not isinstance(stored, dict):
        raise InputError(f'{file} must have the form {{"NAME": "/path"}}. Mend it, or delete it.')
    for name, folder in stored.items():
        if fault := fault_of_name(name):
            raise InputError(f"{file}: {fault}")
        if not isinstance(folder, str) or not os.path.isabs(folder) or "\0" in folder:
            raise InputError(f"{file}: {name} needs an absolute path; got {folder!r}.")
    return {name: Path(folder) for name, folder in stored.items()}


def save(banks: dict[str, Path]) -> None:
    text = json.dumps({name: str(root) for name, root in banks.items()}, indent=2)
    files.write(path(), f"{text}\n".encode())


def fault_of_name(name: str) -> str | None:
    """Return why a bank cannot have this name, or None. One letter would read as a drive."""
    if name in _RESERVED:
        return f"The name {name!r} is reserved. Choose another."
    if not re.fullmatch(r"[a-z][a-z0-9_-]{1,39}", name):
        return (
            "A bank's name has 2 to 40 lower-case letters, digits, - or _, and starts with a "
            f"letter; got {name[:60]!r}."
        )
    return None
