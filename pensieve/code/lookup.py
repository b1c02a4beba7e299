"""Looking up definitions through a cache, so that a file is parsed only when its text changes.

`.state/code/` has a file for each source file, with one line of JSON for each symbol looked up.
"""

import json
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pensieve.code.lookup_result import Definition, Unresolved
from pensieve.code.tree import CommitTree, Tree
from pensieve.record import values_of
from pensieve.search.schema import SCHEMA

if TYPE_CHECKING:
    from pensieve.code.definitions import Outline


def last_name(symbol: str) -> str:
    """Return the last word of a symbol, which any file that defines it must contain."""
    return "".join(re.findall(r"[^\W\d][\w$-]*|\$[\w$]*", symbol)[-1:])


class Lookup:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._files: dict[str, _File] = {}

    def find(self, path: str, symbol: str) -> Definition | Unresolved:
        """Return a symbol's definition, or why it has none. Raises Unreadable or GitError."""
        if path not in self._files:
            self._files[path] = _File(self.tree, path)
        return self._files[path].find(symbol)


class _File:
    def __init__(self, tree: Tree, path: str) -> None:
        self._path, self._text = path, tree.text(path)
        self._outline: Outline | None = None
        self._found: dict[str, Definition | Unresolved] = {}
        self._cache: Path | None = None
        if not isinstance(tree, CommitTree):  # An old version would evict the present one.
            with suppress(OSError):
                self._load(tree.bank.state(f"code/{zlib.crc32(os.fsencode(path)):08x}"))

    def find(self, symbol: str) -> Definition | Unresolved:
        if symbol not in self._found:
            from pensieve.code.definitions import outline

            self._outline = self._outline or outline(self._path, self._text)
            found = self._outline.find(symbol)
            self._store(symbol, found)
            self._found[symbol] = found
        return self._found[symbol]

    def _load(self, cache: Path) -> None:
        data = self._text.encode("utf-8", "replace")
        # The key has the folder's inode, so a cache that came with a clone or a copy is ignored.
        checksums = len(data), zlib.crc32(data), zlib.adler32(data)
        self._version = [SCHEMA, cache.parent.stat().st_ino, self._path, *checksums]
        self._cache = cache
        for line in cache.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                version, symbol, *values = json.loads(line)
                if version == self._version:
                    self._found[symbol] = _from_values(*values)

    def _store(self, symbol: str, found: Definition | Unresolved) -> None:
        """Append a result to the cache. The first one for a new text clears the older results."""
        if self._cache:
            with suppress(OSError), self._cache.open("a" if self._found else "w") as stream:
                stream.write("\n" + json.dumps([self._version, symbol, *values_of(found)]))


def _from_values(*values: Any) -> Definition | Unresolved:
    if len(values) == len(Unresolved._fields):
        return Unresolved(values[0], tuple(values[1]))
    name, digest, spans = values
    return Definition(name, digest, tuple(map(tuple, spans)))
