"""How far a definition reaches beyond its own node."""

from tree_sitter import Node

from pensieve.code.syntax.language import Language
from pensieve.code.syntax.parts import Part, code_in, is_comment, text_of


def extent(node: Node, language: Language) -> tuple[list[Node], list[Node]]:
    """Return the keywords that a definition shares with others, and the nodes that are its own.

    In `const a = 1, b = 2`, the definition `b` shares `const`, which is not on its lines.
    Its own nodes are its attributes, its keywords, the node itself and its heredocs.
    """
    shared: list[Node] = []
    own = [node]
    is_first = True
    while (parent := node.parent) and parent.type in language.wrappers:
        opening = _opening(parent, node.type)
        is_first = is_first and parent.children[len(opening)] == node
        if is_first:
            own = opening + own
        else:
            shared = opening + shared
        node = parent
    sibling = node.prev_sibling
    while sibling and (sibling.type in language.attributes or is_comment(sibling)):
        own.insert(0, sibling)
        sibling = sibling.prev_sibling
    own += _heredocs_after(node)
    return _without_comments(shared), _without_comments(own)


def counted_from(node: Node, language: Language) -> list[Part]:
    """Return what sets the value of an enum member that has none: the last stated value, and the distance."""
    if node.type not in language.numbered or node.parent is None:
        return []
    members = [member for member in code_in(node.parent) if member.type not in language.attributes]
    if _is_a_union(members):
        return []
    position = members.index(node)
    for distance, member in enumerate(reversed(members[: position + 1])):
        if value := member.child_by_field_name("value"):
            if "iota" in text_of(value):  # Go counts from the start of the group.
                return [*member.children_by_field_name("type"), value, str(position)]
            return [value, str(distance)] if distance else []
    return [str(position)]


def _is_a_union(members: list[Node]) -> bool:
    """Whether these are Rust variants that hold data and state no value, so none has a number."""
    holds_data = any(member.child_by_field_name("body") for member in members)
    return holds_data and not any(member.child_by_field_name("value") for member in members)


def _opening(parent: Node, kind: str) -> list[Node]:
    """Return the children that come before the first one of this kind, or before a group's parenthesis."""
    opening = []
    for child in parent.children:
        if child.type in (kind, "("):
            break
        opening.append(child)
    return opening


def _heredocs_after(node: Node) -> list[Node]:
    """Return the bodies of Ruby heredocs, which follow the statement that opens them."""
    while node.next_sibling is None and node.parent:
        node = node.parent
    bodies = []
    sibling = node.next_sibling
    while sibling and (sibling.type == "heredoc_body" or is_comment(sibling)):
        bodies.append(sibling)
        sibling = sibling.next_sibling
    return bodies


def _without_comments(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not is_comment(node)]
