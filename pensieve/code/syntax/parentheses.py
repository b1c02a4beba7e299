"""Drop the parentheses that do not change how an expression is read. Formatters add and remove those."""

from tree_sitter import Node

from pensieve.code.syntax.parts import Part, code_in, kind_of

_GROUPS = ("parenthesized_expression", "parenthesized_type")
_BINARY = ("binary_expression", "binary_operator", "boolean_operator")
_CONDITIONS = ("if_statement", "while_statement")
_ASSOCIATIVE = ("&&", "||", "??", "and", "or", "union_type", "intersection_type")
_RIGHT_TO_LEFT = set(
    """** lambda conditional_expression not_operator unary_operator unary_expression
    await_expression arrow_function assignment_expression augmented_assignment_expression
    yield_expression ternary_expression function_type constructor_type conditional_type
    index_type_query readonly_type type_assertion""".split()
)
_DELIMITERS = ("[", "?", "if", "as", "satisfies")  # What follows one needs no parentheses.
_CHAINS = ("member_expression", "subscript_expression", "call_expression")


def without_redundant(parent: Node, parts: list[Part], ranks: dict[str, int]) -> list[Part]:
    """Return the parts of `parent`, with one pair of parentheses where any is needed, and no others."""
    kept: list[Part] = []
    for index, part in enumerate(parts):
        if isinstance(part, str) or part.type not in _GROUPS:
            kept.append(part)
            continue
        while part.type in _GROUPS and len(inner := code_in(part)) == 1:
            part = inner[0]
        is_delimited = index > 0 and kind_of(parts[index - 1]) in _DELIMITERS
        is_needed = not is_delimited and _binds_looser(part, parent, index, ranks)
        kept += ["(", part, ")"] if is_needed or _is_special(part, parent, index) else [part]
    return kept


def _binds_looser(inner: Node, parent: Node, index: int, ranks: dict[str, int]) -> bool:
    """Whether `inner` would come apart if it stood bare as the parent's part number `index`."""
    operator = _operator(parent)
    inner_rank, outer_rank = ranks.get(_operator(inner)), ranks.get(operator)
    if inner_rank is None or outer_rank is None:
        return False
    if inner_rank != outer_rank:
        return inner_rank < outer_rank
    if operator in _ASSOCIATIVE:
        return False
    if operator in _RIGHT_TO_LEFT:
        return index == 0
    return index > 0 or operator == "comparison_operator"  # Python reads `a < b < c` as a chain.


def _is_special(inner: Node, parent: Node, index: int) -> bool:
    """Whether JavaScript needs the parentheses for a reason other than precedence."""
    if parent.type in _CONDITIONS:  # `if (a) ++b` is not `if (a++) b`.
        return any(child.type == "expression_statement" for child in parent.children)
    if inner.type == "sequence_expression":  # `f((a, b))`
        return not parent.type.endswith("_statement")
    if inner.type == "object":  # `() => ({})`
        return parent.type == "arrow_function"
    return index == 0 and parent.type in _CHAINS and _is_optional_chain(inner)  # `(a?.b).c`


def _is_optional_chain(node: Node) -> bool:
    while node.type in _CHAINS:
        if node.children[1].type in ("optional_chain", "?."):
            return True
        node = node.children[0]
    return False


def _operator(node: Node) -> str:
    """Return the key of a node in a precedence table."""
    operator = node.child_by_field_name("operator") if node.type in _BINARY else None
    return (operator or node).type
