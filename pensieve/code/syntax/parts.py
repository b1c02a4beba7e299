"""The pieces that a syntax node is taken apart into, on its way to tokens."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Node


class Verbatim(str):
    """Text in which every character counts, such as the inside of a string."""


# A node that is still to be taken apart, code in which spacing does not count, or verbatim text.
Part: TypeAlias = "Node | str"

# Given a node and its parts, returns the parts in the one spelling that is hashed.
Rewrite: TypeAlias = Callable[["Node", list[Part]], list[Part]]


def text_of(node: "Node", start: int | None = None, end: int | None = None) -> str:
    """Return the node's text, or what lies between two byte offsets of the file within it."""
    first = 0 if start is None else start - node.start_byte
    last = None if end is None else end - node.start_byte
    return (node.text or b"")[first:last].decode(errors="replace")


def kind_of(part: Part) -> str:
    """Return a node's type, or the text itself."""
    return part if isinstance(part, str) else part.type


def is_comment(node: "Node") -> bool:
    """Whether a node is a comment, or one of C#'s `#region` marks, which only fold the code."""
    return node.type.endswith("comment") or node.type in ("preproc_region", "preproc_endregion")


def code_in(node: "Node") -> list["Node"]:
    """Return the node's named children, without comments and line continuations."""
    return [child for child in node.named_children if not child.is_extra]


def ancestors(node: "Node") -> Iterator["Node"]:
    """Yield the nodes around this one, the innermost first."""
    while parent := node.parent:
        yield parent
        node = parent


def field_of(node: "Node") -> str | None:
    """Return the name of the field of its parent that a node is in."""
    parent = node.parent
    return parent.field_name_for_child(parent.children.index(node)) if parent else None
