"""Following names within one file: which statements set a variable, and which variables code reads.

Names are matched by their spelling and scope, with no knowledge of types. In doubt a name matches.
"""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from pensieve.code.syntax.extent import counted_from, extent
from pensieve.code.syntax.language import Language
from pensieve.code.syntax.local_names import LocalNames
from pensieve.code.syntax.names import dotted, joined
from pensieve.code.syntax.parts import ancestors, code_in, field_of, text_of

_NAMES = set(
    """identifier shorthand_property_identifier constant variable_name class_variable
    global_variable instance_variable type_identifier""".split()
)
_MEMBER_NAMES = {"property_identifier", "private_property_identifier", "field_identifier"}
_MEMBERS = set(
    """attribute member_expression selector_expression field_expression scoped_identifier
    field_access member_access_expression qualified_identifier scope_resolution""".split()
)
_ELEMENTS = set(
    """subscript subscript_expression index_expression array_access element_access_expression
    element_reference""".split()
)
_CALLS = {"call", "call_expression", "method_invocation", "invocation_expression", "binary"}
_ASSIGNMENTS = set(
    """assignment augmented_assignment assignment_expression augmented_assignment_expression
    assignment_statement compound_assignment_expr operator_assignment variable_assignment""".split()
)
_WITH_VALUES = {"preproc_def", "pair", "init_declarator", "argument_list"}
_TARGET_LISTS = {"expression_list", "pattern_list", "tuple_pattern", "left_assignment_list"}
_UPDATES = {"++", "--", "del", "delete", "unset"}
_STATEMENT_PARENTS = {"expression_statement", "program", "if_modifier", "unless_modifier"}
_OWN_CLASS = re.compile(
    r"(?:self|Self|cls|this|super(?:\(\))?|type\(self\))(?:\.(?:class|__class__|constructor))?\."
)


