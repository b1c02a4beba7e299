"""Read TOML. tomllib gives the values but no lines, so those come from a scan of the text."""

import re
import tomllib
from collections.abc import Iterator

from pensieve.code.config.config_file import LIST, MAPPING, Value, scalar
from pensieve.code.parsed import Span

_STRING = r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\w-]+|\S|\n", re.DOTALL)


def read(text: str) -> list[Value]:
    """Return the file's one document. Raises ValueError if it is not valid."""
    document = _value(tomllib.loads(text))
    table: list[str] = []
    latest: dict[Value, int] = {}  # For each array of tables, the index of the one being read.
    for tokens, span in _statements(text):
        if tokens[0] == "[":
            table = _keys(tokens)
            _mark(document, table, span, latest, is_new_item=tokens[1] == "[")
        else:
            _mark(document, table + _keys(tokens[: tokens.index("=")]), span, latest)
    return [document]


def _value(data: object) -> Value:
    if isinstance(data, dict):
        return Value(MAPPING, {key: _value(item) for key, item in data.items()})
    if isinstance(data, list):
        return Value(LIST, {str(index): _value(item) for index, item in enumerate(data)})
    return scalar(data)


def _statements(text: str) -> Iterator[tuple[list[str], Span]]:
    """Yield the tokens and the lines of each table header and each `key = value`."""
    tokens: list[str] = []
    first = line = 1
    depth = 0
    for token in _TOKEN.findall(text + "\n"):
        if token == "\n" and depth == 0:
            if tokens:
                yield tokens, (first, line)
            tokens, first = [], line + 1
        elif not token.startswith("#"):
            tokens.append(token)
            depth += (token in ("[", "{")) - (token in ("]", "}"))
        line += token.count("\n")


def _keys(tokens: list[str]) -> list[str]:
    """Return the keys among the tokens, without their quotes and escapes."""
    keys = (token for token in tokens if token not in ("[", "]", "."))
    return [tomllib.loads(f"key = {key}")["key"] if key[0] in "\"'" else key for key in keys]


def _mark(
    value: Value, keys: list[str], span: Span, latest: dict[Value, int], is_new_item: bool = False
) -> None:
    """Add a statement's lines to every key on the way to it."""
    for position, key in enumerate(keys, start=1):
        value = _extend(value, key, span)
        if is_new_item and position == len(keys):
            latest[value] = latest.get(value, -1) + 1
        if value in latest:
            value = _extend(value, str(latest[value]), span)


def _extend(parent: Value, key: str, span: Span) -> Value:
    """Return the child at `key`, after adding `span` to its lines. Adjacent lines make one span."""
    spans = parent.spans.setdefault(key, [])
    if spans and spans[-1][1] + 1 >= span[0]:
        span = (spans.pop()[0], span[1])
    spans.append(span)
    return parent.children.get(key, parent)
