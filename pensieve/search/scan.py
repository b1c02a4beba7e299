"""Listing the bank's notes and the docs that it includes: all of them, or only what has changed."""

import os
import posixpath
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pensieve.bank import git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.gate import IGNORED, is_inside
from pensieve.bank.note import Problem, is_note_file, is_rule_file
from pensieve.search.manifest import UNSETTLED, Manifest, is_recent, version_of
from pensieve.text.escape import encodable

if TYPE_CHECKING:
    from pensieve.search.globs import PathFilter

_NOT_NOTES = ("memory.md", "state.md")
_NOT_SEARCHED = ("node_modules", "__pycache__")
_INSTALLED = ("site-packages", "bower_components")  # Also skipped among the project's files.
_GITIGNORE = ".gitignore"
_ROOT = "./"
_DEEPEST = 100
_FEW_CHANGES = 10


class _Refused(Exception):
    """Raised for a link that may not be followed. The reason holds until its target changes."""


class Scan:
    """A listing of notes and docs, by path. A folder's name ends in "/", except "" and `repo:`."""

    def __init__(self, bank: Bank, selection: "PathFilter | None" = None) -> None:
        # Each file's version stamp, by name. An empty stamp means that it must be read again.
        self.stamps: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self.problems: list[Problem] = []
        # The names that an incremental scan checked again. None for a full scan.
        self.revisited: set[str] | None = None
        self._bank = bank
        self._given_selection = selection
        self._to_project = Path(os.path.relpath(bank.project, bank.root)).as_posix() + "/"
        self._started = time.time_ns()
        self._marks: dict[str, int] = {}
        self._untouched = Manifest.of({}, is_plain=True)  # What is not worth putting in `_marks`.
        self._listed: set[str] = set()
        self._is_plain = True
        self._must_repeat = False
        self._entered = [bank.root]
        self._links: set[str] = set()  # The links that were followed.

    @classmethod
    def whole(cls, bank: Bank) -> "Scan":
        """Scan the bank and the docs that it includes."""
        scan = cls(bank)
        scan._walk([""])
        if bank.config.include:
            scan._walk_docs()
        scan._screen_links()
        return scan

    @classmethod
    def of_docs(cls, bank: Bank, selection: "PathFilter | None" = None) -> "Scan":
        """Scan only the project's docs: those that `selection`, or else the config, includes."""
        scan = cls(bank, selection)
        scan._mark(_ROOT, bank.root.stat())
        scan._walk_docs()
        scan._screen_links()
        return scan

    @classmethod
    def since(cls, bank: Bank, manifest: Manifest, changes: Sequence[str]) -> "Scan":
        """Rescan only the paths in `changes`, or everything if that would not be safe."""
        if manifest.is_plain:
            scan = cls(bank)
            if len(changes) <= _FEW_CHANGES and all(map(_is_a_banks_note, changes)):
                scan._untouched = manifest.without(changes)
            else:
                scan._marks = manifest.as_dict()
            scan._revisit(changes)
            if scan._is_plain:
                return scan
        return cls.whole(bank)

    @property
    def manifest(self) -> Manifest:
        marks = self._marks | {_ROOT: UNSETTLED} if self._must_repeat else self._marks
        return self._untouched.joined(Manifest.of(marks, is_plain=self._is_plain))

    @property
    def doc_folders(self) -> list[str]:
        """The project's folders that were listed, from its root. The root itself is ""."""
        names = (self._name(near) for near in self._marks if near.endswith("/"))
        paths = [name.removeprefix(INCLUDED) for name in names if name.startswith(INCLUDED)]
        return [path.rstrip("/") for path in paths if not path.startswith(("../", "./", ".git/"))]

    @cached_property
    def selection(self) -> "PathFilter":
        from pensieve.search.globs import PathFilter

        config = self._bank.config
        return self._given_selection or PathFilter(config.include, config.exclude)

    # Incremental scans

    def _revisit(self, changes: Sequence[str]) -> None:
        """Update the listing for these changed paths of the manifest."""
        self.revisited = set()
        if any(map(self._changes_ignore_rules, changes)):
            self._forget_below(self._to_project)
            self._walk_docs()
            changes = [near for near in changes if not near.startswith(self._to_project)]
        names = {self._name(near) for near in changes}
        # Parents come first, and a parent's listing says whether a name is still spelt so.
        for name in sorted(names, key=len):
            is_folder = _is_folder(name)
            parent = _parent(name)
            if parent is not None and parent in names and name not in self._listed:
                if is_folder:
                    self._forget_below(self._near(name))
                self._forget(self._near(name))
            elif is_folder:
                self._walk([name])
            else:
                self._stamp_again(name)

    def _changes_ignore_rules(self, near: str) -> bool:
        if not near.startswith("../"):
            return False
        if near.endswith("/"):
            rules = near + _GITIGNORE
            return rules not in self._marks and os.path.lexists(self._bank.root / rules)
        return not is_note_file(near)

    def _stamp_again(self, name: str) -> None:
        self._forget(self._near(name))
        try:
            status = os.lstat(self._bank.place(name))
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            self._is_plain = False  # Fall back on a full scan, which reports the error.
            return
        self._is_plain &= stat.S_ISREG(status.st_mode)
        self._take(name, status)

    def _forget(self, near: str) -> None:
        self._marks.pop(near, None)
        if self.revisited is not None and is_note_file(near):
            self.revisited.add(self._name(near))

    def _forget_below(self, folder: str) -> None:
        for near in [near for near in self._marks if near.startswith(folder)]:
            self._forget(near)

    # Walking

    def _walk_docs(self) -> None:
        if self._bank.project != self._bank.root:
            self._mark_rules(_ignore_files(self._bank))
            self._walk([INCLUDED])

    def _walk(self, folders: Sequence[str]) -> None:
        """Scan breadth first, so git is asked once per level and ignored folders are skipped."""
        for _ in range(_DEEPEST):
            found = {name: entry for folder in folders for name, entry in self._list(folder)}
            for name in self._ignored_by_git(found):
                del found[name]
            folders = [name for name in found if _is_folder(name)]
            for name, entry in found.items():
                try:
                    if not _is_folder(name):
                        # Not `entry.stat()`, which on Windows has no inode, unlike a later check.
                        self._take(name, os.stat(entry.path))
                except OSError as error:
                    self._fail(name, f"is not read: {error.strerror}.")
            if not folders:
                break

    def _list(self, folder: str) -> Iterable[tuple[str, os.DirEntry[str]]]:
        """Yield the wanted notes and folders in a folder, except those that are known already."""
        place = self._bank.place(folder)
        try:
            self._mark(self._near(folder), os.stat(place))
            entries = sorted(os.scandir(place), key=lambda entry: entry.name)
        except OSError as error:
            self._fail(folder, f"cannot be listed: {error.strerror}.")
            return
        for entry in entries:
            name = folder + entry.name
            if self.revisited is not None and name in self._marks and entry.is_file():
                self._listed.add(name)  # A note of the bank. If it has changed, so has its mark.
                continue
            if entry.name == _GITIGNORE and name.startswith(INCLUDED):
                self._mark_rules([Path(entry.path)])
            try:
                if wanted := self._wanted(name, entry):
                    self._listed.add(wanted)
                    if self.revisited is None or self._near(wanted) not in self._marks:
                        yield wanted, entry
            except _Refused as refusal:
                # Do not report the project's own folder links as problems of the bank.
                is_doc = name.startswith(INCLUDED)
                if not is_doc or is_note_file(name) or self._is_named(name):
                    self._refuse(name, f"is not read: it {refusal}.")
            except OSError as error:
                self._fail(name, f"is not read: {error.strerror}.")

    def _wanted(self, name: str, entry: os.DirEntry[str]) -> str | None:
        """Return the entry's name, ending in "/" for a folder, or None if it is to be skipped."""
        is_doc = name.startswith(INCLUDED)
        is_link = entry.is_symlink()
        is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
        if entry.name[0] == "." or entry.name in _NOT_SEARCHED:
            if not (is_doc and (self._is_named(name) if is_folder else is_rule_file(name))):
                return None
        if is_doc:
            is_wanted = self._selects(name, entry, is_folder=is_folder)
        else:
            is_wanted = is_folder or (is_note_file(name) and name.lower() not in _NOT_NOTES)
        if is_link and (is_wanted or not is_doc):  # In the bank, any link may be meant for notes.
            self._follow(entry, name)
        if not is_wanted:
            return None
        if not (is_folder or name.isprintable()):
            raise OSError(0, "its name is not valid text")
        return f"{name}/" if is_folder else name

    def _selects(self, name: str, entry: os.DirEntry[str], *, is_folder: bool) -> bool:
        """Whether a doc is included, or a folder of the project may hold one."""
        path = name.removeprefix(INCLUDED)
        if not is_folder:
            return is_note_file(path) and self.selection.takes(path)
        if entry.name in _INSTALLED and not self._is_named(name):
            return False
        return self.selection.enters(path) and not is_inside(entry.path, self._bank.root)

    def _is_named(self, name: str) -> bool:
        return self.selection.names(name.removeprefix(INCLUDED))

    # Git

    def _ignored_by_git(self, names: Iterable[str]) -> list[str]:
        """Return the docs that git ignores, as a clone lacks them; none if the bank is ignored."""
        docs = (name for name in names if name.startswith(INCLUDED))
        paths = {Path(self._bank.place(name)): name for name in docs if not self._is_linked(name)}
        if not paths:
            return []
        config = self._bank.root / "config.toml"
        try:
            ignored = self._bank.gate.ignored([config, *paths])
        except git.GitError as error:
            self._bank.warn(f"Included docs are read even if git ignores them. {error}")
            self._unsettle()  # Git may answer next time.
            return []
        return [] if config in ignored else [paths[path] for path in ignored]

    # Links

    def _follow(self, link: os.DirEntry[str], name: str) -> None:
        """Record a link or raise _Refused. No folder is entered twice, so links cannot loop."""
        self._is_plain = False
        target = Path(os.path.realpath(link.path, strict=True))
        self._mark(self._near(name), os.stat(link.path))
        if reason := self._bank.gate.out_of_bounds(Path(link.path), target):
            raise _Refused(reason)
        if link.is_dir() and not (name.startswith(INCLUDED) and self._is_named(name)):
            if any(is_inside(target, other) or is_inside(other, target) for other in self._entered):
                raise _Refused("leads to a folder that is read already")
            self._entered.append(target)
        self._links.add(f"{name}/" if link.is_dir() else name)

    def _is_linked(self, name: str) -> bool:
        return name in self._links or name.startswith(tuple(filter(_is_folder, self._links)))

    def _screen_links(self) -> None:
        """Run the gate on every path that was reached through a link, and drop those it refuses."""
        if not self._links:
            return
        bank = self._bank
        reached = self._links | set(filter(self._is_linked, self.stamps))
        paths = {name: bank.project / bank.project_path(name) for name in sorted(reached)}
        refusals = bank.gate.refusals(paths.values())
        for name, path in paths.items():
            if reason := refusals.get(path):
                self.stamps.pop(name, None)
                if reason != IGNORED:
                    self._unsettle()  # Git may answer next time.
                if name in self._links:
                    self._refuse(name, f"is not read: it {reason}.")
        targets = (Path(os.path.realpath(path)) for path in paths.values())
        self._mark_rules(_ignore_files_above(bank, targets))

    # Recording

    def _take(self, name: str, status: os.stat_result) -> None:
        """Record a note's stamp and size."""
        is_settled = self._mark(self._near(name), status)
        changed, inode = version_of(status)
        stamp = f"{changed}:{status.st_mtime_ns}:{status.st_size}:{inode}"
        self.stamps[name] = stamp if is_settled else ""
        self.sizes[name] = status.st_size
        if self.revisited is not None:
            self.revisited.add(name)

    def _mark(self, near: str, status: os.stat_result) -> bool:
        """Add a path to the manifest, and return whether its next change will be detected."""
        changed, _ = version = version_of(status)
        is_settled = not is_recent(changed, self._started)
        self._marks[near] = hash(version) if is_settled else UNSETTLED
        return is_settled

    def _mark_rules(self, paths: Iterable[Path]) -> None:
        for path in paths:
            with suppress(OSError, ValueError):
                from_project = Path(os.path.relpath(path, self._bank.project)).as_posix()
                self._mark(self._to_project + from_project, path.stat())

    def _unsettle(self) -> None:
        """Make the next command do a full scan."""
        self._is_plain = False
        self._must_repeat = True

    def _fail(self, name: str, message: str) -> None:
        """Report a path that could not be read, and have the next command try again."""
        self._unsettle()  # No change of stamp would show when the error is over.
        if os.path.lexists(self._bank.place(name).rstrip("/")):
            self._refuse(name, message)

    def _refuse(self, name: str, message: str) -> None:
        shown = encodable(name)
        self.problems.append(Problem(shown, "unreadable", 0, message))

    # Converting between note names and manifest paths

    def _near(self, name: str) -> str:
        """Convert a name to its path from the bank's root, as used in the manifest."""
        if name.startswith(INCLUDED):
            return self._to_project + name.removeprefix(INCLUDED)
        return name or _ROOT

    def _name(self, near: str) -> str:
        """Undo `_near`."""
        if near.startswith("../"):
            return INCLUDED + near.removeprefix(self._to_project)
        return near.removeprefix(_ROOT)


def _is_a_banks_note(near: str) -> bool:
    return not (near.startswith("../") or _is_folder(near))


def _is_folder(name: str) -> bool:
    return name.endswith("/") or name in ("", INCLUDED)


def _parent(name: str) -> str | None:
    if name in ("", INCLUDED):
        return None
    if folder := posixpath.dirname(name.rstrip("/")):
        return f"{folder}/"
    return INCLUDED if name.startswith(INCLUDED) else ""


def _ignore_files(bank: Bank) -> Iterator[Path]:
    """Yield the files that decide what git ignores, except those in the project's subfolders.

    Watching them shows a change without asking git. Some may not exist.
    """
    folder = git.git_folder(bank.top)
    index = folder / "index"  # A tracked file is never ignored.
    yield index if index.exists() else folder
    yield bank.root / _GITIGNORE
    yield from _ignore_files_above(bank, [bank.project])


def _ignore_files_above(bank: Bank, paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the ignore files above `paths`. A folder with none is yielded, to detect a new one."""
    top = bank.top
    yield git.git_folder(top) / "info/exclude"
    for folder in sorted({folder for path in paths for folder in path.parents}):
        if folder.is_relative_to(top):
            yield folder / _GITIGNORE if (folder / _GITIGNORE).exists() else folder
