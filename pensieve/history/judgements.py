"""`judged.txt`: what readers have said about facts. It holds ids and hashes, never words.

It is data, which `histories.py` and the anchors read.

A statement is named by its fact's id and a hash of its words. Git merges the file by union.
A line is one of:

    NAME repeats OTHER      it says the same as the earlier statement OTHER
    NAME replaces OTHER     OTHER is no longer true
    READER saw MARK MARK…   a sitting: the reader compared these statements with each other
    NAME read by READER     from 0.2.0: it was compared with the others that have its tags

A mark is a hash of a name.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from pensieve.bank import attributes, files
from pensieve.bank.folder import Bank
from pensieve.formats.statement import HASH_CHARS
from pensieve.record import Record
from pensieve.search.view import View
from pensieve.sequences import grouped, reachable

FILE = "judged.txt"
REPEATS, REPLACES = "repeats", "replaces"
_MARK_CHARS = 10
_MOST_BYTES = 256 << 20
_NAME = rf".+?#[0-9a-f]{{{HASH_CHARS}}}"
_TIE = rf"\s*({_NAME}) +({REPEATS}|{REPLACES}) +({_NAME})\s*"

_SITTING = rf"\s*(\S+) saw((?: [0-9a-f]{{{_MARK_CHARS}}})+)\s*"
_SAW, _READ = " saw ", " read by "


class Tie(Record):
    """A reader's word that one statement repeats or replaces an earlier one."""

    later: str
    relation: str
    earlier: str

    @property
    def names(self) -> tuple[str, str]:
        return self.later, self.earlier

    def __str__(self) -> str:
        return f"{self.later} {self.relation} {self.earlier}"


class Sitting(Record):
    """Statements that a reader was shown at one time, and compared with each other."""

    reader: str
    marks: frozenset[str]


def mark_of(name: str) -> str:
    return files.digest(name, _MARK_CHARS)


def fact_of(name: str) -> str:
    """Return the fact's id in a statement's name."""
    return name.rpartition("#")[0]


def of(view: View) -> "Judgements":
    """Return the bank's judgements, which are read once for each snapshot."""
    return view.moment.once(FILE, lambda: _parsed(_stored(view.bank).text))


def record(
    view: View,
    reader: str,
    sittings: Iterable[Iterable[str]],
    ties: Iterable[Tie],
    *,
    instead_of: Callable[[Tie], bool] = lambda _: False,
) -> None:
    """Store that `reader` compared the statements of each sitting, and found these ties.

    The stored ties that `instead_of` accepts are taken back, unless they are found again. Hold the
    write lock.
    """
    stored = _stored(view.bank)
    known, ties = Judgements(stored.text), list(dict.fromkeys(ties))
    withdrawn = set(filter(instead_of, known.ties)).difference(ties)
    compared = [dict.fromkeys(map(mark_of, shown)) for shown in sittings]

    def is_needless(line: str) -> bool:
        if sitting := _sitting_in(line):
            return any(sitting.marks <= marks.keys() for marks in compared)
        return _tie_in(line) in withdrawn

    kept = "".join(line for line in files.split_lines(stored.raw) if not is_needless(line))
    lines = [str(tie) for tie in ties if tie not in known.ties]
    lines += (f"{reader}{_SAW}{' '.join(marks)}" for marks in compared if marks)
    if lines or withdrawn:
        view.bank.write(FILE, stored.encode(files.with_lines(kept, lines)))
        attributes.ensure_if_in_git(view.bank)
    view.moment.forget(FILE)


class Judgements:
    """A snapshot of `judged.txt`. A line in no known form is ignored."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        tied = (line for line in self._lines if REPEATS in line or REPLACES in line)
        self.ties = set(filter(None, map(_tie_in, tied)))
        in_order = sorted(self.ties, key=str)
        self._from = grouped(in_order, lambda tie: tie.later)
        self._to = grouped(in_order, lambda tie: tie.earlier)

    @cached_property
    def tied_facts(self) -> set[str]:
        """The ids of the facts that have a statement in some tie."""
        return set(map(fact_of, [*self._from, *self._to]))

    @cached_property
    def digest(self) -> str:
        """A hash of the ties, for the key of a cached result that depends on them."""
        return files.digest("\n".join(sorted(map(str, self.ties))))

    def sittings(self, name: str = "") -> list[Sitting]:
        """Return the sittings in which a statement was shown, or with no name all of them."""
        mark = mark_of(name) if name else _SAW
        return list(filter(None, (_sitting_in(line) for line in self._lines if mark in line)))

    def sittings_by_mark(self, name: str = "") -> Mapping[str, Sequence[int]]:
        """Number the `sittings` of `name`, and return the numbers of those that have each mark."""
        return _numbered(self.sittings(name)) if name else self._all_by_mark

    @cached_property
    def _all_by_mark(self) -> Mapping[str, Sequence[int]]:
        return _numbered(self.sittings())

    @cached_property
    def read_among_its_tags(self) -> dict[str, str]:
        """The reader of each statement that has a `read by` line, by the statement's name."""
        parts = (line.strip().rpartition(_READ) for line in self._lines if _READ in line)
        return {name: reader for name, _, reader in parts}

    def reader_of(self, name: str) -> str:
        """Return who last read a statement, or "" if nobody has."""
        return self._readers.get(mark_of(name)) or self.read_among_its_tags.get(name, "")

    @cached_property
    def _readers(self) -> dict[str, str]:
        return {mark: sitting.reader for sitting in self.sittings() for mark in sitting.marks}

    def earlier(self, name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the names of the statements that this one repeats, and of those that it replaces.

        Ties are followed to their end, so forgetting a fact in mid-chain revives nothing.
        """

        def before(step: tuple[str, bool]) -> Iterator[tuple[str, bool]]:
            later, is_ended = step
            for tie in self._from.get(later, ()):
                yield tie.earlier, is_ended or tie.relation == REPLACES

        if name not in self._from:  # As for most.
            return (), ()
        found = list(reachable([(name, False)], before))
        repeated = tuple(other for other, is_ended in found[1:] if not is_ended)
        return repeated, tuple(other for other, is_ended in found if is_ended)

    def later(self, name: str) -> list[str]:
        """Return the statements that repeat or replace this one, at any remove."""
        found = reachable([name], lambda one: (tie.later for tie in self._to.get(one, ())))
        return list(found)[1:]


@lru_cache(maxsize=4)
def _parsed(text: str) -> Judgements:
    """Parse the file's text, which a running process does again only when it differs."""
    return Judgements(text)


def _numbered(sittings: Iterable[Sitting]) -> Mapping[str, Sequence[int]]:
    by_mark: dict[str, list[int]] = defaultdict(list)
    for number, sitting in enumerate(sittings):
        for mark in sitting.marks:
            by_mark[mark].append(number)
    return by_mark


def _tie_in(line: str) -> Tie | None:
    match = re.fullmatch(_TIE, line)
    return Tie(*match.groups()) if match else None


def _sitting_in(line: str) -> Sitting | None:
    match = re.fullmatch(_SITTING, line)
    return Sitting(match[1], frozenset(match[2].split())) if match else None


def _stored(bank: Bank) -> files.TextFile:
    path = bank.path(FILE)
    return files.read(path, _MOST_BYTES) if path.exists() else files.TextFile()
