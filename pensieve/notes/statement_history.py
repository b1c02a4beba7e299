"""Finding the commit in which a note came to say what it says of some code.

A note is followed through moves and through `migrate`. Any method may raise GitError or Unreadable.
"""

from functools import cached_property

from pensieve.bank import git
from pensieve.bank.location import OLD_STORES
from pensieve.bank.note import Content, id_of, is_note_file, slug_of
from pensieve.code.citing import Citing
from pensieve.code.lookup import Lookup
from pensieve.formats.parse import parse
from pensieve.record import Record


class Origin(Record):
    code: Lookup  # The project as of that commit.
    is_cut_off: bool  # It is where a shallow clone starts, so the statement may be older.


class _CommittedFile(Record):
    """A file as one commit wrote it. Paths are from the top of the repository."""

    commit: str
    has_parents: bool
    path: str
    old_path: str  # It differs from `path` if the commit renamed the file.


class StatementHistory:
    def __init__(self, code: Lookup) -> None:
        self._code = code
        self._bank, self._top = code.tree.bank, code.tree.top
        self._parsed: dict[_CommittedFile, Citing] = {}

    def origin(self, note_path: str, content: Content, citation: str) -> Origin | None:
        """Return the commit since which the sentences with a citation have been as they are.

        Return None if they are not committed here.
        """
        wanted = Citing(content).sentences(citation)
        slugs, reworded = {_slug(note_path)}, set[str]()
        oldest = None
        for version in self._versions:
            if _slug(version.path) not in slugs or version.path in reworded:
                continue
            if self._read(version, note_path).sentences(citation) == wanted:
                oldest = version
                slugs.add(_slug(version.old_path))
            else:
                reworded.add(version.path)
        if oldest is None:
            return None
        is_cut_off = not oldest.has_parents and git.is_shallow(self._top)
        return Origin(self._code.at(oldest.commit), is_cut_off)

    def _read(self, version: _CommittedFile, note_path: str) -> Citing:
        if version not in self._parsed:
            tree = self._code.at(version.commit).tree
            text = tree.text(tree.from_project(version.path))
            self._parsed[version] = Citing(parse(note_path, text).content)
        return self._parsed[version]

    @cached_property
    def _versions(self) -> list[_CommittedFile]:
        """Every committed version of the notes in the bank and in older stores, newest first."""
        if git.git_root(self._bank.root) != self._top or git.commit(self._top, "HEAD") is None:
            return []
        folders = [self._bank.root, *(self._bank.project / store for store in OLD_STORES)]
        paths = (f":(literal){git.prefix_of(folder, self._top) or '.'}" for folder in folders)
        options = ("--format=%x01%H %P", "--name-status", "--find-renames", "--root")
        fields = iter(git.names(self._top, "log", *options, "--", *paths))
        versions = []
        commit, parents = "", list[str]()
        for field in map(str.strip, fields):
            if field.startswith("\x01"):
                commit, *parents = field[1:].split()
                continue
            old_path = next(fields)
            path = next(fields) if field.startswith("R") else old_path
            if field != "D" and is_note_file(path):
                versions.append(_CommittedFile(commit, bool(parents), path, old_path))
        return versions


def _slug(path: str) -> str:
    return slug_of(id_of(path))
