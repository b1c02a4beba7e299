"""A note's `pins`, as they stand in its frontmatter.

Each is one line, `PATH::SYMBOL DIGEST`, so that it moves and merges by itself. If the file is not
at the path as cited, ` in FILE` follows.
"""

import re
from collections.abc import Iterable, Mapping

from pensieve.bank.note import Pin

KEY = "pins"
_PIN = re.compile(r"(.+?)::(\S+) ([0-9a-f]{12})(?: in (.+))?")


def read(meta: Mapping[str, object]) -> tuple[Pin, ...]:
    """Return the pins in a header. Anything else under the key is skipped."""
    pins = []
    for line in _lines(meta):
        if match := _PIN.fullmatch(str(line)):
            path, symbol, digest, file = match.groups()
            pins.append(Pin(path, symbol, digest, file or path))
    return tuple(pins)


def is_foreign(meta: Mapping[str, object]) -> bool:
    """Whether the key holds something other than pins, which must not be overwritten."""
    return len(read(meta)) < len(_lines(meta))


def write(raw: str, pins: Iterable[Pin]) -> str:
    """Return the note with just these pins."""
    from pensieve.formats import rewrite

    lines = rewrite.BlockList(sorted(map(_as_line, pins)))
    return rewrite.update(raw, {KEY: lines}) if lines else rewrite.without_key(raw, KEY)


def _lines(meta: Mapping[str, object]) -> list[object]:
    value = meta.get(KEY) or []
    return value if isinstance(value, list) else [value]


def _as_line(pin: Pin) -> str:
    return f"{pin.citation} {pin.digest}" + (f" in {pin.file}" if pin.file != pin.path else "")
