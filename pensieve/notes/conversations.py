"""Finding a project's transcripts where Claude Code, Codex and Gemini CLI keep them.

No transcript is parsed here. Its first lines are only searched for its working folder and a time.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from pensieve.bank import NAME, git, location, user_folders
from pensieve.bank.folder import Bank
from pensieve.errors import InputError
from pensieve.notes import transcript
from pensieve.record import Record
from pensieve.text.escape import printable

PLACES = "~/.claude/projects/, ~/.codex/sessions/ or ~/.gemini/tmp/"
_TEXT_OF = rb'"%s":\s*("(?:[^"\\]++|\\.)*+")'
_OF_A_SUBAGENT = rb'"source":\s*\{\s*"subagent"'  # As Codex marks one.


class Transcript(Record):
    path: Path
    size: int

    @property
    def name(self) -> str:
        """The conversation's id, which stays when its file is moved or compressed."""
        return printable(self.path.name.removesuffix(transcript.PACKED))

    @classmethod
    def at(cls, path: Path) -> "Transcript":
        with suppress(OSError):  # Whoever reads it reports that.
            return cls(path, path.stat().st_size)
        return cls(path, 0)


class _Head(Record):
    """What is known of a transcript from its place and its first lines."""

    path: Path
    folder: str  # Where the agent was started, if that is known.
    time: str


def of_project(bank: Bank) -> list[Transcript]:
    """Return the conversations that were held in any checkout of the project, oldest first."""
    roots = checkouts(bank)
    is_ours = cache(partial(_is_in, roots))
    heads = (*_of_claude(roots), *_of_codex(), *_of_gemini(roots))
    ours = [head for head in heads if is_ours(head.folder)]
    ours.sort(key=lambda head: (_start(head), head.path))
    return [Transcript.at(head.path) for head in ours]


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


def _of_claude(roots: Sequence[Path]) -> Iterator[_Head]:
    """Yield the transcripts in each folder whose name may stand for a root, or a folder in one.

    `a-b`, `a.b` and `a/b` share a name, so it counts only for a transcript that names no folder.
    """
    keys = {user_folders.claude_key(root): str(root) for root in roots}
    starts = tuple(key[: user_folders.LONGEST_CLAUDE_KEY] for key in keys)
    for folder in user_folders.claude().glob("projects/*"):
        if folder.name.startswith(starts):
            for head in map(_head, folder.glob("*.jsonl")):
                yield head._replace(folder=head.folder or keys.get(folder.name, ""))


def _of_codex() -> Iterator[_Head]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for folder in ("sessions", "archived_sessions"):
        for ending in (".jsonl", f".jsonl{transcript.PACKED}"):
            yield from map(_head, (home / folder).rglob(f"rollout-*{ending}"))


def _of_gemini(roots: Sequence[Path]) -> Iterator[_Head]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    for marker in home.glob(".gemini/tmp/*/.project_root"):
        with suppress(OSError):
            folder = os.fsdecode(marker.read_bytes()).strip()
            if _is_in(roots, folder):
                yield from (_head(path, folder) for path in marker.parent.glob("chats/*.jsonl"))


def _head(path: Path, folder: str = "") -> _Head:
    """Search a transcript until its first time is found, and its `folder` unless that is given."""
    time = ""
    with suppress(InputError):
        for number, line in enumerate(transcript.lines(path)):
            if number == 0 and re.search(_OF_A_SUBAGENT, line):
                break  # With no folder, it is no project's.
            folder, time = folder or _text_of(b"cwd", line), time or _text_of(b"timestamp", line)
            if folder and time:
                break
    return _Head(path, folder, time)


def _text_of(key: bytes, line: bytes) -> str:
    """Return the first string that has this key in a line of JSON, or ""."""
    with suppress(ValueError):
        if found := re.search(_TEXT_OF % key, line):
            return str(json.loads(found[1]))
    return ""


def _start(head: _Head) -> float:
    """Return when a conversation began or, if it does not say, when its file last changed."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(head.time).timestamp()
    with suppress(OSError):
        return head.path.stat().st_mtime
    return 0
