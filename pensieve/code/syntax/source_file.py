"""Parse a source file, and list its definitions."""

import re
from collections import Counter
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from pensieve.code.parsed import Occurrence, ParseError, Span
from pensieve.code.syntax.conditions import conditions, unparsed_alternative
from pensieve.code.syntax.extent import counted_from, extent
from pensieve.code.syntax.language import Language
from pensieve.code.syntax.names import declared_names, dotted, joined
from pensieve.code.syntax.parts import Part, text_of
from pensieve.code.syntax.tokens import tokens
from pensieve.code.syntax.uses import Uses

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
        self._uses = Uses(root, language, self._nodes)
        self._modules = _module_names(path, root)

    def names(self) -> list[str]:
        return list(self._nodes)

    def spellings(self, symbol: str) -> list[str]:
        return [dotted(symbol)]

    def is_module(self, name: str) -> bool:
        return name in self._modules

    def occurrences(self, name: str) -> list[Occurrence]:
        nodes = self._setting(name)
        guards = self._guards(name, nodes)
        return [self._occurrence(node, guards[node], name) for node in nodes]

    def constants_read(self, name: str) -> list[str]:
        nodes = self._setting(name)
        guards = self._guards(name, nodes)
        code = []
        for node in nodes:
            parts = [*guards[node], *counted_from(node, self._language)]
            code += [part for part in parts if not isinstance(part, str)]
            code += extent(node, self._language)[1]
        return list(filter(self._uses.is_constant, dict.fromkeys(self._uses.read_in(code))))

    def names_at(self, lines: list[int]) -> list[str]:
        """Return the outermost function around each line, or else a definition with no members."""
        functions: dict[int, str] = {}
        others: dict[int, str] = {}
        for name, nodes in self._nodes.items():  # An owner comes before its members.
            for node in nodes:
                own = extent(node, self._language)[1]
                span = range(own[0].start_point[0] + 1, own[-1].end_point[0] + 2)
                for line in filter(span.__contains__, lines):
                    others[line] = name
                    if node.type in self._language.functions or self._language.holds_function(node):
                        functions.setdefault(line, name)
        # A line between a class's members says nothing of what is being changed.
        owners = {name.rpartition(".")[0] for name in self._nodes}
        found = {at: name for at, name in others.items() if name not in owners} | functions
        return list(dict.fromkeys(found[at] for at in sorted(found)))

    def _setting(self, name: str) -> list[Node]:
        """Return the nodes that define a name or change its value, in the file's order."""
        nodes = [*self._nodes.get(name, []), *self._uses.settings(name)]
        return sorted(nodes, key=lambda node: node.start_byte)

    def _guards(self, name: str, nodes: list[Node]) -> dict[Node, list[Part]]:
        """Return the conditions that choose each node over the others, or that let it set a value.

        One that all of a function's definitions share, such as an include guard, decides nothing.
        """
        around = {node: conditions(node, self._language, self._source) for node in nodes}
        counts = Counter(one.branch for own in around.values() for one in own)
        guards: dict[Node, list[Part]] = {node: [] for node in nodes}
        is_variable = self._uses.is_variable(name)
        for node in nodes:
            if self._language.skips_else:
                guards[node] += unparsed_alternative(node, name.rpartition(".")[2])
            for condition in around[node]:
                if counts[condition.branch] < len(nodes) or (is_variable and condition.is_nearby):
                    guards[node] += condition.parts
        return guards

    def _occurrence(self, node: Node, guard: list[Part], name: str) -> Occurrence:
        shared, nodes = extent(node, self._language)
        if any(part.has_error for part in nodes):
            raise ParseError
        parts = [*guard, *counted_from(node, self._language), *shared, *nodes]
        content = " ".join(tokens(parts, self._language, self._source))
        heads = {self._span([part]) for part in guard if not isinstance(part, str)}
        # A decorator may make an overload or a setter of it, and their order means nothing.
        is_decorated = node.parent is not None and node.parent.type == "decorated_definition"
        replaces = node.type in self._language.replacing and not is_decorated
        is_a_setting = node not in self._nodes[name]
        return Occurrence(content, (self._span(nodes), *heads), replaces or is_a_setting)

    def _span(self, nodes: list[Node]) -> Span:
        start, end = nodes[0].start_byte, nodes[-1].end_byte
        first_line = self._source.count(b"\n", 0, start) + 1
        last_line = first_line + self._source[start:end].rstrip().count(b"\n")
        return first_line, last_line


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.partition(".")
    return tree_sitter.Language(getattr(import_module(module), function)())


def _module_names(path: str, root: Node) -> set[str]:
    """Return the words of the file's path and of its package clause, and Rust's `crate`."""
    clauses = [text_of(node) for node in root.children if node.type in _PACKAGE_CLAUSES]
    text = " ".join(["crate", path, path.replace("-", "_"), *clauses])
    return set(re.findall(r"[\w-]+", text))


def _definitions(root: Node, language: Language) -> dict[str, list[Node]]:
    """Return the nodes that define each full name, in the file's order."""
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
    """Return the names that a node defines. A local variable defines none, unless it holds a function."""
    if is_local and node.type in language.variables and not language.holds_function(node):
        return []
    return declared_names(node, language.name_fields[node.type])


def _is_chained(node: Node) -> bool:
    """Whether the node is like `a = b = 1`, in which `b` is not a member of `a`."""
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value is not None and value.type in ("assignment", "assignment_expression")
