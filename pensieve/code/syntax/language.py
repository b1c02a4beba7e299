"""What must be known of a language. Sets of node types are written as words in a string."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

from pensieve.code.syntax.parts import Rewrite, code_in

if TYPE_CHECKING:
    from tree_sitter import Node


class Language:
    """One row of the table in `languages`.

    To find definitions. Each entry is a node type, or `type:field` if its name is not in `name`:
        functions   Definitions whose insides are local. A function without a name only hides its locals.
        types       Definitions that count anywhere.
        variables   Definitions that count outside functions, or when their value is a function.
        scopes      Nodes that only lend their name to what they hold.
    To tell how far a definition reaches:
        wrappers    Parents whose opening belongs to it, such as `export`.
        attributes  Siblings before it that belong to it.
        numbered    Members that take their value from their position, unless they state one.
        replacing   Definitions that replace an earlier one of their name, so their order counts.
    To follow a name to its definition:
        constants         Those of the `types` that hold a value.
        declarations      Nodes that declare a parameter or a local variable.
        has_block_scope   A local variable ends with its block, not with its function.
        has_bare_members  A member of a type can be named without the type or `self`.
        names_in_text     For nodes that the grammar leaves as text, a pattern for the names in it.
    To turn it into tokens:
        literals    Nodes in which every character counts, apart from the `holes` of code in them.
        blocks      Nodes whose children are statements, which may end in a `;` or a new line.
        tuples      Nodes in which a lone trailing comma has a meaning.
        precedence  Operators and node types, loosest first. See `parentheses`.
        rewrites    For node types that can be spelled in several ways, a function that picks one.
    To parse:
        grammar     The module and the function that give the tree-sitter grammar.
        prepare     Gives the text to hash and the text to parse, which are of one length.
        is_lenient  The grammar fails on valid files, so only errors within a definition count.
        skips_else  The grammar leaves what follows `#else` as text.
    """

    def __init__(
        self,
        grammar: str,
        suffixes: str,
        *,
        functions: str,
        types: str = "",
        variables: str = "",
        scopes: str = "",
        wrappers: str = "",
        attributes: str = "",
        numbered: str = "",
        replacing: str = "",
        constants: str = "",
        declarations: str = "",
        has_block_scope: bool = True,
        has_bare_members: bool = False,
        names_in_text: Mapping[str, str] = MappingProxyType({}),
        literals: str = "",
        holes: str = "",
        blocks: str = "",
        tuples: str = "",
        precedence: tuple[str, ...] = (),
        rewrites: Mapping[str, Rewrite] = MappingProxyType({}),
        prepare: Callable[[bytes], tuple[bytes, bytes]] | None = None,
        is_lenient: bool = False,
        skips_else: bool = False,
    ) -> None:
        self.grammar = grammar
        self.suffixes = suffixes.split()
        self.functions = _name_fields(functions)
        self.variables = _name_fields(variables)
        self.scopes = _name_fields(scopes)
        self.name_fields = self.functions | _name_fields(types) | self.variables | self.scopes
        self.wrappers = set(wrappers.split())
        self.attributes = set(attributes.split())
        self.numbered = set(numbered.split())
        self.replacing = set(replacing.split())
        self.constants = set(constants.split())
        self.declarations = set(declarations.split())
        self.has_block_scope = has_block_scope
        self.has_bare_members = has_bare_members
        self.names_in_text = names_in_text
        self.literals = set(literals.split())
        self.holes = set(holes.split())
        self.blocks = set(blocks.split())
        self.tuples = set(tuples.split())
        self.ranks = {word: rank for rank, level in enumerate(precedence) for word in level.split()}
        self.rewrites = {kind: rewrites[kinds] for kinds in rewrites for kind in kinds.split()}
        self.prepare = prepare
        self.is_lenient = is_lenient
        self.skips_else = skips_else

    def holds_function(self, variable: "Node") -> bool:
        return any(value.type in self.functions for value in code_in(variable)[-1:])


def _name_fields(entries: str) -> dict[str, str]:
    """Return the field that holds the name, for each node type."""
    fields = {}
    for entry in entries.split():
        kind, _, field = entry.partition(":")
        fields[kind] = field or "name"
    return fields
