"""`Pensieve.banks`: the user's list of banks that are read in every project. It needs no project."""

from __future__ import annotations

import builtins
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pensieve.bank import NAME, layer_list
from pensieve.bank.folder import Bank, Listener
from pensieve.bank.layer_list import PERSONAL
from pensieve.bank.layers import Layer, NoProject, cache_of
from pensieve.bank.note import EVIDENCE_TYPES
from pensieve.deps import open_view
from pensieve.errors import InputError, PensieveError, WorkError, did_you_mean
from pensieve.record import Record


class BankInfo(Record):
    name: str
    path: str
    notes: int
    problem: str | None  # Why it cannot be read, if it cannot.


class Banks:
    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener

    def add(self, path: str | os.PathLike[str], name: str | None = None) -> BankInfo:
        """Read the bank or folder of docs at `path` in every project. Its ids start `name:`."""
        folder = Path(os.path.abspath(os.path.expanduser(path)))
        if path == "" or not folder.is_dir():
            raise InputError(
                f"{str(path)!r} is not a folder. Give a path on this machine, such as a clone's."
            )
        project = folder.parent if folder.name == NAME else folder
        root = Bank.find(project).root
        if name is None:
            name = project.name.lower()
        if fault := layer_list.fault_of_name(name):
            raise InputError(f"{fault} Name it with --as.")
        _refuse_duplicate(name, root)
        info = self._info(name, root)
        if info.problem:
            raise InputError(f"The bank was not added: {info.problem}")
        with _changing_the_list() as banks:
            _refuse_duplicate(name, root)
            banks[name] = root
        return info

    def list(self) -> builtins.list[BankInfo]:
        """Return the personal bank if it exists, then those added. Each one's index is updated."""
        layer_list.added()  # Here a damaged list is an error, and not only a warning.
        return [self._info(*one) for one in layer_list.roots(lambda _: None).items()]

    def remove(self, name: str) -> BankInfo:
        """Stop reading a bank, and delete its index from the user's cache. Its files stay."""
        if name == PERSONAL:
            raise InputError(
                "The personal bank is not on the list. To be rid of it and all its notes, "
                f"delete {layer_list.personal_root().parent}."
            )
        with _changing_the_list() as banks:
            if name not in banks:
                hint = did_you_mean(name, banks) or " `pensieve bank list` shows the names."
                raise InputError(f"No bank is named {name!r}.{hint}")
            root = banks.pop(name)
        shutil.rmtree(cache_of(root), ignore_errors=True)
        return BankInfo(name, str(root), 0, None)

    def _info(self, name: str, root: Path) -> BankInfo:
        try:
            layer = Layer(name, root, NoProject(root, "", self._listener))
            with open_view(layer) as view:
                size = view.size(EVIDENCE_TYPES)
        except (PensieveError, OSError, sqlite3.Error) as error:
            return BankInfo(name, str(root), 0, str(error))
        return BankInfo(name, str(root), size.notes, None)


def _refuse_duplicate(name: str, root: Path) -> None:
    """Raise if the name or the folder is taken. The same pair again is no error."""
    for other, place in {PERSONAL: layer_list.personal_root(), **layer_list.added()}.items():
        is_same_place = Path(os.path.realpath(place)) == root
        if is_same_place and other != name:
            raise InputError(f"{root} is already read, as {other}.")
        if other == name and not is_same_place:
            raise InputError(
                f"The name {name} is taken by {place}. "
                f"Choose another, or first run `pensieve bank remove {name}`."
            )


@contextmanager
def _changing_the_list() -> Iterator[dict[str, Path]]:
    from filelock import FileLock

    try:
        with FileLock(layer_list.path().with_suffix(".lock")):
            banks = layer_list.added()
            yield banks
            layer_list.save(banks)
    except OSError as error:
        raise WorkError(f"Cannot write {layer_list.path()}: {error.strerror}.") from None
