"""Remembering which changes of pinned code a reader has been shown.

`.state/shown/` has a file for each such pin, which holds what its code was when it was shown.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from pensieve.bank.folder import Bank
from pensieve.bank.note import Note, Pin
from pensieve.code.pin_check import PinState
from pensieve.code.verdicts import Doubt


def record(bank: Bank, note: Note, doubts: Iterable[Doubt]) -> None:
    """Record that the changes behind these doubts were shown, so that their pins may be renewed."""
    for doubt in doubts:
        if doubt.pin and doubt.now:
            with suppress(OSError):
                bank.state(_name(note, doubt.pin)).write_bytes(_version(doubt.now))


def was_shown(bank: Bank, note: Note, pin: Pin, now: PinState) -> bool:
    """Whether a reader was shown the change from this pin to the code as it is now."""
    return _recorded(bank, note, pin) == _version(now)


def any_was_shown(bank: Bank, note: Note, pins: Iterable[Pin]) -> bool:
    """Whether a reader was shown some change of one of these pins, even an outdated one."""
    return any(_recorded(bank, note, pin) for pin in pins)


def forget(bank: Bank, note: Note, pins: Iterable[Pin]) -> None:
    for pin in pins:
        with suppress(OSError):
            bank.state_to_read(_name(note, pin)).unlink()


def _recorded(bank: Bank, note: Note, pin: Pin) -> bytes:
    with suppress(OSError):
        return bank.state_to_read(_name(note, pin)).read_bytes()
    return b""


def _name(note: Note, pin: Pin) -> str:
    key = "\n".join([note.id, pin.citation, pin.constant, pin.digest])
    return f"shown/{sha256(key.encode(errors='replace')).hexdigest()[:24]}"


def _version(now: PinState) -> bytes:
    return (now.definition.digest if now.definition else now.state).encode()
