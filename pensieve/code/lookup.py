"""Looking up definitions through a cache, so that a file is parsed only when its text changes.

`.state/code/` has a file for each source file, with one line of JSON for each symbol looked up.
"""

import os
import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pensieve.bank.files import Unreadable
from pensieve.bank.git import GitError
from pensieve.bank.note import Pin
from pensieve.bank.state import Memo
from pensieve.code.parsed import MISSING, UNPARSABLE, Definition, Unresolved
from pensieve.code.tree import CommitTree, Tree, ending_in
from pensieve.record import values_of
from pensieve.search.schema import SCHEMA
from pensieve.search.view import View

if TYPE_CHECKING:
    from pensieve.code.definitions import Outline
    from pensieve.code.removals import Removals

_Outlines = dict[tuple[str, str], "Outline"]  # By a file's path and text.


def code_of(view: View, tree: Tree | None = None) -> "Lookup":
    """Return the project's code for a snapshot: the work tree, unless the first call gave another."""
    return view.moment.once("code", lambda: Lookup(tree or Tree(view.bank)))


def last_name(symbol: str) -> str:
    """Return the last word of a symbol, which any file that defines it must contain."""
    return "".join(re.findall(r"[^\W\d][\w$-]*|\$[\w$]*", symbol)[-1:])


class Lookup:
    def __init__(self, tree: Tree, outlines: _Outlines | None = None) -> None:
        self.tree = tree
        self._outlines = {} if outlines is None else outlines  # Most commits share a file's text.
        self.failure = ""  # Git's error, if any. Citations with no pin then go unchecked.
        self._files: dict[str, _File] = {}
        self._past: dict[str, Lookup] = {}
        self._heirs: dict[str, str | None] = {}

    def find(self, path: str, symbol: str) -> Definition | Unresolved:
        """Return a symbol's definition, or why it has none. Raises Unreadable or GitError."""
        return self._file(path).find(symbol)

    def definition(self, path: str, symbol: str) -> Definition | None:
        """Like `find`, where the reason does not matter."""
        with suppress(Unreadable, GitError):
            found = self.find(path, symbol) if symbol else None
            return found if isinstance(found, Definition) else None
        return None

    def find_pinned(self, path: str, pin: Pin) -> Definition | Unresolved:
        """Return what a pin has hashed, as it is in one file. A full name fits no other."""
        found = self.find(path, pin.name)
        if not (pin.constant or pin.full_name):
            return found
        if isinstance(found, Definition):
            return found if found.name == pin.name else Unresolved(MISSING)
        return found if found.reason == UNPARSABLE else Unresolved(MISSING)

    def constants_read(self, path: str, definition: Definition) -> list[Definition]:
        """Return the constants of its file that a definition reads. This always parses the file."""
        return self._file(path).outline.constants_read(definition)

    def at(self, commit: str) -> "Lookup":
        """Return a lookup in the files of a commit."""
        if commit not in self._past:
            self._past[commit] = Lookup(CommitTree(self.tree.bank, commit), self._outlines)
        return self._past[commit]

    def before_removal_of(self, path: str) -> "Lookup | None":
        """Return a lookup in the last commit that had a removed file, if git knows of one."""
        removal = self.removals.commits.get(path)
        if removal is None:
            return None
        return self.at(f"{removal}^" if removal else "HEAD")

    def heir_of(self, path: str) -> str | None:
        """Return the one file that is new since a removal, and whose path ends most like the old."""
        if path not in self._heirs:
            before, parts = self.before_removal_of(path), path.split("/")
            namesakes = self.tree.listing.by_name.get(parts[-1], ())
            endings = (ending_in("/".join(parts[at:]), namesakes) for at in range(len(parts)))
            new = ([p for p in paths if before and not before.tree.exists(p)] for paths in endings)
            likest = next(filter(None, new), [])
            self._heirs[path] = likest[0] if len(likest) == 1 else None
        return self._heirs[path]

    @cached_property
    def removals(self) -> "Removals":
        from pensieve.code.removals import Removals

        return Removals(self.tree)

    def _file(self, path: str) -> "_File":
        if path not in self._files:
            self._files[path] = _File(self.tree, path, self._outlines)
        return self._files[path]


class _File:
    def __init__(self, tree: Tree, path: str, outlines: _Outlines) -> None:
        self._path, self._text, self._outlines = path, tree.text(path), outlines
        self._found: dict[str, Definition | Unresolved] = {}
        self._memo: Memo | None = None
        if not isinstance(tree, CommitTree):  # An old version would evict the present one.
            with suppress(OSError):
                name = f"code/{zlib.crc32(os.fsencode(path)):08x}"
                self._memo = Memo(tree.bank, self._version(tree.bank.state(name).parent), name)

    @cached_property
    def outline(self) -> "Outline":
        from pensieve.code.definitions import outline

        key = self._path, self._text
        if key not in self._outlines:
            self._outlines[key] = outline(*key)
        return self._outlines[key]

    def find(self, symbol: str) -> Definition | Unresolved:
        def work_out() -> list[object]:
            return list(values_of(self.outline.find(symbol)))

        if symbol not in self._found:
            values = self._memo.remembered(symbol, work_out) if self._memo else work_out()
            self._found[symbol] = _from_values(*values)
        return self._found[symbol]

    def _version(self, folder: Path) -> str:
        """Name this text. With its cache's folder, one that came with a clone or a copy is ignored."""
        data = self._text.encode("utf-8", "replace")
        checksums = len(data), zlib.crc32(data), zlib.adler32(data)
        return repr((SCHEMA, folder.stat().st_ino, self._path, checksums))


def _from_values(*values: Any) -> Definition | Unresolved:
    if len(values) == len(Unresolved._fields):
        return Unresolved(values[0], tuple(values[1]))
    name, digest, spans, has_namesake = values
    return Definition(name, digest, tuple(map(tuple, spans)), has_namesake)
