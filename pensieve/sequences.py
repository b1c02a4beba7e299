"""Three ways through a sequence that the standard library lacks."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

_T = TypeVar("_T")
_Key = TypeVar("_Key", bound=Hashable)


def grouped(items: Iterable[_T], key: Callable[[_T], _Key]) -> dict[_Key, list[_T]]:
    """Map each key to its items, both in their first order."""
    groups: dict[_Key, list[_T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def leading(items: Iterable[_T], room: float, size: Callable[[_T], float]) -> Iterator[_T]:
    """Yield the first item, and the next ones for as long as all of them fit in `room`."""
    for at, item in enumerate(items):
        room -= size(item)
        if at and room < 0:
            return
        yield item


def reachable(starts: Iterable[_Key], onward: Callable[[_Key], Iterable[_Key]]) -> Iterator[_Key]:
    """Yield `starts`, and then all that `onward` leads to at any remove, once each."""
    found = list(dict.fromkeys(starts))
    known = set(found)
    for item in found:  # The loop appends to this list.
        yield item
        for other in onward(item):
            if other not in known:
                known.add(other)
                found.append(other)
