"""`forgotten.txt`: hashes of removed things, never their text, so no merge or import restores them.

Lines are only ever added, so git can merge the file by union. A line is one of:

    HASH           the thing with this hash was removed
    HASH:N         it was put back (even N) or removed again (odd N); the highest N counts
    NEW>OLD        the forgotten fact NEW had replaced the fact OLD
"""

from collections import defaultdict
from collections.abc import Iterable

from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank
from pensieve.sequences import reachable

FILE = "forgotten.txt"


def key(*parts: str) -> str:
    """Return the tombstone hash for a thing. The first part is its kind, such as "route"."""
    return files.digest("\0".join(parts))


def of_note(note_id: str) -> str:
    return key("note", note_id)


def of_trimmed(note_id: str) -> str:
    """Return the tombstone for an observation or model that lost words to a `forget`."""
    return key("trimmed", note_id)


class Tombstones:
    """A snapshot of `forgotten.txt`. Hold the bank's write lock when adding to it."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._counts: dict[str, int] = defaultdict(int)
        self._links: list[tuple[str, str]] = []
        for line in bank.read(FILE).text.split("\n"):
            name, is_link, older = line.strip().partition(">")
            if is_link:
                self._links.append((name, older))
            elif name:
                name, _, number = name.partition(":")
                count = int(number[:9]) if number.isdecimal() else 1
                self._counts[name] = max(self._counts[name], count)

    def __bool__(self) -> bool:
        return bool(self._counts)

    def __contains__(self, name: str) -> bool:
        return self._counts.get(name, 0) % 2 == 1

    def has_note(self, note_id: str) -> bool:
        """Whether a note with this id was forgotten. Another may have taken the id since."""
        return of_note(note_id) in self

    def has_trimmed(self, note_id: str) -> bool:
        return of_trimmed(note_id) in self

    def add(self, keys: Iterable[str]) -> None:
        self._flip({name for name in keys if name not in self})

    def lift(self, keys: Iterable[str]) -> None:
        """Cancel the tombstones with these keys, because their things were restored on purpose."""
        self._flip({name for name in keys if name in self})

    def add_links(self, links: Iterable[tuple[str, str]]) -> None:
        """Record which facts each forgotten fact had replaced."""
        new = sorted(set(links).difference(self._links))
        self._links += new
        self._append([f"{newer}>{older}" for newer, older in new])

    def replaced_by(self, fact_id: str) -> set[str]:
        """Return the ids of the facts that a forgotten fact had replaced, directly or not."""
        return _reachable(fact_id, self._links)

    def replacing(self, fact_id: str) -> set[str]:
        """Return the ids of the forgotten facts that had replaced a fact, directly or not."""
        return _reachable(fact_id, [(older, newer) for newer, older in self._links])

    def _flip(self, keys: set[str]) -> None:
        lines = []
        for name in sorted(keys):
            self._counts[name] += 1
            lines.append(name if self._counts[name] == 1 else f"{name}:{self._counts[name]}")
        self._append(lines)

    def _append(self, lines: list[str]) -> None:
        if lines:
            self._bank.append(FILE, lines)
            attributes.ensure_if_in_git(self._bank)


def _reachable(start: str, edges: list[tuple[str, str]]) -> set[str]:
    def onward(name: str) -> list[str]:
        return [target for source, target in edges if source == name]

    return set(reachable(onward(start), onward))
