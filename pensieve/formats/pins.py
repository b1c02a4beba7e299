"""A note's `pins`, as they stand in its frontmatter.

Each is one line, `PATH::SYMBOL DIGEST`. If the file is not at the path as cited, ` in FILE` follows.
Before the digest, `reads NAME` says that it is of a constant which the definition reads, and
`is NAME` tells the definition from a namesake. Of two lines for the same thing, the later one counts.
"""

import re
from collections.abc import Iterable, Mapping

from pensieve.bank import files
from pensieve.bank.note import Pin
from pensieve.formats import frontmatter

KEY = "pins"
_PIN = re.compile(
    r"(?P<path>.+?)::(?P<symbol>\S+)(?: reads (?P<constant>\S+)| is (?P<full_name>\S+))?"
    r"(?: (?P<digest>.*?))?(?: in (?P<file>.+))?"
)
_DIGEST = re.compile(r"[0-9a-f]{12}")
_TOUCHING = r"(?m)^ *- .+::.+\n *- .+::"


def read(meta: Mapping[str, object]) -> tuple[Pin, ...]:
    """Return the pins in a header. Anything else under the key is skipped."""
    return tuple({_place(pin): pin for pin in _stored(meta)}.values())


def _stored(meta: Mapping[str, object]) -> list[Pin]:
    pins = []
    for line in _lines(meta):
        if match := _PIN.fullmatch(str(line)):
            pin = Pin(**match.groupdict(""))
            if pin.digest or "." in pin.path:
                pins.append(pin._replace(file=pin.file or pin.path))
    return pins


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
    return len(_stored(meta)) < len(_lines(meta))


def write(raw: str, pins: Iterable[Pin]) -> str:
    """Return the note with just these pins, laid out so that branches can renew different ones.

    Git merges two changes only if an unchanged line parts them, so a blank one parts the pins.
    """
    from pensieve.formats import rewrite

    wanted = sorted(pins, key=_place)
    if not wanted:
        return rewrite.without_key(raw, KEY)
    old = _parting_lines(raw, wanted)
    if not old:
        # With a definition after its constants, one that is added touches no other citation's pin.
        wanted.sort(key=lambda pin: (pin.citation, not pin.constant))
        return rewrite.update(raw, {KEY: rewrite.SpacedList(map(_as_line, wanted))})
    lines = (_as_line(one) for pin in wanted for one in (old.get(_place(pin), pin), pin))
    return rewrite.update(raw, {KEY: rewrite.BlockList(dict.fromkeys(lines))})


def _parting_lines(raw: str, wanted: list[Pin]) -> dict[tuple[str, str], Pin]:
    """Return each pin's first line, if the stored pins have no blank lines and some of them stay.

    Adding blank lines would conflict with another branch's renewal. So these lines are left to part
    the pins, and a renewed one goes under its old line.
    """
    parts = frontmatter.split(files.normalise(raw))
    if not re.search(_TOUCHING, parts.header):
        return {}
    stored = _stored(frontmatter.read(parts, "The note").values)
    if set(stored).isdisjoint(wanted):
        return {}
    return {_place(pin): pin for pin in reversed(stored)}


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
