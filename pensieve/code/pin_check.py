"""Comparing a pin with the code as it is now. Only a missing file makes it read git's history."""

from contextlib import suppress
from pathlib import PurePosixPath

from pensieve.bank.files import Unreadable
from pensieve.bank.git import GitError
from pensieve.bank.note import Pin
from pensieve.code.lookup import Lookup, last_name
from pensieve.code.lookup_result import MISSING, UNPARSABLE, Definition, Unresolved
from pensieve.formats import pins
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


def find(lookup: Lookup, path: str, pin: Pin) -> Definition | Unresolved:
    """Return what a pin has hashed, as it is in one file. A full name fits no other definition."""
    found = lookup.find(path, pin.name)
    if not (pin.constant or pin.full_name):
        return found
    if isinstance(found, Definition):
        return found if found.name == pin.name else Unresolved(MISSING)
    return found if found.reason == UNPARSABLE else Unresolved(MISSING)


def _check(lookup: Lookup, pin: Pin) -> PinState:
    tree = lookup.tree
    if ".." in pin.file.split("/") or pin.file.startswith("/"):
        return PinState(UNCHECKED, pin.file, reason=f"{pin.file} is outside the project")
    if not tree.exists(pin.file):
        return _without_its_file(lookup, pin)
    found = find(lookup, pin.file, pin)
    if isinstance(found, Definition) and found.digest == pin.digest:
        return PinState(UNCHANGED, pin.file, found)
    if tree.is_ignored(pin.file):  # A cloned note must not get such a file's text shown.
        return PinState(UNCHECKED, pin.file, reason=f"git ignores {pin.file}")
    if isinstance(found, Definition) and pins.is_damaged(pin):
        return PinState(UNCHECKED, pin.file, found, "the hash in its pin is damaged")
    if isinstance(found, Definition):
        return PinState(CHANGED, pin.file, found)
    state = GONE if found.reason == MISSING else UNCHECKED
    return PinState(state, pin.file, reason=found.explained(pin.file))


def _without_its_file(lookup: Lookup, pin: Pin) -> PinState:
    """Check a pin whose file is missing. It moved if just one file has gained its definition."""
    if pin.file.startswith(tuple(lookup.tree.listing.absent)):
        return PinState(UNCHECKED, pin.file, reason="its submodule is not checked out")
    defining: dict[str, Definition] = {}
    for path in _candidates(lookup, pin):
        with suppress(Unreadable):
            if isinstance(found := find(lookup, path, pin), Definition):
                defining[path] = found
    before = lookup.before_removal_of(pin.file) if defining else None
    new = [path for path in defining if not (before and _defined(before, path, pin))]
    same = [path for path in new if defining[path].digest == pin.digest]
    other = [path for path in new if path not in same]
    # With no history, a changed definition may be the one that moved, and the same one its twin.
    if len(same) == 1 and (before or not other):
        return PinState(UNCHANGED, same[0], defining[same[0]])
    hint = f", and {other[0]} has a different {pin.name}" if len(other) == 1 else ""
    return PinState(GONE, pin.file, reason=f"{pin.file} no longer exists{hint}")


def _defined(before: Lookup, path: str, pin: Pin) -> bool:
    """Whether a file already had this definition, and so is not where it has moved to."""
    with suppress(Unreadable):
        return before.tree.exists(path) and isinstance(find(before, path, pin), Definition)
    return False


def _candidates(lookup: Lookup, pin: Pin) -> list[str]:
    """Return the files that contain the symbol's name, those most like the old path first."""
    from pensieve.code.definitions import is_supported

    old = PurePosixPath(pin.file)

    def is_of_its_kind(path: str) -> bool:
        is_parsed_alike = is_supported(path) and is_supported(pin.file)
        return is_parsed_alike or PurePosixPath(path).suffix == old.suffix

    def unlikeness(path: str) -> tuple[bool, bool, bool]:
        new = PurePosixPath(path)
        return new.suffix != old.suffix, new.name != old.name, new.parent != old.parent

    paths = filter(is_of_its_kind, lookup.tree.containing(last_name(pin.name)))
    return sorted(paths, key=unlikeness)[:_MOST_CANDIDATES]
