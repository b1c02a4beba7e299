"""What black and ruff respell."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pensieve.code.parsed import ParseError
from pensieve.code.syntax.parts import Part, Verbatim, code_in, kind_of, text_of
from pensieve.code.syntax.rewrites.common import parenthesized
from pensieve.code.syntax.rewrites.strings import plain_escapes

if TYPE_CHECKING:
    from tree_sitter import Node


_MAX_INDENTS = 200


def prepare(source: bytes) -> tuple[bytes, bytes]:
    """Return the source unchanged, unless it nests so deeply that the grammar would crash the process."""
    if len(set(re.findall(rb"\n[ \t\f]+", source))) > _MAX_INDENTS:
        raise ParseError
    return source, source


def block(node: Node, parts: list[Part]) -> list[Part]:
    """Return the statements in braces, which stand for their indentation, and without docstrings."""
    if not code_in(node):  # The grammar accepts a body that is not indented.
        raise ParseError
    statements: list[Part] = []
    for statement in code_in(node):
        if not _is_docstring(statement):
            statements += [statement, ";"]
    return ["{", *statements, "}"]


def class_definition(node: Node, parts: list[Part]) -> list[Part]:
    """`class A():` as `class A:`."""
    bases = node.child_by_field_name("superclasses")
    return [part for part in parts if part != bases] if bases and not code_in(bases) else parts


def tuple_(node: Node, parts: list[Part]) -> list[Part]:
    """`a, b` as `(a, b)`, and the target `(a)` as `a`."""
    if "," in parts:
        return parenthesized(node, parts)
    return parts[1:-1] if node.type == "tuple_pattern" and len(parts) == 3 else parts


def case_clause(node: Node, parts: list[Part]) -> list[Part]:
    """`case a, b:` as `case (a, b):`."""
    if "," not in parts:
        return parts
    end = next(index for index, part in enumerate(parts) if kind_of(part) in (":", "if_clause"))
    patterns = parts[1:end]
    if len(patterns) > 2 and patterns[-1] == ",":
        patterns.pop()
    return ["case", "(", *patterns, ")", *parts[end:]]


def with_item(node: Node, parts: list[Part]) -> list[Part]:
    """`with (a,):` as `with a:`. The grammar may take it for a tuple."""
    if isinstance(parts[0], str) or parts[0].type != "tuple":
        return parts
    items: list[Part] = []
    for item in code_in(parts[0]):
        items += [item, ","]
    return items[:-1]


def string(node: Node, parts: list[Part]) -> list[Part]:
    """Adjacent strings as one, whatever their quotes. Only the prefixes `b` and `t` are kept."""
    pieces: list[Part] = []
    text = ""
    for literal in code_in(node) if node.type == "concatenated_string" else [node]:
        prefix = _prefix(literal)
        for child in literal.children[1:-1]:
            if child.type == "interpolation":
                pieces += [Verbatim(text), *_interpolation(child)]
                text = ""
            else:
                text += _plain_text(text_of(child), prefix)
        # The grammar gives the backslashes that end a raw string to its closing quote.
        text += _plain_text(text_of(literal.children[-1]).rstrip("\"'"), prefix)
    return [prefix.strip("fru"), *pieces, Verbatim(text)]


def _prefix(literal: Node) -> str:
    return text_of(literal.children[0]).rstrip("\"'").lower()


def _plain_text(text: str, prefix: str) -> str:
    if "f" in prefix or "t" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    return text.replace("\\", "\\\\") if "r" in prefix else plain_escapes(text)


def _interpolation(node: Node) -> list[Part]:
    """Return a field of an f-string. Spaces count in its format, and all through `{a = }`."""
    if "=" in map(kind_of, node.children):
        return [Verbatim(text_of(node))]
    parts: list[Part] = []
    for child in code_in(node):
        parts.append(Verbatim(text_of(child)) if child.type == "format_specifier" else child)
    return ["{", *parts, "}"]


def _is_docstring(statement: Node) -> bool:
    """Whether the statement is only a string. One after an attribute documents it too."""
    node = statement
    while node.type in ("expression_statement", "parenthesized_expression"):
        if len(inner := code_in(node)) != 1:
            return False
        node = inner[0]
    literals = code_in(node) if node.type == "concatenated_string" else [node]
    return all(item.type == "string" and "f" not in _prefix(item) for item in literals)
