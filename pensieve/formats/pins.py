"""A note's `pins`, as they stand in its frontmatter.

Each is one line, `PATH::SYMBOL DIGEST`, so that it moves and merges by itself. If the file is not
at the path as cited, ` in FILE` follows. Before the digest, `reads NAME` says that it is of a constant
which the definition reads, and `is NAME` tells the definition from a namesake.
"""

import re
from collections.abc import Iterable, Mapping

from pensieve.bank.note import Pin

KEY = "pins"
_PIN = re.compile(
    r"(?P<path>.+?)::(?P<symbol>\S+)(?: reads (?P<constant>\S+)| is (?P<full_name>\S+))?"
    r"(?: (?P<digest>.*?))?(?: in (?P<file>.+))?"
)
_DIGEST = re.compile(r"[0-9a-f]{12}")


def read(meta: Mapping[str, object]) -> tuple[Pin, ...]:
    """Return the pins in a header. Anything else under the key is skipped."""
    pins = []
    for line in _lines(meta):
        if match := _PIN.fullmatch(str(line)):
            pin = Pin(**match.groupdict(""))
            if pin.digest or "." in pin.path:
                pins.append(pin._replace(file=pin.file or pin.path))
    return tuple(pins)


def is_damaged(pin: Pin) -> bool:
    """Whether a pin's digest is missing or malformed."""
    return _DIGEST.fullmatch(pin.digest) is None


def by_citation(pins: Iterable[Pin]) -> dict[str, list[Pin]]:
    """Group pins by citation, with the definition's own first. If that is lost, it is damaged."""
    groups: dict[str, dict[str, Pin]] = {}
    for pin in pins:
        lost = pin._replace(digest="", constant="")
        groups.setdefault(pin.citation, {"": lost})[pin.constant] = pin
    return {citation: sorted(group.values(), key=_place) for citation, group in groups.items()}


def is_foreign(meta: Mapping[str, object]) -> bool:
    """Whether the key holds something other than pins, which must not be overwritten."""
    return len(read(meta)) < len(_lines(meta))


def write(raw: str, pins: Iterable[Pin]) -> str:
    """Return the note with just these pins."""
    from pensieve.formats import rewrite

    lines = rewrite.BlockList(map(_as_line, sorted(pins, key=_place)))
    return rewrite.update(raw, {KEY: lines}) if lines else rewrite.without_key(raw, KEY)


def _lines(meta: Mapping[str, object]) -> list[object]:
    value = meta.get(KEY) or []
    return value if isinstance(value, list) else [value]


def _place(pin: Pin) -> tuple[str, str]:
    return pin.citation, pin.constant


def _as_line(pin: Pin) -> str:
    words = [pin.citation]
    if pin.constant:
        words += ["reads", pin.constant]
    elif pin.full_name:
        words += ["is", pin.full_name]
    words.append(pin.digest)
    if pin.file != pin.path:
        words += ["in", pin.file]
    return " ".join(filter(None, words))
