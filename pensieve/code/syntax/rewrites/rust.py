"""What rustfmt respells."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pensieve.code.syntax.parts import Part, code_in, kind_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_JUMPS = ("return_expression", "break_expression", "continue_expression")


def body(node: Node, parts: list[Part]) -> list[Part]:
    """Return a match arm or a closure, without the braces around a lone expression."""
    last = parts[-1]
    while not isinstance(last, str) and last.type == "block" and len(inner := code_in(last)) == 1:
        only = inner[0]
        if only.type == "expression_statement":
            if only.children[-1].type == ";" and only.children[0].type not in _JUMPS:
                break
            only = only.children[0]
        last = only
    return [*parts[:-1], last, ","]


def statement(node: Node, parts: list[Part]) -> list[Part]:
    """`return a;` as `return a`. After a jump or a loop, the semicolon changes nothing."""
    is_optional = kind_of(parts[0]) in (*_JUMPS, "while_expression", "for_expression")
    return parts[:1] if is_optional else parts


def parenthesized(node: Node, parts: list[Part]) -> list[Part]:
    """`((a))` as `(a)`."""
    return parts[1:2] if kind_of(parts[1]) == node.type else parts


def use_list(node: Node, parts: list[Part]) -> list[Part]:
    """`{b, a}` as `{a, b}`, and `{a}` as `a`."""
    items: list[Part] = []
    for item in sorted(code_in(node), key=_words):
        items += [",", item]
    return items[1:] if len(items) == 2 else ["{", *items[1:], "}"]


def sorted_imports(node: Node, parts: list[Part]) -> list[Part]:
    """Return a block with its `use` declarations in one fixed order."""
    imports = [child for child in node.children if child.type == "use_declaration"]
    in_order = iter(sorted(imports, key=_words))
    return [next(in_order) if kind_of(part) == "use_declaration" else part for part in parts]


def token_tree(node: Node, parts: list[Part]) -> list[Part]:
    """Return the arguments of a macro. They are not parsed, so the rules above go by tokens here."""
    if parts[-2] == "," and not _is_tuple(node):
        del parts[-2]
    has_arms = "=>" in parts and parts[0] == "{"
    plain: list[Part] = []
    for part in parts:
        if plain and plain[-1] in ("|", "||", "=>") and _is_braced_expression(part):
            plain += _inside(part)
        elif not (has_arms and part == ","):
            plain.append(part)
    return plain


def _words(node: Node) -> list[str]:
    return sorted(re.findall(r"\w+", text_of(node)))


def _is_tuple(tree: Node) -> bool:
    """Whether these are parentheses that follow no function's or macro's name."""
    before = tree.prev_sibling
    is_call = before is not None and before.type in ("identifier", "!", ">", "token_tree")
    return tree.children[0].type == "(" and not is_call


def _is_braced_expression(part: Part) -> bool:
    if isinstance(part, str) or part.type != "token_tree":
        return False
    kinds = [child.type for child in part.children]
    return kinds[0] == "{" and ";" not in kinds and len(kinds) > 2


def _inside(tree: Part) -> list[Part]:
    assert not isinstance(tree, str)
    return [child for child in tree.children[1:-1] if not child.is_extra]
