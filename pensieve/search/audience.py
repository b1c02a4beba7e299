"""The one check on text that leaves: into a file that git tracks, a saved page or a diff.

Text never moves to a wider audience than it came from. So only a file that git ignores may quote
a note that git ignores, or an included doc that git does not track. Such notes still answer
questions here. No saved file holds untracked code, and a likely credential is shown nowhere.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from pensieve.bank import git
from pensieve.bank.folder import INCLUDED, Bank
from pensieve.bank.note import Note
from pensieve.search.view import View
from pensieve.text.secrets import find_secret


class Audience:
    """Decides what may be quoted in the file at `path` (from the project's root; it may be new).

    With no path, the text is only shown to the user. Raises GitError if git cannot say what is private.
    """

    def __init__(self, view: View, path: str | None = None) -> None:
        self._view = view
        self._path = path
        self._private: frozenset[int] = frozenset()  # The rows of the notes that may not be quoted.
        if path and (private := view.moment.once(_private_rows, lambda: _private_rows(view))):
            self._private = frozenset() if _is_ignored(view.bank, path) else private

    @classmethod
    def of_bank_file(cls, view: View, name: str) -> "Audience":
        return cls(view, view.bank.project_path(name))

    @classmethod
    def of_page(cls, view: View) -> "Audience":
        """Return the audience of a page's code. Wherever it is saved, a page is made to be passed on."""
        return cls.of_bank_file(view, ".state/view.html")

    @property
    def view(self) -> View:
        """The view without the notes that may not be quoted."""
        return self._view.without(self._private)

    def refusal(
        self, notes: Iterable[Note] = (), texts: Iterable[str] = (), files: Iterable[str] = ()
    ) -> str | None:
        """Return why `texts`, from `notes` or the project's `files`, may not leave, or None."""
        for note in notes:
            if note.row in self._private:
                fault = "does not track" if note.path.startswith(INCLUDED) else "ignores"
                return f"git {fault} {self._view.bank.project_path(note.path)}"
        for file in files:
            if self._is_private_file(file):
                return f"git does not track {file}"
        if any(map(find_secret, texts)):
            return "the text seems to hold a credential"
        return None

    def _is_private_file(self, file: str) -> bool:
        if self._path is None or self._tracked is None:
            return False
        return not self._tracked.holds(self._view.bank.project / file)

    @cached_property
    def _tracked(self) -> "_Tracked | None":
        top = git.git_root(self._view.bank.project)
        return _Tracked(top) if top else None


class _Tracked:
    """The files that git tracks in one repository and its submodules."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._names = set(git.names(top, "ls-files", "--cached", "--recurse-submodules"))

    def holds(self, path: Path | str) -> bool:
        """Whether the file is tracked. For a link, that is the file that it leads to."""
        real = os.path.relpath(os.path.realpath(path), self._top)
        return real.replace(os.sep, "/") in self._names


def quotable_by(view: View, model: Note) -> View:
    """Return a view of the notes that a model could quote, or of all of them if git fails."""
    try:
        return Audience.of_bank_file(view, model.path).view
    except git.GitError:
        return view


def likely_quotable_by(view: View, model: Note) -> View:
    """Like `quotable_by`, but git is not asked again if all were quotable when a note last changed."""
    key = f"all quotable {model.id} {sorted(view.hidden)}"
    (were_all,) = view.memo.remembered(key, lambda: [quotable_by(view, model) is view])
    return view if were_all else quotable_by(view, model)


def is_wider(bank: Bank, path: str, *, than: str) -> bool:
    """Whether git would commit `path` but not `than`. Both are from the project's root."""
    return not _is_shared(bank, than) and _is_shared(bank, path)


def _is_shared(bank: Bank, path: str) -> bool:
    """Whether git would commit the file at a path from the project's root."""
    full = Path(os.path.realpath(bank.project / path))
    top = git.git_root(full.parent)
    return top is not None and not git.ignored(top, [full])


def _is_ignored(bank: Bank, path: str) -> bool:
    """Whether git ignores the path. One outside every repository is not: it may be passed on."""
    full = Path(os.path.realpath(bank.project / path))
    top = git.git_root(full.parent)
    return top is not None and bool(git.ignored(top, [full]))


def take_as_committed(view: View) -> None:
    """Let every note of a view be quoted, as when its files were all read from git."""
    view.moment.once(_private_rows, frozenset[int])


def _private_rows(view: View) -> frozenset[int]:
    """Return the index rows of the notes that a clone would lack."""
    rows = view.rows_by_path() if git.git_root(view.bank.root) else {}
    docs = [path for path in rows if path.startswith(INCLUDED)]
    own = [path for path in rows if not path.startswith(INCLUDED)]
    private = [*_ignored(view.bank, own), *_untracked(view.bank, docs)]
    return frozenset(rows[path] for path in private)


def _ignored(bank: Bank, paths: list[str]) -> list[str]:
    """Return the bank's own files that git ignores."""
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
    """Return the included docs that git does not track."""
    top = git.git_root(bank.project)
    if not (docs and top):
        return docs
    tracked = _Tracked(top)
    return [doc for doc in docs if not tracked.holds(bank.place(doc))]
