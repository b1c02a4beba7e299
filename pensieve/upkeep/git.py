"""Asking git."""

import os
from pathlib import Path

from pensieve.errors import WorkError


class GitError(WorkError):
    pass


def run(top: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git at the top of a work tree, which is where the paths in a hook's environment start from."""
    import subprocess  # Most answers need no git, and this is on their path.

    env = os.environ | {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=top, input=stdin, capture_output=True, env=env, check=False
        )
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}.") from None
    if done.returncode:
        raise GitError(
            f"git {arguments[0]} failed: {done.stderr.decode('utf-8', 'replace').strip()}"
        )
    return done.stdout


def line(top: Path, *arguments: str) -> str:
    return os.fsdecode(run(top, *arguments)).rstrip("\r\n")


def names(top: Path, *arguments: str) -> list[str]:
    """The fields of a command that is given `-z`."""
    return [
        os.fsdecode(name)
        for name in run(top, arguments[0], "-z", *arguments[1:]).split(b"\0")
        if name
    ]


def commit(top: Path, revision: str) -> str | None:
    try:
        return line(
            top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )
    except GitError:
        return None
