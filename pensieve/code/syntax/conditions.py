"""The conditions under which a definition or an assignment takes effect.

The grammars mostly agree on the names of these nodes, so one set serves all languages.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from pensieve.code.syntax.language import Language
from pensieve.code.syntax.parts import Part, ancestors, text_of
from pensieve.code.syntax.tokens import parts_of
from pensieve.record import Record

_BRANCHES = set(
    """if_statement for_statement for_in_statement enhanced_for_statement foreach_statement
    while_statement match_statement switch_statement switch_expression case_statement
    expression_switch_statement if_expression if unless case while until for
    preproc_if preproc_ifdef""".split()
)
# Alternatives: one is reached only if those before it were not.
_CLAUSES = set(
    """elif_clause else_clause except_clause catch_clause case_clause case_item switch_case
    switch_default switch_block_statement_group switch_rule switch_section expression_case
    default_case when elsif else rescue preproc_elif preproc_elifdef preproc_else""".split()
)
_ONE_LINERS = {"if_modifier", "unless_modifier", "list", "ternary_expression", "binary_expression"}
_BODY_FIELDS = ("body", "consequence", "alternative")
_BODY_OPENERS = (":", "then", "do", "else", ")", "->")


class Condition(Record):
    branch: tuple[int, int, int]  # Equal for two nodes that lie in the same branch.
    parts: list[Part]
    is_nearby: bool  # It is ordinary code, and no other definition stands between it and the node.


def conditions(node: Node, language: Language, source: bytes) -> list[Condition]:
    """Return the head of each branch and loop around a node, the outermost first."""
    found = []
    is_nearby = True
    while parent := node.parent:
        is_nearby = is_nearby and parent.type not in language.name_fields
        if parts := _guard(parent, node, language, source):
            branch = (parent.id, node.id if node.type in _CLAUSES else 0, len(parts))
            found.append(Condition(branch, parts, is_nearby and not _is_directive(parent)))
        node = parent
    return found[::-1]


def unparsed_alternative(node: Node, name: str) -> list[Part]:
    """Return the `#if` around a node and its `#else`, if that holds `name` as unparsed text.

    C#'s grammar reads only the first branch, and leaves the directives beside what they enclose.
    """
    for member in (node, *ancestors(node)):
        opening = _next_directive(member, "prev_named_sibling")
        rest = _next_directive(member, "next_named_sibling")
        if opening and rest and (opening.type, rest.type) == ("preproc_if", "preproc_else"):
            return [opening, rest] if re.search(rf"\b{re.escape(name)}\b", text_of(rest)) else []
    return []


def _next_directive(node: Node, direction: str) -> Node | None:
    sibling: Node | None = getattr(node, direction)
    while sibling and sibling.type not in ("preproc_if", "preproc_else", "preproc_endif"):
        sibling = getattr(sibling, direction)
    return sibling


def _guard(parent: Node, child: Node, language: Language, source: bytes) -> list[Part]:
    """Return the parts of `parent`, and of its earlier alternatives, that decide if `child` runs."""
    if parent.type in _ONE_LINERS:
        return [part for part in parts_of(parent, language, source) if part != child]
    if parent.type not in _BRANCHES and parent.type not in _CLAUSES:
        return []
    parts: list[Part] = []
    for clause in _earlier_clauses(parent):
        parts += _head(clause, clause.end_byte, language, source)
    return [*parts, *_head(parent, child.start_byte, language, source)]


def _earlier_clauses(node: Node) -> list[Node]:
    if node.type not in _CLAUSES or node.parent is None:
        return []
    clauses = [sibling for sibling in node.parent.named_children if sibling.type in _CLAUSES]
    return clauses[: clauses.index(node)]


def _head(node: Node, end: int, language: Language, source: bytes) -> Iterator[Part]:
    """Yield a branch's keywords and conditions before the byte `end`, without its statements."""
    parts = parts_of(node, language, source)
    if _is_directive(node):
        yield from parts[: 1 if node.type == "preproc_else" else 2]
        return
    bodies = [body for field in _BODY_FIELDS for body in node.children_by_field_name(field)]
    is_in_body = False
    for part in parts:
        if isinstance(part, str):
            is_in_body = is_in_body or part in _BODY_OPENERS
            if part != ";":
                yield part
        elif part.end_byte > end:
            return
        elif not (is_in_body or part in bodies or part.type in _CLAUSES):
            yield part


def _is_directive(node: Node) -> bool:
    return node.type.startswith("preproc_")
