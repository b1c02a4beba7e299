"""Finding a project's transcripts where Claude Code, Codex and Gemini CLI keep them.

No transcript is parsed here. Each is only searched for its working folder and its first time.
"""

import json
import mmap
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pensieve.bank import NAME, git, location, user_folders
from pensieve.bank.folder import Bank
from pensieve.record import Record

PLACES = "~/.claude/projects/, ~/.codex/sessions/ or ~/.gemini/tmp/"
_TEXT_OF = rb'"%s":\s*("(?:[^"\\]++|\\.)*+")'
_OF_A_SUBAGENT = rb'[^\n]*?"source":\s*\{\s*"subagent"'


class Transcript(Record):
    path: Path
    size: int

    @classmethod
    def at(cls, path: Path) -> "Transcript":
        with suppress(OSError):  # Whoever reads it reports that.
            return cls(path, path.stat().st_size)
        return cls(path, 0)


class _Head(Record):
    folder: str = ""  # Where the agent was started.
    time: str = ""
    is_subagents: bool = False


def of_project(bank: Bank) -> list[Transcript]:
    """Return the conversations that were held in any checkout of the project, oldest first."""
    roots = checkouts(bank)
    dated = []
    for path, presumed_folder in (*_of_claude(roots), *_of_codex(), *_of_gemini(roots)):
        head = _head(path)
        if not head.is_subagents and _is_in(roots, head.folder or presumed_folder):
            dated.append((_start(path, head), path))
    return [Transcript.at(path) for _, path in sorted(dated)]


def checkouts(bank: Bank) -> list[Path]:
    """Return the project's folder in this work tree, and in the repository's other ones."""
    top = git.git_root(bank.project)
    if top is None:
        return [bank.project]
    common = git.common_folder(top)
    tops = [top, common.parent] if common.name == ".git" else [top]
    for link in common.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            tops.append((link.parent / os.fsdecode(link.read_bytes()).strip()).resolve().parent)
    return [one / bank.project.relative_to(top) for one in dict.fromkeys(tops)]


def _is_in(roots: Sequence[Path], folder: str) -> bool:
    """Whether a folder is in a checkout, and not in another project that lies inside that."""
    if not os.path.isabs(folder):
        return False
    with suppress(OSError, ValueError):
        for above in location.searched(Path(os.path.realpath(folder))):
            if above in roots or (above / NAME).is_dir():
                return above in roots
    return False


# Each agent's transcripts, with the working folder to presume for one that names none.


def _of_claude(roots: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """A folder's name only narrows the search, since `a-b`, `a.b` and `a/b` share one."""
    keys = {user_folders.claude_key(root): str(root) for root in roots}
    starts = tuple(key[: user_folders.LONGEST_CLAUDE_KEY] for key in keys)
    for folder in user_folders.claude().glob("projects/*"):
        if folder.name.startswith(starts):
            yield from ((path, keys.get(folder.name, "")) for path in folder.glob("*.jsonl"))


def _of_codex() -> Iterator[tuple[Path, str]]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for folder in ("sessions", "archived_sessions"):
        yield from ((path, "") for path in (home / folder).rglob("rollout-*.jsonl"))


def _of_gemini(roots: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    for marker in home.glob(".gemini/tmp/*/.project_root"):
        with suppress(OSError):
            folder = os.fsdecode(marker.read_bytes()).strip()
            if _is_in(roots, folder):
                yield from ((path, folder) for path in marker.parent.glob("chats/*.jsonl"))


def _head(path: Path) -> _Head:
    """Return what a transcript says of itself, which is nothing if it is empty or unreadable."""
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        folder, time = (re.search(_TEXT_OF % key, data) for key in (b"cwd", b"timestamp"))
        return _Head(
            json.loads(folder[1]) if folder else "",
            json.loads(time[1]) if time else "",
            re.match(_OF_A_SUBAGENT, data) is not None,
        )
    return _Head()


def _start(path: Path, head: _Head) -> float:
    """Return when a conversation began or, if it does not say, when its file last changed."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(head.time).timestamp()
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
