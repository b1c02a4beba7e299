"""Rewrites of strings: their escapes, their margins and their pieces."""

from __future__ import annotations

import re
from textwrap import dedent
from typing import TYPE_CHECKING

from pensieve.code.syntax.parts import Part, Verbatim, code_in, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE = r"(?s)\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|.)"


def plain_escapes(text: str) -> str:
    """Return a string's text without escaped quotes and line ends, and with codes in lower case."""
    return re.sub(_ESCAPE, _plain_escape, text)


def _plain_escape(match: re.Match[str]) -> str:
    escape = match[0]
    if len(escape) > 2:
        return escape[:2] + escape[2:].lower()
    return {"\\'": "'", '\\"': '"', "\\\n": ""}.get(escape, escape)


def text_block(node: Node, parts: list[Part]) -> list[Part]:
    """Return a string without the margin that Java and C# remove from one of several lines."""
    first_line, newline, rest = text_of(node).partition("\n")
    return [Verbatim(first_line + newline + dedent(rest))]


def string_sum(node: Node, parts: list[Part]) -> list[Part]:
    """`"a" + "b"` as `"ab"`. Formatters split a long string that way."""
    terms = []  # From the last to the first.
    while node.type == "binary_expression" and len(operands := code_in(node)) == 2:
        if not any(child.type == "+" for child in node.children):
            break
        node, last = operands
        terms.append(last)
    if not terms:
        return parts
    joined: list[Part] = []
    for term in reversed([*terms, node]):
        is_plain = term.type == "string_literal" and "\n" not in text_of(term)
        if not is_plain:
            joined += [term, "+"]
        elif joined and isinstance(previous := joined[-2], Verbatim):
            joined[-2] = Verbatim(previous[:-1] + text_of(term)[1:])
        else:
            joined += [Verbatim(text_of(term)), "+"]
    return joined[:-1]


def heredoc(node: Node, parts: list[Part]) -> list[Part]:
    """Return a heredoc's text, without the margin that Ruby's `<<~` and the shell's `<<-` remove."""
    text = text_of(node)
    if node.parent and node.parent.type == "heredoc_redirect":
        if any(child.type == "<<-" for child in node.parent.children):
            text = re.sub(r"(?m)^\t+", "", text)
        return [Verbatim(text)]
    body, _, end = text.rpartition("\n")
    return [Verbatim(dedent(body) if _is_squiggly(node, end.strip()) else body)]


def _is_squiggly(body: Node, end: str) -> bool:
    """Whether the nearest opening of this heredoc is `<<~`."""
    outer = body.parent
    while outer:
        before = text_of(outer, end=body.start_byte)
        if openings := re.findall(rf"<<([~-]?)\W?{re.escape(end)}", before):
            return bool(openings[-1] == "~")
        outer = outer.parent
    return False


def ruby_string(node: Node, parts: list[Part]) -> list[Part]:
    """Return a string's text, as it would be written in double quotes."""
    is_single_quoted = text_of(node).startswith(("'", "%q"))
    pieces: list[Part] = []
    position = node.children[0].end_byte
    for child in node.children[1:]:
        if child.type == "interpolation" or child == node.children[-1]:
            text = text_of(node, position, child.start_byte)
            if is_single_quoted:
                text = re.sub(r"\\([\\'])|\\", lambda match: match[0] if match[1] else "\\\\", text)
            pieces += [Verbatim(plain_escapes(text)), child]
            position = child.end_byte
    return pieces[:-1]