class Uses:
    """The uses of a file's definitions, which are given by their full names."""

    def __init__(
        self, root: Node, language: Language, definitions: Mapping[str, list[Node]]
    ) -> None:
        self._root, self._language = root, language
        self._definitions = definitions
        self._locals = LocalNames(language)
        self._full_names = {node: name for name, nodes in definitions.items() for node in nodes}

    def is_variable(self, name: str) -> bool:
        """Whether a definition holds a value, and is no type, function or Ruby accessor."""
        kinds = (self._language.variables.keys() - _CALLS) | self._language.constants
        nodes = self._definitions.get(name, [])
        return any(node.type in kinds and not self._language.holds_function(node) for node in nodes)

    def is_constant(self, name: str) -> bool:
        """Whether a definition is a variable that gets a value when its file is loaded."""
        if not self.is_variable(name):
            return False
        if all(map(self._assigns_a_function, self._definitions[name])):
            return False
        if any(map(self._has_a_value, self._definitions[name])):
            return True
        return any(self._runs_on_loading(node) for node in self.settings(name))

    def settings(self, name: str) -> list[Node]:
        """Return the statements that change a variable, apart from those that define it.

        What an object's methods, or its maker's arguments, do to its own fields is left out.
        """
        found = []
        for use in self._spelt(name.rpartition(".")[2]) if self.is_variable(name) else ():
            setting = self._setting_at(use)
            if not setting or name not in self._meanings(use, self._path(use)):
                continue
            if not self._is_of_an_instance(use, name) or self._sets_a_default(setting):
                found.append(self._with_its_locals(setting))
        owner = name.rpartition(".")[0]
        if self.is_variable(owner):  # As `limits["wait"] = 30` sets `limits.wait`.
            found += (node for node in self.settings(owner) if self._may_set(node, name))
        return [node for node in dict.fromkeys(found) if node not in self._definitions[name]]

    def read_in(self, nodes: list[Node]) -> Iterator[str]:
        """Yield the full name of each definition that these nodes mention."""
        last_names = {name.rpartition(".")[2] for name in self._definitions}
        for node in _leaves(nodes):
            if pattern := self._language.names_in_text.get(node.type):
                paths = re.findall(pattern, text_of(node))
            else:
                is_read = _is_a_use(node) and not self._only_leads_to_a_function(node)
                paths = [self._path(node)] if is_read else []
            for path in paths:
                if path.rpartition(".")[2] in last_names:
                    yield from self._meanings(node, path, or_inherited=True)

    def _only_leads_to_a_function(self, name: Node) -> bool:
        """Whether a name is like `res` in `res.send`, where that is one of this file's functions."""
        node = _qualified(name)
        while node.parent and node.parent.type in _MEMBERS and node.parent.children[0] == node:
            node = node.parent
            member = node.children[-1]
            for full in self._meanings(member, self._path(member)):
                if any(map(self._assigns_a_function, self._definitions[full])):
                    return True
        return False

    def _may_set(self, setting: Node, member: str) -> bool:
        """Whether a statement that changes an object may change this member. No call sets a method."""
        if setting.type in _CALLS and not self.is_variable(member):
            return False
        part = setting.children[0] if self._assigns_a_function(setting) else setting
        return _mentions(part, member.rpartition(".")[2])

    def _assigns_a_function(self, node: Node) -> bool:
        """Whether a node gives a name to a function, as both halves of `a = b = () => {}` do."""
        while (value := node.child_by_field_name("right")) and value.type in _ASSIGNMENTS:
            node = value
        return node.type in self._language.variables and self._language.holds_function(node)

    def _has_a_value(self, node: Node) -> bool:
        """Whether a definition states a value, or counts on from a member that does."""
        if "=" in text_of(node) or any(one.type in _WITH_VALUES for one in (node, *node.children)):
            return True
        return not all(isinstance(part, str) for part in counted_from(node, self._language))

    def _spelt(self, word: str) -> Iterator[Node]:
        """Yield the name nodes that end in `word`."""
        start = self._root.start_byte
        for match in re.finditer(re.escape(word.encode()) + rb"\b", self._root.text or b""):
            node = self._root.descendant_for_byte_range(start + match.start(), start + match.end())
            if node and (node.type in _NAMES or node.type in _MEMBER_NAMES):
                yield node

    def _path(self, name: Node) -> str:
        """Return the dotted path that ends at a name, such as `self.LIMIT`."""
        return joined("", dotted(text_of(_qualified(name)).replace("->", ".")))

    def _meanings(self, name: Node, path: str, *, or_inherited: bool = False) -> list[str]:
        """Return the full names that a path may mean where it stands."""
        own_class = _OWN_CLASS.match(path)
        if not own_class and self._locals.is_local(_leftmost(_qualified(name))):
            return []
        path = path[own_class.end() :] if own_class else path
        scopes = self._scopes(name) if own_class else [*self._scopes(name), ""]
        found = [full for scope in scopes if (full := joined(scope, path)) in self._definitions]
        if found or not or_inherited:
            return found
        owner, _, member = path.rpartition(".")
        if self.is_variable(owner):  # It may be an object of one of this file's classes.
            path = member
        elif not (own_class or self._language.has_bare_members):
            return []
        return [full for full in self._definitions if full.endswith(f".{path}")]

    def _scopes(self, node: Node) -> list[str]:
        """Return the full names of the scopes around a node, the innermost first."""
        around = (self._full_names.get(ancestor) for ancestor in ancestors(node))
        parts = next(filter(None, around), "").split(".")
        return [".".join(parts[:length]) for length in range(len(parts), 0, -1) if parts[0]]

    def _setting_at(self, name: Node) -> Node | None:
        """Return the statement in which this use of a name changes its value, if it does."""
        if statement := _import_of(name):
            return statement
        variable = _qualified(name)
        target = _outermost(variable, _MEMBERS | _ELEMENTS)
        if setting := _assignment_to(target):
            defines_another = target == variable and setting in self._full_names
            return None if defines_another else setting
        # A method that is called for its effect, as in `LIMITS.update(…)`.
        call = _outermost(variable, _MEMBERS | _ELEMENTS | _CALLS)
        holder = call.parent.type if call.parent else ""
        is_a_statement = holder in _STATEMENT_PARENTS or holder in self._language.blocks
        is_a_call = call.type in _CALLS and field_of(variable) not in ("function", "name", "method")
        return call if is_a_statement and is_a_call and self._runs_on_loading(call) else None

    def _is_of_an_instance(self, use: Node, name: str) -> bool:
        """Whether a name is used as one object's field, and not as the class's."""
        for node in self._definitions[name]:
            if any(text_of(part) == "static" for part in _modifiers(node, self._language)):
                return False
        if self._path(use).startswith(("self.", "this.")):
            return True
        declarations = (one for node in self._definitions[name] for one in (node, *ancestors(node)))
        is_a_field = any(one.type == "field_declaration" for one in declarations)
        return is_a_field and self._function_of(use) is not None

    def _sets_a_default(self, setting: Node) -> bool:
        """Whether a constructor sets a field to something other than one of its arguments."""
        function = self._function_of(setting)
        if function is None or not _is_constructor(function):
            return False
        return not self._locals.is_local(code_in(setting)[-1])

    def _with_its_locals(self, setting: Node) -> Node:
        """Return the whole initializer if a statement in one takes its value from local variables."""
        function = self._function_of(setting)
        if function and _is_initializer(function):
            if any(map(self._locals.is_local, _leaves([setting]))):
                return function
        return setting

    def _runs_on_loading(self, node: Node) -> bool:
        function = self._function_of(node)
        return function is None or _is_initializer(function)

    def _function_of(self, node: Node) -> Node | None:
        return next((one for one in ancestors(node) if one.type in self._language.functions), None)


