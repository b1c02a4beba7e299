"""Code drift: a note cites a file that git once had and that is gone, or a symbol that its file no longer holds.

"The path does not exist" and "the file has changed" are both mostly noise, so neither counts.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from pensieve.bank import files
from pensieve.bank.folder import Bank, git_root, is_inside
from pensieve.bank.note import CodeRef
from pensieve.errors import WorkError
from pensieve.upkeep import git

_CACHE = "removed-files.json"
_REMOVALS = ("--name-status", "--diff-filter=DR", "--find-renames", "--no-ext-diff")
_LARGEST_SOURCE = 8 << 20


class Code:
    """The project's files: in the work tree, or with `staged` as the next commit would have them."""

    def __init__(self, bank: Bank, *, staged: bool = False) -> None:
        self._bank, self._staged = bank, staged
        self._repository = git_root(bank.project)
        self.top = self._repository or bank.project
        self._prefix = "".join(f"{part}/" for part in bank.project.relative_to(self.top).parts)

    def drift(self, ref: CodeRef) -> str | None:
        """What has become of the code that `ref` cites, if it is no longer so."""
        present = self.locate(ref.path)
        if not present:
            return self._fate(ref.path)
        symbol = re.split(r"::|\.", ref.symbol)[-1]
        if symbol and not any(self._holds(path, symbol) for path in present):
            return f"cites {ref.path}::{ref.symbol}, but {present[0]} no longer holds {symbol}"
        return None

    def locate(self, cited: str) -> list[str]:
        """The files that a citation may mean. Notes often cite from a sub-package, or by bare name."""
        exact = self._prefix + cited
        if self._exists(exact):
            return [exact]
        elsewhere = [
            path
            for path in _ending(self._by_name.get(cited.rpartition("/")[2], ()), cited)
            if self._exists(path)
        ]
        return [] if elsewhere and "/" in cited and exact in self._removed else elsewhere

    def limits(self) -> list[str]:
        """What cannot be known here."""
        if not self._fact("--is-inside-work-tree"):
            return [
                "This folder is not in git, so deleted and renamed files cannot be found. Symbols are still checked."
            ]
        if self._fact("--is-shallow-repository") == "true":
            return [
                "This is a shallow clone: files removed before its first commit cannot be found. Fetch the history."
            ]
        return []

    def _fate(self, cited: str) -> str | None:
        exact = self._prefix + cited
        path = exact if exact in self._removed else next(iter(_ending(self._removed, cited)), None)
        if path is None or (self._staged and self._ignored_but_present(path)) or self._exists(path):
            return None
        trail = [path]
        while (
            (successor := self._removed.get(trail[-1]))
            and successor not in trail
            and not self._exists(trail[-1])
        ):
            trail.append(successor)
        renamed = len(trail) > 1 and self._exists(trail[-1])
        return f"cites {cited}, which was " + (
            f"renamed to {trail[-1].removeprefix(self._prefix)}" if renamed else "deleted"
        )

    def _ignored_but_present(self, path: str) -> bool:
        return (self.top / path).exists() and bool(
            self._git("ls-files", "--others", "-i", "--exclude-standard", "--", path)
        )

    def _exists(self, path: str) -> bool:
        if self._staged:
            return path in self._by_name.get(path.rpartition("/")[2], ())
        with suppress(OSError):
            return ".." not in path.split("/") and (self.top / path).exists()
        return False

    def _holds(self, path: str, symbol: str) -> bool:
        try:
            if self._staged:
                text = git.run(self.top, "cat-file", "blob", f":{path}").decode("utf-8", "replace")
            else:
                text = (
                    files.read(self.top / path, _LARGEST_SOURCE).raw
                    if is_inside(self.top / path, self.top)
                    else symbol
                )
        except (git.GitError, files.Unreadable):
            return True  # What cannot be read is not accused.
        return re.search(rf"(?<![\w$]){re.escape(symbol)}(?![\w$])", text) is not None

    def _git(self, *arguments: str) -> list[str]:
        with suppress(git.GitError):
            return git.names(self.top, *arguments) if self._repository else []
        return []

    def _fact(self, *question: str) -> str:
        with suppress(git.GitError):
            return git.line(self.top, "rev-parse", *question) if self._repository else ""
        return ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._git(
            "ls-files", "--cached", *(() if self._staged else ("--others", "--exclude-standard"))
        ):
            found[path.rpartition("/")[2]].append(path)
        return found

    @cached_property
    def _removed(self) -> dict[str, str]:
        """Each path that git has seen go, with the path that it became, or an empty string."""
        head = self._fact("--verify", "--quiet", "HEAD")
        if not head:
            return {}
        uncommitted = _removals(
            self._git("diff", *_REMOVALS, *["--cached"] * self._staged, head, "--")
        )
        return self._history(head) | uncommitted

    def _history(self, head: str) -> dict[str, str]:
        """Reading the whole log takes seconds in a large repository, so it is kept for as long as HEAD stands."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            return dict(json.loads(self._bank.state(_CACHE).read_bytes())[head])
        removed = _removals(
            self._git("log", "--format=", "--no-show-signature", *_REMOVALS, head, "--")
        )
        shallow = self._fact("--is-shallow-repository") == "true"
        with suppress(OSError, WorkError):
            files.write(
                self._bank.state(_CACHE),
                json.dumps({} if shallow else {head: removed}).encode(),
                durable=False,
            )
        return removed


def _ending(paths: Iterable[str], cited: str) -> list[str]:
    return [path for path in paths if f"/{path}".endswith(f"/{cited}")]


def _removals(fields: list[str]) -> dict[str, str]:
    """From `--name-status` output, newest first: the latest fate of each path."""
    removed: dict[str, str] = {}
    rest = iter(fields)
    for status in rest:
        old = next(rest, "")
        removed.setdefault(old, next(rest, "") if status.strip().startswith("R") else "")
    return removed
