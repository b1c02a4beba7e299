"""What prettier respells in JavaScript, TypeScript and JSX."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pensieve.code.syntax.parts import Part, Verbatim, code_in, text_of
from pensieve.code.syntax.rewrites.common import plain_number
from pensieve.code.syntax.rewrites.strings import plain_escapes

if TYPE_CHECKING:
    from tree_sitter import Node


def string(node: Node, parts: list[Part]) -> list[Part]:
    return [Verbatim(plain_escapes(text_of(node)[1:-1]))]


def number(node: Node, parts: list[Part]) -> list[Part]:
    """`1.0` is the same number as `1`."""
    return [re.sub(r"\.(?!\d)", "", plain_number(text_of(node)))]


def regex_flags(node: Node, parts: list[Part]) -> list[Part]:
    return ["".join(sorted(text_of(node)))]


def member(node: Node, parts: list[Part]) -> list[Part]:
    """`"name": 1` as `name: 1`."""
    for field in ("key", "name", "property"):
        for key in node.children_by_field_name(field):
            if key.type == "string" and re.fullmatch(r"[\w$.]+", name := text_of(key)[1:-1]):
                parts[parts.index(key)] = name
    return parts


def arrow_function(node: Node, parts: list[Part]) -> list[Part]:
    """`a => b` as `(a) => b`."""
    if parameter := node.child_by_field_name("parameter"):
        parts[parts.index(parameter)] = f"({text_of(parameter)})"
    return parts


def new_expression(node: Node, parts: list[Part]) -> list[Part]:
    """`new A` as `new A()`."""
    return parts if node.child_by_field_name("arguments") else [*parts, "()"]


def jsx_attribute(node: Node, parts: list[Part]) -> list[Part]:
    """Return an attribute with its string's text, which has entities for quotes and no escapes."""
    value = parts[-1]
    if isinstance(value, str) or value.type != "string":
        return parts
    text = text_of(value)[1:-1].replace("&quot;", '"').replace("&apos;", "'")
    return [*parts[:-1], Verbatim(text)]


def jsx_element(node: Node, parts: list[Part]) -> list[Part]:
    """Return the element's children, with its text as a browser would show it."""
    pieces: list[Part] = []
    text, position = "", node.start_byte
    for child in code_in(node):
        if child.type in ("jsx_text", "html_character_reference"):
            continue
        text += _shown(text_of(node, position, child.start_byte))
        position = child.end_byte
        space = _space_in(child)
        if space is not None:
            text += space
            continue
        if text:
            pieces.append(Verbatim(re.sub(" +", " ", text)))
        pieces.append(child)
        text = ""
    return pieces


def _shown(text: str) -> str:
    """JSX text without the line breaks at its ends, and with a space for each of the others."""
    lines = [line.strip(" \t") for line in f"<{text}>".split("\n")]
    lines[0] = lines[0][1:]
    lines[-1] = lines[-1][:-1]
    return " ".join(filter(None, lines))


def _space_in(child: Node) -> str | None:
    """Return the text of `{" "}` or of `{/* a comment */}`. None for any other child."""
    if child.type != "jsx_expression":
        return None
    inner = code_in(child)
    if not inner:
        return ""
    return " " if inner[0].type == "string" and text_of(inner[0])[1:-1] == " " else None
