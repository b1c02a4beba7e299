"""Banks that are read from another project, and the stand-in for a project that has no bank."""

import os
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import NoReturn
from zlib import crc32

from pensieve.bank import NAME, files, readers, user_folders
from pensieve.bank.config import Config
from pensieve.bank.folder import INCLUDED, Bank, Listener, refuse_linked_bank
from pensieve.bank.git import git_root
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.scope import Scope
from pensieve.errors import InputError


class Layer(Bank):
    """A bank that is only read. `reader` is the project's bank, which reports its warnings."""

    name: str
    is_read_only = True
    has_commits = False  # Its repository's history is of no concern to the reader's project.

    def __init__(self, name: str, root: Path, reader: Bank) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder.")
        if root.name == NAME:
            refuse_linked_bank(root.parent)
        super().__init__(root, reader.listener)
        self.name, self._reader = name, reader
        # The personal bank keeps its one index, so that `forget` clears all of a note's words.
        if name != PERSONAL:
            self.description = f"the Pensieve bank {name}"
            self.state_folder = cache_of(self.root)
        else:
            self.description = "the user's personal Pensieve notes"
            readers.add(self, reader)

    @cached_property
    def config(self) -> Config:
        """Only the settings that say what its notes are. The rest are the reader's to choose."""
        own = super().config
        return self._reader.config._replace(
            include=own.include, exclude=own.exclude, check_ignore=own.check_ignore
        )

    def state(self, name: str = "") -> Path:
        self.state_folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return super().state(name)

    def command(self, *words: str, scope: Scope | None = None) -> str:
        import shlex

        if self.name == PERSONAL and words[:1] == ("consolidate",):
            return self._reader.command(*words, "--personal", scope=scope)
        flags = scope.flags() if scope else []
        return shlex.join(["pensieve", *words, *flags, "--dir", str(self.root)])

    def shown_id(self, note_id: str) -> str:
        return f"{self.name}:{note_id}"

    def given_name(self, name: str) -> str:
        """Return the absolute path, since it lies outside the reader's project."""
        return (self.project / self.project_path(name)).as_posix()

    def qualified(self, heading: str) -> str:
        return f"{heading} of the bank {self.name}"

    def warn(self, message: str) -> None:
        self._reader.warn(f"In the bank {self.name}: {message}")

    def writable(self, name: str) -> Path:
        self._refuse()

    def writing(self) -> AbstractContextManager[None]:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise read_only(self.name, self.root)


class NoProject(Bank):
    """An empty bank in the user's cache, for a folder that has none. The layers still answer."""

    def __init__(self, folder: Path, absence: str, listener: Listener | None) -> None:
        super().__init__(user_folders.cache() / "no-project" / NAME, listener)
        self.project = git_root(folder) or folder
        self.absence = absence

    def reloaded(self) -> Bank:
        return self

    def state(self, name: str = "") -> Path:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return super().state(name)

    def read(self, name: str) -> files.TextFile:
        return super().read(name.removeprefix(INCLUDED))  # The folder's own files are not read.


def cache_of(root: Path) -> Path:
    """Return the folder that stands in for the `.state/` of the layer at `root`."""
    key = f"{crc32(os.fsencode(os.path.realpath(root))):08x}"  # The index checks whose it is.
    return Path(os.path.realpath(user_folders.cache()), "layers", key)


def read_only(name: str, root: Path) -> InputError:
    """Return the error for an attempt to change a layer."""
    return InputError(
        f"The bank {name} is only read from here. To change it, work in its own folder, {root}."
    )
