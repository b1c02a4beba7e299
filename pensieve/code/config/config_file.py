"""The keys of a configuration file, as definitions."""

import re
from importlib import import_module

from pensieve.code.config.value import Value
from pensieve.code.parsed import Occurrence, ParseError, Span


class ConfigFile:
    has_errors = False

    def __init__(self, text: str, config_format: str) -> None:
        reader = import_module(f"pensieve.code.config.{config_format}_reader")
        try:
            self._documents: list[Value] = reader.read(text)
        except (ValueError, RecursionError) as error:
            raise ParseError from error

    def names(self) -> list[str]:
        """Every key's path. What YAML aliases share is listed once, so a bomb stays small."""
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
        """The symbol as written, since a key may hold any character, and then with dots only."""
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
        """The values at a path, with their lines. A key may hold dots, so every split is tried."""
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
