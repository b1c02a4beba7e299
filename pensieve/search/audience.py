"""The one check on text that Pensieve copies into a file that git tracks.

Text never moves to a wider audience than it came from. So a tracked file quotes no note that git
ignores, no included doc that git does not track, no note of a layer, and nothing that looks like a
credential. Such notes still answer questions here.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from pensieve.bank import git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import Note
from pensieve.search.view import View
from pensieve.text.secrets import find_secret


class Audience:
    """Decides what may be quoted in the file at `path` (from the project's root; it may be new).

    Raises GitError if git cannot say what is private.
    """

    def __init__(self, view: View, path: str) -> None:
        self._view = view
        self._private = _private_rows(view.own)
        if self._private and not _is_shared(view.bank, path):
            self._private = frozenset()

    @classmethod
    def of_bank_file(cls, view: View, name: str) -> "Audience":
        return cls(view, view.bank.project_path(name))

    @property
    def view(self) -> View:
        """The view without the notes that may not be quoted."""
        return self._view.own.without(self._private)

    def refusal(self, notes: Iterable[Note] = (), texts: Iterable[str] = ()) -> str | None:
        """Return why `texts`, which come from `notes`, may not be written, or None if they may."""
        for note in notes:
            if layer := self._view.layer_of(note):
                return f"that note is in the bank {layer}"
            if note.row in self._private:
                fault = "does not track" if note.path.startswith(INCLUDED) else "ignores"
                return f"git {fault} {self._view.bank.project_path(note.path)}"
        if any(map(find_secret, texts)):
            return "the text seems to hold a credential"
        return None


def is_wider(bank: Bank, path: str, *, than: str) -> bool:
    """Whether git would commit `path` but not `than`. Both are from the project's root."""
    return not _is_shared(bank, than) and _is_shared(bank, path)


def _is_shared(bank: Bank, path: str) -> bool:
    full = Path(os.path.realpath(bank.project / path))
    top = git.git_root(full.parent)
    return top is not None and not git.ignored(top, [full])


def _private_rows(view: View) -> frozenset[int]:
    """Return the index rows of the notes that a clone would lack. Cached for each snapshot."""
    if view.moment.private_rows is None:
        rows = view.rows_by_path() if git.git_root(view.bank.root) else {}
        docs = [path for path in rows if path.startswith(INCLUDED)]
        own = [path for path in rows if not path.startswith(INCLUDED)]
        private = [*_ignored(view.bank, own), *_untracked(view.bank, docs)]
        view.moment.private_rows = frozenset(rows[path] for path in private)
    return view.moment.private_rows


def _ignored(bank: Bank, paths: list[str]) -> list[str]:
    top = git.git_root(bank.root)
    if not (paths and top):
        return []
    prefix = git.prefix_of(bank.root, top)
    question = ("--others", "--ignored", "--exclude-standard", "--", f":(literal){prefix or '.'}")
    listed = {name.removeprefix(prefix) for name in git.names(top, "ls-files", *question)}
    # A link to a folder, or another repository, is listed in place of the files in it.
    folders = tuple(f"{name.rstrip('/')}/" for name in listed if (bank.root / name).is_dir())
    return [path for path in paths if path in listed or path.startswith(folders)]


def _untracked(bank: Bank, docs: list[str]) -> list[str]:
    top = git.git_root(bank.project)
    if not (docs and top):
        return docs
    tracked = set(git.names(top, "ls-files", "--cached", "--recurse-submodules"))

    def is_tracked(doc: str) -> bool:
        real = os.path.relpath(os.path.realpath(bank.place(doc)), top)
        return real.replace(os.sep, "/") in tracked

    return [doc for doc in docs if not is_tracked(doc)]
