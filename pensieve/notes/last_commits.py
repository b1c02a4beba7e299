"""Finding the commit that last changed each note. A move, as by `promote`, is not a change."""

from functools import cached_property

from pensieve.bank import git
from pensieve.bank.folder import Bank
from pensieve.record import Record


class LastCommit(Record):
    commit: str
    path: str  # The note's path in that commit, from the top of the repository.
    is_cut_off: bool  # It is where a shallow clone starts, so the note may be older.


class LastCommits:
    """Finds each note's last commit, reading git's log once on first use. May raise GitError."""

    def __init__(self, bank: Bank) -> None:
        self._bank, self._top = bank, bank.top

    def of(self, note_path: str) -> LastCommit | None:
        """Return the commit that last changed a note, or None if it is not committed here."""
        path = git.prefix_of(self._bank.root, self._top) + note_path
        for commit, has_parents, change in self._log:
            if change[-1] != path:
                continue
            if change[0] == "D":
                return None
            if change[0] != "R100":
                return LastCommit(commit, path, not has_parents and self._is_shallow)
            path = change[1]
        return None

    @cached_property
    def _log(self) -> list[tuple[str, bool, list[str]]]:
        """List changes to the bank, newest first, as (commit, has parents, [status, *paths])."""
        if git.git_root(self._bank.root) != self._top or git.commit(self._top, "HEAD") is None:
            return []
        options = ("--format=%x01%H %P", "--name-status", "--find-renames=100%", "--root")
        folder = git.prefix_of(self._bank.root, self._top) or "."
        fields = iter(git.names(self._top, "log", *options, "--", f":(literal){folder}"))
        log: list[tuple[str, bool, list[str]]] = []
        commit, parents = "", list[str]()
        for field in map(str.strip, fields):
            if field.startswith("\x01"):
                commit, *parents = field[1:].split()
            else:
                paths = [next(fields) for _ in range(2 if field.startswith("R") else 1)]
                log.append((commit, bool(parents), [field, *paths]))
        return log

    @cached_property
    def _is_shallow(self) -> bool:
        return git.line(self._top, "rev-parse", "--is-shallow-repository") == "true"
