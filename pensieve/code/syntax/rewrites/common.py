"""Rewrites of punctuation, keywords and numbers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pensieve.code.syntax.parts import Part, Rewrite, code_in, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_COMPOUND_END = rb"(?:^|[;&])[ \t]*+(?:esac|fi|done|\})|[ \t]\]\]"
_KEYWORD = rb"[ \t]*+(?:esac|fi|done|then|do|else|elif|\})(?![^\s;&|)])"


def without(*optional: str) -> Rewrite:
    """Return a rewrite that drops these tokens."""
    return lambda node, parts: [part for part in parts if part not in optional]


def nothing(node: Node, parts: list[Part]) -> list[Part]:
    return []


def without_leading_operator(node: Node, parts: list[Part]) -> list[Part]:
    """`| A | B` as `A | B`. The grammars also take `A || B` for that, though it is not."""
    is_doubled = node.prev_sibling is not None and node.prev_sibling.type == parts[0]
    return parts[1:] if parts[0] in ("|", "&") and not is_doubled else parts


def parenthesized(node: Node, parts: list[Part]) -> list[Part]:
    """Return a list in parentheses, whether or not the source has them."""
    return parts if parts[:1] == ["("] else ["(", *parts, ")"]


def braced(node: Node, parts: list[Part]) -> list[Part]:
    """`do ... end` as `{ ... }`."""
    return ["{", *parts[1:-1], "}"]


def dollar_parenthesized(node: Node, parts: list[Part]) -> list[Part]:
    """Return a command in backquotes as `$(command)`."""
    return ["$(", *parts[1:-1], ")"]


def shell_with_semicolons(source: bytes) -> tuple[bytes, bytes]:
    """Return the source, and the same with the `;` that only the grammar needs in `esac done`."""
    parsed, count = source, 1
    while count:
        parsed, count = re.subn(
            rb"(?m)(%b)[ \t](?=%b)" % (_COMPOUND_END, _KEYWORD), rb"\1;", parsed
        )
    return source, parsed


def sorted_keywords(node: Node, parts: list[Part]) -> list[Part]:
    """Annotations in their own order, then keywords in the alphabet's."""
    return sorted(parts, key=lambda part: part if isinstance(part, str) else "")


def go_result(node: Node, parts: list[Part]) -> list[Part]:
    """`func f() (int)` as `func f() int`."""
    result = node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return parts
    results = code_in(result)
    if len(results) > 1 or any(item.child_by_field_name("name") for item in results):
        return parts
    index = parts.index(result)
    return [*parts[:index], *results, *parts[index + 1 :]]


def go_comparison(node: Node, parts: list[Part]) -> list[Part]:
    """`a < -b` as `a < (-b)`, since its characters would otherwise spell `a <- b`."""
    operator, right = parts[1], parts[2]
    if operator == "<" and not isinstance(right, str) and text_of(right).startswith("-"):
        return [*parts[:2], "(", *parts[2:], ")"]
    return parts


def number(node: Node, parts: list[Part]) -> list[Part]:
    return [plain_number(text_of(node))]


def plain_number(text: str) -> str:
    """Return a number in lower case, without optional zeros and signs: `.50E+03` is `0.5e3`."""
    text = text.lower()
    if text.startswith("0x"):
        return text
    text = re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)
    text = re.sub(r"(\.\d*?)0+(?![\d_])", r"\1", text)
    return f"0{text}" if text.startswith(".") else text
