"""Listing a bank's files, and telling cheaply whether any has changed since."""

import os
import re
import stat
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.gate import IGNORED, is_inside
from pensieve.bank.note import Problem

_NOT_NOTES = ("memory.md", "state.md")
_NOT_SEARCHED = ("node_modules", "__pycache__")
# On POSIX no program can set ctime, so it moves on every write, rename and chmod. Windows has no such time.
_changed_at: Callable[[os.stat_result], int] = attrgetter(
    "st_mtime_ns" if os.name == "nt" else "st_ctime_ns"
)


class Manifest(NamedTuple):
    """Every file and folder that a scan looked at, and when each had last changed. A new file changes its folder."""

    paths: bytes
    times: bytes

    def holds(self, bank: Bank) -> bool:
        """Whether the disk is as it was: one `stat` a path, and nothing else."""
        paths = self.paths.split(b"\0")
        try:
            if os.stat not in os.supports_dir_fd:
                found = (os.stat(os.path.join(os.fsencode(bank.root), path)) for path in paths)
                return array("q", map(_changed_at, found)).tobytes() == self.times
            root, look = os.open(bank.root, os.O_RDONLY), os.stat
            try:
                return (
                    array("q", [_changed_at(look(path, dir_fd=root)) for path in paths]).tobytes()
                    == self.times
                )
            finally:
                os.close(root)
        except OSError:
            return False


class _Refused(Exception):
    """A link is not followed, for a reason that holds until its target changes."""


