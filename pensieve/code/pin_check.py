"""Comparing a pin with the code as it is now. It needs no git history."""

from contextlib import suppress
from pathlib import PurePosixPath

from pensieve.bank.files import Unreadable
from pensieve.bank.git import GitError
from pensieve.bank.note import Pin
from pensieve.code.lookup import Lookup, last_name
from pensieve.code.lookup_result import MISSING, Definition
from pensieve.record import Record

UNCHANGED, CHANGED, GONE, UNCHECKED = "unchanged", "changed", "gone", "unchecked"
_MOST_CANDIDATES = 40  # Files that are parsed in search of one that was renamed.


class PinState(Record):
    state: str
    file: str  # Where the definition is now, or else where it was.
    definition: Definition | None = None
    reason: str = ""  # Why it is gone, or could not be checked.


def check(lookup: Lookup, pin: Pin) -> PinState:
    try:
        return _check(lookup, pin)
    except Unreadable as error:
        return PinState(UNCHECKED, pin.file, reason=f"{pin.file}: {error.reason.rstrip('.')}")
    except GitError as error:
        return PinState(UNCHECKED, pin.file, reason=str(error).rstrip("."))


def _check(lookup: Lookup, pin: Pin) -> PinState:
    tree = lookup.tree
    if ".." in pin.file.split("/") or pin.file.startswith("/"):
        return PinState(UNCHECKED, pin.file, reason=f"{pin.file} is outside the project")
    if not tree.exists(pin.file):
        return _without_its_file(lookup, pin)
    found = lookup.find(pin.file, pin.symbol)
    if isinstance(found, Definition) and found.digest == pin.digest:
        return PinState(UNCHANGED, pin.file, found)
    if tree.is_ignored(pin.file):  # A cloned note must not get such a file's text shown.
        return PinState(UNCHECKED, pin.file, reason=f"git ignores {pin.file}")
    if isinstance(found, Definition):
        return PinState(CHANGED, pin.file, found)
    state = GONE if found.reason == MISSING else UNCHECKED
    return PinState(state, pin.file, reason=found.explained(pin.file))


def _without_its_file(lookup: Lookup, pin: Pin) -> PinState:
    """Check a pin whose file is missing. It moved if just one file has the same definition."""
    if pin.file.startswith(tuple(lookup.tree.listing.absent)):
        return PinState(UNCHECKED, pin.file, reason="its submodule is not checked out")
    same, other = [], []
    for path in _candidates(lookup, pin):
        with suppress(Unreadable):
            found = lookup.find(path, pin.symbol)
            if isinstance(found, Definition) and found.digest == pin.digest:
                same.append(PinState(UNCHANGED, path, found))
            elif isinstance(found, Definition):
                other.append(path)
    if len(same) == 1:
        return same[0]
    hint = f", and {other[0]} has a different {pin.symbol}" if len(other) == 1 else ""
    return PinState(GONE, pin.file, reason=f"{pin.file} no longer exists{hint}")


def _candidates(lookup: Lookup, pin: Pin) -> list[str]:
    """Return the files that contain the symbol's name, those most like the old path first."""
    from pensieve.code.definitions import is_supported

    old = PurePosixPath(pin.file)

    def unlikeness(path: str) -> tuple[bool, bool, bool]:
        new = PurePosixPath(path)
        return new.suffix != old.suffix, new.name != old.name, new.parent != old.parent

    paths = filter(is_supported, lookup.tree.containing(last_name(pin.symbol)))
    return sorted(paths, key=unlikeness)[:_MOST_CANDIDATES]
