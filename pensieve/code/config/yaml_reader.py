"""Read YAML from its nodes. No object is constructed, so any tag will do and `on` stays a word."""

import json

import yaml

from pensieve.code.config.config_file import LIST, MAPPING, Value, scalar

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STANDARD = "tag:yaml.org,2002:"
_MAX_DEPTH = 200


def read(text: str) -> list[Value]:
    """Return the file's documents. Raises ValueError if it is not valid."""
    try:
        _check_depth(text)
        return [_value(node, {}) for node in yaml.compose_all(text, Loader=_LOADER)]
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _check_depth(text: str) -> None:
    """Refuse nesting that would overflow the stack of the C composer."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise ValueError("The nesting is too deep.")


def _value(node: yaml.Node, seen: dict[yaml.Node, Value]) -> Value:
    """Return the node's value. Its aliases share it, and are never expanded."""
    if node not in seen:
        is_scalar = isinstance(node, yaml.ScalarNode)
        seen[node] = _scalar(node) if is_scalar else _collection(node, seen)
    return seen[node]


def _scalar(node: yaml.Node) -> Value:
    """Return a scalar's value. A number keeps its text, since 3.10 and 3.1 may be two versions."""
    tag = node.tag.removeprefix(_STANDARD)
    if tag in ("str", "timestamp"):
        return scalar(node.value)
    if tag == "null":
        return scalar(None)
    if tag in ("bool", "int", "float"):
        return Value(node.value.lower())
    return Value(f"{tag} {json.dumps(node.value)}")


def _collection(node: yaml.Node, seen: dict[yaml.Node, Value]) -> Value:
    is_list = isinstance(node, yaml.SequenceNode)
    value = Value(LIST if is_list else MAPPING)
    if node.tag not in (f"{_STANDARD}seq", f"{_STANDARD}map"):
        value.label += f" {node.tag}"
    for index, entry in enumerate(node.value):
        first, last = (entry, entry) if is_list else entry
        if not is_list and first.tag == f"{_STANDARD}merge":
            _merge(value, _value(last, seen))
            continue
        key = str(index) if is_list else _key(first, seen)
        value.children[key] = _value(last, seen)
        line = first.start_mark.line + 1
        value.spans[key] = [(line, max(line, _last_line(last)))]
    return value


def _key(node: yaml.Node, seen: dict[yaml.Node, Value]) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else _value(node, seen).digest


def _merge(value: Value, merged: Value) -> None:
    """Apply `<<`, which supplies the keys that a mapping lacks."""
    for source in merged.children.values() if merged.label == LIST else [merged]:
        value.children = source.children | value.children
        value.spans = source.spans | value.spans


def _last_line(node: yaml.Node) -> int:
    """Return the line on which the node's text ends. A block's own mark is at whatever follows it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1] if isinstance(node, yaml.SequenceNode) else node.value[-1][1]
    return int(node.end_mark.line) + bool(node.end_mark.column)
