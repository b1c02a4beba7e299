"""Converting the source paths that people and agents type to paths from the project's root."""

import os
from pathlib import Path, PurePosixPath

from pensieve.bank.folder import Bank
from pensieve.errors import InputError


def project_path(bank: Bank, path: str) -> str:
    """Convert a path typed from the working folder or the project's root to one from that root."""
    if not path.strip() or not path.isprintable():
        raise InputError("Name a source file, such as src/app.py.")
    full = Path(os.path.realpath(path))
    if full.is_relative_to(bank.project) and (full.exists() or not (bank.project / path).exists()):
        return full.relative_to(bank.project).as_posix()
    if os.path.isabs(path):
        raise InputError(f"{path} is outside the project, {bank.project}.")
    return PurePosixPath(path.replace("\\", "/")).as_posix()
