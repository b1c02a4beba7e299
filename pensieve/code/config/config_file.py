"""The keys of a configuration file, as definitions. Each format's reader gives them as `Value`s."""

import json
import re
from functools import cached_property
from hashlib import sha256
from importlib import import_module

from pensieve.code.parsed import Occurrence, ParseError, Span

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
    """Return the value of a string, number, boolean, date or null."""
    return Value(json.dumps(data, default=str))


class ConfigFile:
    has_errors = False

    def __init__(self, text: str, config_format: str) -> None:
        reader = import_module(f"pensieve.code.config.{config_format}_reader")
        try:
            self._documents: list[Value] = reader.read(text)
        except (ValueError, RecursionError) as error:
            raise ParseError from error

    def names(self) -> list[str]:
        """Return every key's path. What YAML aliases share is listed once, so a bomb stays small."""
        names = []
        opened = set()
        stack = [("", document) for document in reversed(self._documents)]
        while stack:
            name, value = stack.pop()
            names.append(name[1:])
            if value not in opened:
                opened.add(value)
                for key, child in reversed(value.children.items()):
                    stack.append((f"{name}.{key}", child))
        return [name for name in dict.fromkeys(names) if name]

    def spellings(self, symbol: str) -> list[str]:
        """Return the symbol as written, since a key may hold any character, and then with dots only."""
        dotted = re.sub(r"::|#|\[", ".", symbol.removesuffix("()"))
        return [symbol, re.sub(r"""["'\]]""", "", dotted).lstrip(".")]

    def is_module(self, name: str) -> bool:
        return False

    def occurrences(self, name: str) -> list[Occurrence]:
        try:
            return [Occurrence(value.digest, tuple(spans), True) for value, spans in self._at(name)]
        except RecursionError as error:
            raise ParseError from error

    def constants_read(self, name: str) -> list[str]:
        return []

    def _at(self, name: str) -> list[tuple[Value, list[Span]]]:
        """Return the values at a path, with their lines. A key may hold dots, so every split is tried."""
        found = []
        stack: list[tuple[Value, str, list[Span]]] = [(root, name, []) for root in self._documents]
        while stack:
            value, path, outer_spans = stack.pop()
            for key, child in value.children.items():
                spans = value.spans.get(key, outer_spans)
                if path == key:
                    found.append((child, spans))
                elif path.startswith(f"{key}."):
                    stack.append((child, path[len(key) + 1 :], spans))
        return sorted(found, key=lambda one: one[1])
