"""Running the user's editor."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pensieve.errors import InputError


def open_note(path: Path) -> None:
    """Let the user edit a note's file, and wait until the editor ends."""
    if not (sys.stdin.isatty() or _chosen_editor()):
        raise InputError(
            "There is no terminal to edit in. Give the text with --body, or set $EDITOR."
        )
    _run_editor(str(path), f"The note is {path}.")


def draft(template: str) -> Path:
    """Let the user fill in a template, and return the temporary file that holds the result."""
    with tempfile.NamedTemporaryFile(
        "w", suffix=".md", prefix="pensieve-", delete=False, encoding="utf-8"
    ) as draft:
        draft.write(template)
    _run_editor(draft.name, f"The draft is {draft.name}.")
    return Path(draft.name)


def _chosen_editor() -> str | None:
    return os.environ.get("VISUAL") or os.environ.get("EDITOR")


def _run_editor(path: str, if_it_fails: str) -> None:
    editor = _chosen_editor() or ("notepad" if os.name == "nt" else "vi")
    try:
        subprocess.run([*_words_of(editor), path], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise InputError(
            f"The editor {editor!r} failed. Set $EDITOR, or use --body. {if_it_fails}"
        ) from None


def _words_of(command: str) -> list[str]:
    """Split a command line, and find its program, which on Windows may be a `.cmd` file."""
    if sys.platform == "win32":  # A backslash there divides a path, and escapes nothing.
        command = command.replace("\\", "/")
    program, *arguments = shlex.split(command)
    return [shutil.which(program) or program, *arguments]