def _leaves(nodes: list[Node]) -> Iterator[Node]:
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if node.named_child_count:
            stack += reversed(node.named_children)
        else:
            yield node


def _is_a_use(node: Node) -> bool:
    """Whether a node names something that exists, unlike a keyword argument or an object's key."""
    if _qualified(node) != node:
        return node.type in _NAMES or node.type in _MEMBER_NAMES
    is_indexed = node.parent is not None and node.parent.type in _ELEMENTS
    return node.type in _NAMES and (is_indexed or field_of(node) not in ("name", "method"))


def _qualified(name: Node) -> Node:
    """Return `a.b` for the `b` in it, and any other name as it is."""
    parent = name.parent
    is_a_member = parent and parent.type in _MEMBERS and parent.children[0] != name
    return parent if parent and is_a_member else name


def _leftmost(node: Node) -> Node:
    while node.type in _MEMBERS:
        node = node.children[0]
    return node


def _outermost(node: Node, kinds: set[str]) -> Node:
    """Return the longest chain of these kinds that starts with `node`."""
    while node.parent and node.parent.type in kinds and node.parent.children[0] == node:
        node = node.parent
    return node


def _assignment_to(target: Node) -> Node | None:
    """Return the node that assigns to, increments or deletes `target`, if its parent does."""
    while target.parent and target.parent.type in _TARGET_LISTS:
        target = target.parent
    parent = target.parent
    if parent is None:
        return None
    if parent.type in _ASSIGNMENTS:
        return parent if parent.children[0] == target else None
    return parent if any(child.type in _UPDATES for child in parent.children) else None


def _import_of(name: Node) -> Node | None:
    """Return the statement `from a import name` at the top of a Python file, if that is its place."""
    imported = name.parent if name.parent and name.parent.type == "dotted_name" else name
    if field_of(imported) == "alias" and imported.parent:
        imported = imported.parent
    statement = imported.parent
    if statement is None or statement.type != "import_from_statement":
        return None
    is_in_a_body = any(node.type.endswith("_definition") for node in ancestors(statement))
    return statement if field_of(imported) == "name" and not is_in_a_body else None


def _mentions(node: Node, word: str) -> bool:
    return re.search(rf"\b{re.escape(word)}\b", text_of(node)) is not None


def _modifiers(definition: Node, language: Language) -> list[Node]:
    """Return the nodes that open a definition, one level deep, as Java groups its keywords."""
    shared, own = extent(definition, language)
    return [part for node in (*shared, *own) for part in (node, *node.children)]


def _is_constructor(function: Node) -> bool:
    name = function.child_by_field_name("name")
    is_named_so = name is not None and text_of(name) in ("__init__", "constructor")
    return is_named_so or function.type == "constructor_declaration"


def _is_initializer(function: Node) -> bool:
    """Whether a function runs when its file is loaded: a static block, or Go's `init`."""
    if function.type == "constructor_declaration":
        return any(text_of(child) == "static" for child in code_in(function))
    if function.type == "function_declaration":
        return text_of(function).startswith("func init(")
    return function.type in ("static_initializer", "class_static_block")