class Scan:
    """A walk of the bank and of what its config includes."""

    def __init__(self, bank: Bank) -> None:
        # By note path. An empty stamp proves nothing: read the file again.
        self.stamps: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self.problems: list[Problem] = []
        self._bank = bank
        self._started = time.time_ns()
        self._times: dict[str, int] = {}
        self._settled = True
        self._entered = [bank.root]
        self._links: set[str] = set()  # Those that were followed. A folder's name ends in a slash.
        self._walk(str(bank.root), "", "", lambda name: name.lower() not in _NOT_NOTES)
        for pattern in bank.config.include:
            self._include(pattern)
        if self._links:
            self._screen_links()

    @property
    def manifest(self) -> Manifest | None:
        if not self._settled:
            return None
        return Manifest(
            b"\0".join(map(os.fsencode, self._times)), array("q", self._times.values()).tobytes()
        )

    def _include(self, pattern: str) -> None:
        folder, fixed = self._bank.project, ""
        for part in pattern.split("/")[:-1]:
            if re.search(r"[*?]", part):
                break
            if not (folder / part).is_dir():  # It may appear later, which changes its parent.
                self._stamp(os.path.relpath(folder, self._bank.root), folder.stat())
                return
            folder, fixed = folder / part, f"{fixed}{part}/"
        target = Path(os.path.realpath(folder))
        if reason := self._bank.gate.out_of_bounds(folder, target):
            self._settled = False
            self._refuse(INCLUDED + fixed, f"{reason}, so it is not followed.")
        elif not is_inside(folder, self._bank.root):
            if target != folder:
                self._links.add(INCLUDED + fixed)
            matches = glob(pattern).fullmatch
            depth = 99 if "**" in pattern else pattern.count("/") - fixed.count("/")
            near = os.path.relpath(folder, self._bank.root) + "/"
            self._walk(
                str(folder),
                INCLUDED + fixed,
                near,
                lambda n: bool(matches(n[len(INCLUDED) :])),
                depth,
            )

    def _walk(
        self, real: str, prefix: str, near: str, wanted: Callable[[str], bool], depth: int = 99
    ) -> None:
        """List one folder. `prefix` starts its notes' paths, and `near` is the way to it from the bank's root."""
        try:
            self._stamp(near or ".", os.stat(real))
            entries = list(os.scandir(real))
        except OSError as error:
            self._settled = False
            self._refuse(prefix, f"cannot be listed: {error.strerror}.")
            return
        for entry in entries:
            name, target = prefix + entry.name, entry.path
            if entry.name[0] == "." or entry.name in _NOT_SEARCHED:
                continue
            is_note = name.lower().endswith(".md") and wanted(name)
            try:
                if entry.is_symlink():
                    if not (is_note or self._may_hold_notes(entry, name, depth)):
                        continue
                    target = self._follow(entry, name, near + entry.name)
                if entry.is_dir() and depth and target != str(self._bank.root):
                    self._walk(target, f"{name}/", f"{near}{entry.name}/", wanted, depth - 1)
                elif is_note and not name.isprintable():
                    raise OSError(0, "its name is not valid text")
                elif is_note and not stat.S_ISDIR((status := entry.stat()).st_mode):
                    self.stamps[name] = self._stamp(near + entry.name, status)
                    self.sizes[name] = status.st_size
            except _Refused as refusal:
                # A project's own folder links are no fault of its memory.
                if is_note or not name.startswith(INCLUDED):
                    self._refuse(name, f"is not read: it {refusal}.")
            except OSError as error:
                self._settled = False  # Nothing would show when a link's target comes back.
                if os.path.lexists(entry.path) and (is_note or entry.is_symlink()):
                    self._refuse(name, f"is not read: {error.strerror}.")

    def _may_hold_notes(self, link: os.DirEntry[str], name: str, depth: int) -> bool:
        """In the bank any link may be meant to. Among the project's files, one to a folder."""
        return not name.startswith(INCLUDED) or (depth > 0 and os.path.isdir(link.path))

    def _follow(self, link: os.DirEntry[str], name: str, near: str) -> str:
        """A link's target. No folder is entered twice, so links can neither loop nor multiply."""
        target = Path(os.path.realpath(link.path, strict=True))
        self._stamp(near, link.stat())
        if reason := self._bank.gate.out_of_bounds(Path(link.path), target):
            raise _Refused(reason)
        if link.is_dir():
            if any(is_inside(target, other) or is_inside(other, target) for other in self._entered):
                raise _Refused("leads to a folder that is read already")
            self._entered.append(target)
        self._links.add(f"{name}/" if link.is_dir() else name)
        return str(target)

    def _screen_links(self) -> None:
        """Put all that was reached through a link before the gate, and drop what it refuses."""
        bank = self._bank
        folders = tuple(name for name in self._links if name.endswith("/"))
        reached = self._links | {name for name in self.stamps if name.startswith(folders)}
        paths = {name: bank.project / bank.project_path(name) for name in sorted(reached)}
        refusals = bank.gate.refusals(paths.values())
        for name, path in paths.items():
            if reason := refusals.get(path):
                self.stamps.pop(name, None)
                self._settled &= reason == IGNORED  # Git may answer next time.
                if name in self._links:
                    self._refuse(name, f"is not read: it {reason}.")
        self._stamp_ignore_rules({Path(os.path.realpath(path)) for path in paths.values()})

    def _stamp_ignore_rules(self, targets: set[Path]) -> None:
        """So that a change to what git ignores is seen without asking git."""
        top = self._bank.top
        folders = {folder for target in targets for folder in target.parents}
        watched = [top / ".git/info/exclude"]
        for folder in sorted(folders):
            if folder.is_relative_to(top):
                rules = folder / ".gitignore"
                watched.append(rules if rules.exists() else folder)
        for path in watched:
            with suppress(OSError):
                self._stamp(os.path.relpath(path, self._bank.root), path.stat())

    def _stamp(self, near: str, status: os.stat_result) -> str:
        changed = self._times[near] = _changed_at(status)
        # A clock moves in ticks, so a second write within the tick of the first leaves no trace. Some file systems
        # tick every two seconds; they show it by having no fraction.
        tick = 20_000_000 if changed % 1_000_000_000 else 2_100_000_000
        if abs(self._started - changed) < tick or self._started < changed <= time.time_ns():
            self._settled = False
            return ""
        return f"{changed}:{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"

    def _refuse(self, name: str, message: str) -> None:
        self.problems.append(
            Problem(name.encode("utf-8", "replace").decode(), "unreadable", 0, message)
        )


def glob(pattern: str) -> re.Pattern[str]:
    """A path pattern with `*`, `?` and `**`, as a regular expression."""
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/?|[*?])", re.sub(r"(\*\*/)+", "**/", pattern))
    return re.compile(
        "".join(wild.get(piece) or re.escape(piece) for piece in pieces), re.IGNORECASE
    )
