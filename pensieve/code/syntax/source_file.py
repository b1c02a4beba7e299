"""Parse a source file, and list its definitions."""

import re
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from pensieve.code.parsed import Occurrence, ParseError
from pensieve.code.syntax.extent import counted_from, extent
from pensieve.code.syntax.language import Language
from pensieve.code.syntax.names import declared_names, dotted, joined
from pensieve.code.syntax.parts import code_in, text_of
from pensieve.code.syntax.tokens import tokens

_PACKAGE_CLAUSES = ("package_clause", "package_declaration")
_MAX_NAME_LENGTH = 1000  # Nobody cites a longer name, and deep nesting would fill the memory.


class SourceFile:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self._language = language
        self._source = parsed = f"{text}\n".encode(errors="replace")
        if language.prepare:
            self._source, parsed = language.prepare(self._source)
        root = tree_sitter.Parser(_grammar(language.grammar)).parse(parsed).root_node
        self.has_errors = root.has_error
        if self.has_errors and not language.is_lenient:
            raise ParseError
        self._nodes = _definitions(root, language)
        self._modules = _module_names(path, root)

    def names(self) -> list[str]:
        return list(self._nodes)

    def spellings(self, symbol: str) -> list[str]:
        return [dotted(symbol)]

    def is_module(self, name: str) -> bool:
        return name in self._modules

    def occurrences(self, name: str) -> list[Occurrence]:
        return [self._occurrence(node) for node in self._nodes.get(name, [])]

    def _occurrence(self, node: Node) -> Occurrence:
        shared, nodes = extent(node, self._language)
        if any(part.has_error for part in nodes):
            raise ParseError
        parts = [*counted_from(node, self._language), *shared, *nodes]
        content = " ".join(tokens(parts, self._language, self._source))
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        first_line = self._source.count(b"\n", 0, start) + 1
        last_line = first_line + self._source[start:end].rstrip().count(b"\n")
        return Occurrence(content, ((first_line, last_line),))


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.partition(".")
    return tree_sitter.Language(getattr(import_module(module), function)())


def _module_names(path: str, root: Node) -> set[str]:
    """The words of the file's path and of its package clause, and Rust's `crate`."""
    clauses = [text_of(node) for node in root.children if node.type in _PACKAGE_CLAUSES]
    text = " ".join(["crate", path, path.replace("-", "_"), *clauses])
    return set(re.findall(r"[\w-]+", text))


def _definitions(root: Node, language: Language) -> dict[str, list[Node]]:
    """The nodes that define each full name, in the file's order."""
    found: dict[str, list[Node]] = {}
    stack = [(root, "", False)]
    while stack:
        node, scope, is_local = stack.pop()
        kind = node.type
        if kind == "enum_body":  # In TypeScript, a member without a value is a bare name.
            for member in node.children_by_field_name("name"):
                found.setdefault(joined(scope, dotted(text_of(member))), []).append(member)
        elif kind in language.name_fields:
            names = [joined(scope, name) for name in _names(node, language, is_local)]
            if kind not in language.scopes:
                for name in names:
                    found.setdefault(name, []).append(node)
            if names and not _is_chained(node):
                scope = names[0]
            is_local = kind in language.functions or (is_local and kind in language.variables)
        if len(scope) <= _MAX_NAME_LENGTH:
            for child in reversed(node.named_children):
                if child.child_count:
                    stack.append((child, scope, is_local))
    return found


def _names(node: Node, language: Language, is_local: bool) -> list[str]:
    """The names that a node defines. A local variable defines none, unless it holds a function."""
    if is_local and node.type in language.variables:
        if not any(value.type in language.functions for value in code_in(node)[-1:]):
            return []
    return declared_names(node, language.name_fields[node.type])


def _is_chained(node: Node) -> bool:
    """Whether the node is like `a = b = 1`, in which `b` is not a member of `a`."""
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value is not None and value.type in ("assignment", "assignment_expression")
