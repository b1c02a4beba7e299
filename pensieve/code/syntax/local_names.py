"""Telling a function's own parameters and variables from the names that it takes from its file."""

from collections.abc import Iterator

from tree_sitter import Node

from pensieve.code.syntax.language import Language
from pensieve.code.syntax.parts import ancestors, field_of, text_of
from pensieve.record import Record

_NAMES = ("identifier", "variable_name", "shorthand_property_identifier_pattern")
# Nodes that may stand between a name and what declares it.
_PATTERNS = set(
    """pattern_list tuple_pattern list_pattern object_pattern array_pattern pair_pattern
    assignment_pattern list_splat_pattern dictionary_splat_pattern left_assignment_list
    expression_list init_declarator pointer_declarator reference_declarator array_declarator
    variable_assignment""".split()
)
_NOT_DECLARED = ("value", "right", "type", "size", "body", "default_value")
_BLOCKS = ("block", "statement_block", "compound_statement")


class _Local(Record):
    name: Node
    start: int  # The bytes of the file within which it is visible.
    end: int


class LocalNames:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._by_function: dict[Node, list[_Local]] = {}

    def is_local(self, name: Node) -> bool:
        """Whether a function around this name declares it."""
        for function in ancestors(name):
            if function.type in self._language.functions:
                for local in self._of(function):
                    is_visible = local.name == name or local.start <= name.start_byte < local.end
                    if is_visible and local.name.text == name.text:
                        return True
        return False

    def _of(self, function: Node) -> list[_Local]:
        if function not in self._by_function:
            names = list(self._names_in(function))
            globals_ = {name.text for name in names if _parent_type(name) == "global_statement"}
            declared = (self._declared(name) for name in names if name.text not in globals_)
            self._by_function[function] = list(filter(None, declared))
        return self._by_function[function]

    def _names_in(self, function: Node) -> Iterator[Node]:
        """Yield the names in a function, but not those in the functions within it."""
        stack = list(function.named_children)
        while stack:
            node = stack.pop()
            if node.type in _NAMES:
                yield node
            elif node.type not in self._language.functions:
                stack += node.named_children

    def _declared(self, name: Node) -> _Local | None:
        """Return the local that this name declares, if it declares one."""
        node = name
        for parent in ancestors(name):
            if field_of(node) in _NOT_DECLARED or _is_after_equals(node):
                return None
            if parent.type in self._language.declarations and not _is_exported(parent):
                has_a_body = parent.child_by_field_name("body") is not None
                start = name.end_byte if has_a_body else parent.end_byte
                return _Local(name, start, self._scope_of(name).end_byte)
            if parent.type not in _PATTERNS:
                return None
            node = parent
        return None

    def _scope_of(self, name: Node) -> Node:
        blocks = _BLOCKS if self._language.has_block_scope else ()
        scopes = (*self._language.functions, *blocks)
        return next(node for node in ancestors(name) if node.type in scopes)


def _parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""


def _is_after_equals(node: Node) -> bool:
    return node.prev_sibling is not None and node.prev_sibling.type == "="


def _is_exported(declaration: Node) -> bool:
    """Whether a shell's declaration sets a global variable."""
    return text_of(declaration.children[0]) in ("export", "readonly")
