"""Dotted names, from the way a citation or the code itself spells them."""

import re

from tree_sitter import Node

from pensieve.code.syntax.parts import code_in, text_of

# Nodes that stand around a declared name, and the field that leads to it.
_NAME_IS_IN = {
    "init_declarator": "declarator",
    "array_declarator": "declarator",
    "pointer_declarator": "declarator",
    "function_declarator": "declarator",
    "parameter_declaration": "type",
    "reference_type": "type",
    "scoped_type_identifier": "name",
    "generic_type": "type",
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
}
# Nodes whose children are, or hold, declared names.
_NAME_LISTS = set(
    """pattern_list tuple_pattern list_pattern object_pattern array_pattern left_assignment_list
    argument_list parameter_list reference_declarator parenthesized_declarator
    attributed_declarator""".split()
)
# `a[b] = c` declares nothing.
_ELEMENTS = {"subscript", "subscript_expression", "element_reference"}
_NEEDS_BODY = {"struct_specifier", "union_specifier", "enum_specifier", "class_specifier"}
_RUBY_ACCESSORS = {"attr_reader", "attr_writer", "attr_accessor"}

_OPERATOR = re.compile(r"\boperator\b\s*(\(\)|[^(.]+).*", re.DOTALL)
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(<[^<>]*>|\[[^\[\]]*\])")
_GO_RECEIVER = re.compile(r"(?<![^.])\((?:\w+ )?\*?([^()]*)\)(?=\.)")
_DECORATION = re.compile(r"""[\s"']|^[*:](?=\w)""")  # Of "name", *Pointer and Ruby's :symbol.
_SEPARATORS = re.compile(r"(?:::|[.#])+")
_JAVASCRIPT_FILLER = re.compile(r"^(?:module\.)?exports\.|\.prototype(?=\.)")


def dotted(name: str) -> str:
    """`ns::List<T>::add()`, `(*List).add` or `List#add` as names with dots between them."""
    if name.isidentifier():
        return name
    operator = ""
    if match := _OPERATOR.search(name):
        name, operator = name[: match.start()], f"operator{match[1]}"
    name = _GO_RECEIVER.sub(r"\1", name.strip().removesuffix("()"))
    count = 1
    while count:
        name, count = _TYPE_ARGUMENTS.subn("", name)
    name = _DECORATION.sub("", name + operator)
    return joined("", _SEPARATORS.sub(".", name).strip("."))


def joined(scope: str, name: str) -> str:
    """Return the full name of `name` within `scope`. JavaScript's `exports` and `prototype` are left out."""
    return _JAVASCRIPT_FILLER.sub("", f"{scope}.{name}" if scope else name)


def declared_names(node: Node, field: str) -> list[str]:
    """Return the names that a node declares. There are several in `a, b = pair`, and none in a lambda."""
    if node.type in _NEEDS_BODY and not node.child_by_field_name("body"):
        return []
    if node.type == "call" and _field_text(node, "method") not in _RUBY_ACCESSORS:
        return []
    names = _names_in(node.children_by_field_name(field))
    if receiver := node.type == "method_declaration" and node.child_by_field_name("receiver"):
        return [f"{owner}.{name}" for owner in _names_in([receiver]) for name in names]
    return names


def _names_in(nodes: list[Node]) -> list[str]:
    names = []
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if node.type in _NAME_LISTS:
            stack.extend(reversed(code_in(node)))
        elif inner := node.child_by_field_name(_NAME_IS_IN.get(node.type, "")):
            stack.append(inner)
        elif node.is_named and node.type not in _ELEMENTS and (name := dotted(text_of(node))):
            names.append(name)
    return names


def _field_text(node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return text_of(child) if child else ""
