"""The tokens of a definition, in a spelling that formatters do not change.

Digests of these tokens are stored in users' notes, so any change to the output flags every note.
A token is text from the source or fixed punctuation, never the name of a node type.
"""

import json
import re

from tree_sitter import Node

from pensieve.code.syntax.language import Language
from pensieve.code.syntax.parentheses import without_redundant
from pensieve.code.syntax.parts import Part, Verbatim, is_comment, kind_of

# Operators are split into characters, because grammars disagree on the likes of `>>`.
# Three stay whole, since `- -a` is not `--a`, and `a & &b` is not `a && b`.
_TOKEN = re.compile(r"\w+|\+\+|--|&&|(?!\\\n)\S")
_CLOSERS = (")", "]", "}", ">")
_LOOP_HEADERS = ("for_statement", "for_clause", "c_style_for_statement")


def tokens(parts: list[Part], language: Language, source: bytes) -> list[str]:
    """Return the tokens of these parts. Verbatim text is one token, written as a JSON string."""
    found = []
    stack = parts[::-1]
    while stack:
        part = stack.pop()
        if isinstance(part, Verbatim):
            found.append(json.dumps(part))
        elif isinstance(part, str):
            found += _TOKEN.findall(part)
        else:
            stack += reversed(parts_of(part, language, source))
    return found


def parts_of(node: Node, language: Language, source: bytes) -> list[Part]:
    """Return the node taken apart by one level."""
    kind = node.type
    if kind in language.literals and node.is_named:
        return _literal(node, language, source)
    parts = _children(node, source)
    if "," in parts:
        parts = _without_trailing_comma(parts, kind in language.tuples)
    if language.blocks:
        parts = _with_statement_ends(node, parts, language)
    if language.ranks:
        parts = without_redundant(node, parts, language.ranks)
    rewrite = language.rewrites.get(kind)
    return rewrite(node, parts) if rewrite and node.is_named else parts


def _children(node: Node, source: bytes) -> list[Part]:
    """Return the node's children without comments, and any text that the grammar gives to no child."""
    parts: list[Part] = []
    position = node.start_byte
    for child in node.children:
        start, end = child.byte_range
        parts += _code(source[position:start])
        position = end
        if not child.is_named and not child.child_count:
            parts += _code(source[start:end])
        elif not is_comment(child) and child.type != "line_continuation":
            parts.append(child)
    return parts + _code(source[position : node.end_byte])


def _code(text: bytes) -> list[Part]:
    code = text.replace(b"\\\n", b"").strip()
    return [code.decode(errors="replace")] if code else []


def _literal(node: Node, language: Language, source: bytes) -> list[Part]:
    """Return the literal's exact text, around the code that is interpolated in it."""
    parts: list[Part] = []
    position = node.start_byte
    stack = node.children[::-1]
    while stack:
        child = stack.pop()
        if child.type in language.holes:
            parts += [Verbatim(source[position : child.start_byte].decode(errors="replace")), child]
            position = child.end_byte
        else:
            stack += reversed(child.children)
    return [*parts, Verbatim(source[position : node.end_byte].decode(errors="replace"))]


def _without_trailing_comma(parts: list[Part], is_tuple: bool) -> list[Part]:
    """Return the parts without their last comma, unless it makes a tuple or a hole in an array."""
    last = len(parts) - 1 - (parts[-1] in _CLOSERS)
    if parts[last] != "," or parts[last - 1] in (",", "["):
        return parts
    if is_tuple and parts.count(",") == 1:
        return parts
    return parts[:last] + parts[last + 1 :]


def _with_statement_ends(node: Node, parts: list[Part], language: Language) -> list[Part]:
    """Return the parts with one `;` after each statement, whether or not the source has it."""
    if node.type in _LOOP_HEADERS:
        if kind_of(parts[-1]) == "do_group" and parts[-2] == ";":  # The shell's `; do`.
            del parts[-2]
        return [";" if kind_of(part) == "empty_statement" else part for part in parts]
    if node.type not in language.blocks:
        return [part for part in parts if part != ";"] if ";" in parts else parts
    ended: list[Part] = []
    for part in parts:
        if kind_of(part) in (";", ",", "empty_statement"):
            continue
        ended.append(part)
        if not isinstance(part, str) and part.type not in language.attributes:
            ended.append(";")
    return ended
