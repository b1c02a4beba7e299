"""One shape for the values of every configuration format."""

import json
from functools import cached_property
from hashlib import sha256

from pensieve.code.parsed import Span

MAPPING = "mapping"
LIST = "list"


class Value:
    """A scalar, a mapping or a list. A list's keys are its indexes.

    `label` is a scalar's canonical text, or a collection's kind.
    """

    def __init__(self, label: str, children: dict[str, "Value"] | None = None) -> None:
        self.label = label
        self.children = children or {}
        self.spans: dict[str, list[Span]] = {}  # Where each child is written, if that is known.

    @cached_property
    def digest(self) -> str:
        """A hash of the value. It is kept, so a value with many YAML aliases is hashed once."""
        entries = [[key, self.children[key].digest] for key in sorted(self.children)]
        return sha256(json.dumps([self.label, entries]).encode()).hexdigest()


def scalar(data: object) -> Value:
    """The value of a string, number, boolean, date or null."""
    return Value(json.dumps(data, default=str))
