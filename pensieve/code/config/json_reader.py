"""Read JSON, also with comments and trailing commas, as tsconfig.json has them."""

import json
import re
from collections.abc import Iterator

from pensieve.code.config.config_file import LIST, MAPPING, Value, scalar

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)|[\w.+-]+|\S')

_Token = tuple[str, int]  # Its text and its line.


def read(text: str) -> list[Value]:
    """Return the file's one document. Raises ValueError if it is not valid."""
    tokens = _tokens(text)
    json.loads(" ".join(token for token, _ in tokens))
    rest = iter(tokens)
    document, _ = _value(next(rest), rest)
    return [document]


def _tokens(text: str) -> list[_Token]:
    """Return the tokens of strict JSON: all but comments and trailing commas."""
    tokens: list[_Token] = []
    line, position = 1, 0
    for match in _TOKEN.finditer(text):
        line += text.count("\n", position, match.start())
        token, position = match[0], match.start()
        if token in ("]", "}") and tokens and tokens[-1][0] == ",":
            tokens.pop()
        is_comment = token.startswith("//") or (token.startswith("/*") and token.endswith("*/"))
        if not is_comment:
            tokens.append((token, line))
    return tokens


def _value(first: _Token, rest: Iterator[_Token]) -> tuple[Value, int]:
    """Return the value that starts at `first`, and its last line."""
    text, line = first
    if text not in ("[", "{"):
        return scalar(json.loads(text)), line
    value = Value(LIST if text == "[" else MAPPING)
    for token in rest:
        text, line = token
        if text in ("]", "}"):
            break
        if text == ",":
            continue
        key = str(len(value.children))
        if value.label == MAPPING:
            key = json.loads(text)
            next(rest)  # The colon.
            token = next(rest)
        value.children[key], last_line = _value(token, rest)
        value.spans[key] = [(line, last_line)]
    return value, line
