"""What C and C++ need because of the preprocessor, which the grammars do not run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pensieve.code.parsed import ParseError
from pensieve.code.syntax.parts import Part, Verbatim, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]|\\.[0-9a-fA-F]*)'"
_RAW_STRING = r'R"(\w*)\(.*?(?:\)\1"|\Z)'
_COMMENT = r"//(?:\\\n|[^\n])*+|/\*.*?\*/"
_COMMENT_OR_TEXT = rf"{_RAW_STRING}|{_STRING}|{_CHARACTER}|(?P<comment>{_COMMENT})|/\*"
_EXPORT_MACRO = rb"\b(?:class|struct)\s+([A-Z]\w*_[A-Z_]+)(?=\s+(?!final\b)\w+\s*(?:final\b|[:{]))"


def prepare(source: bytes) -> tuple[bytes, bytes]:
    """Return the source without comments, and the same with export macros blanked for the parser.

    The grammars end a `#define` at its first comment, and read `class API_EXPORT A {}` as a function.
    """
    source = re.sub(_COMMENT_OR_TEXT.encode(), _without_comment, source, flags=re.DOTALL)
    return source, re.sub(_EXPORT_MACRO, _without_macro, source)


def code_with_strings(node: Node, parts: list[Part]) -> list[Part]:
    """Return a macro's body or a run of strings. Adjacent strings are joined, as clang-format splits them."""
    pieces = re.split(f"({_STRING}|{_CHARACTER})", text_of(node).replace("\\\n", ""))
    joined: list[Part] = [pieces[0]]
    for literal, code in zip(pieces[1::2], pieces[2::2], strict=True):
        previous = joined[-1]
        if isinstance(previous, Verbatim) and previous[-1] == literal[0] == '"':
            joined[-1] = Verbatim(previous[:-1] + literal[1:])
        else:
            joined.append(Verbatim(literal))
        if code.strip():
            joined.append(code)
    return joined


def object_macro(node: Node, parts: list[Part]) -> list[Part]:
    """`#define F (x)`, marked to differ from `#define F(x)`."""
    return [*parts[:2], "=", *parts[2:]]


def _without_comment(match: re.Match[bytes]) -> bytes:
    """Return a comment as one space, and a line continuation for each of its line ends."""
    if match[0] == b"/*":  # It is never closed.
        raise ParseError
    if not match["comment"]:
        return match[0]
    return b" " + b"\\\n" * match[0].count(b"\n") + b" "


def _without_macro(match: re.Match[bytes]) -> bytes:
    return match[0][: match.start(1) - match.start()] + b" " * len(match[1])
