"""Converting a JSON Schema to the strict form that servers can enforce while they generate."""

from typing import Any

from pensieve.engines import schemas
from pensieve.engines.schemas import Schema

_ALTERNATIVES = ("anyOf", "oneOf")
_SHAPES = {"type", "enum", "const", "$ref", *_ALTERNATIVES}
_NOT_SENT = {"$defs", "definitions", "$schema", "$id", "$anchor", "$comment"}
# Each of these lets in keys or items that closing the schema would shut out.
_OPEN_ENDED = {
    "patternProperties",
    "unevaluatedProperties",
    "prefixItems",
    "allOf",
    "if",
    "dependentSchemas",
    "dependencies",
    "$dynamicRef",
}
_PLAIN = {"properties", "required", "additionalProperties", "items", "title", "description"}


class _Open(Exception):
    """The schema cannot be closed without changing what it asks for."""


def closed(schema: Schema) -> dict[str, Any] | None:
    """Return the schema with no extra keys allowed, and every reference under `$defs`.

    Returns None if it has no such form: a map, a value of any type, or a recursive shape.
    """
    closer = _Closer(schema)
    try:
        result = closer.close(schema)
    except (_Open, RecursionError):
        return None
    return {**result, "$defs": closer.definitions} if closer.definitions else result


def is_plain(node: Schema) -> bool:
    """Whether a closed schema has no optional field and no bound, as strict modes demand."""
    properties = node.get("properties", {})
    if node.keys() - _PLAIN - {"type", "enum", "anyOf", "$ref", "$defs"}:
        return False
    if set(node.get("required", ())) != set(properties):
        return False
    inner = [*properties.values(), *node.get("$defs", {}).values(), *node.get("anyOf", ())]
    if "items" in node:
        inner.append(node["items"])
    return all(map(is_plain, inner))


class _Closer:
    def __init__(self, root: Schema) -> None:
        self.definitions: dict[str, Any] = {}
        self._root = root
        self._names: dict[str, str] = {}
        self._entered: set[str] = set()

    def close(self, node: object) -> dict[str, Any]:
        if not isinstance(node, dict) or node.keys() & _OPEN_ENDED or not node.keys() & _SHAPES:
            raise _Open
        result = {key: value for key, value in node.items() if key not in _NOT_SENT}
        if node.keys() & {"$ref", *_ALTERNATIVES} and "properties" in node:
            raise _Open
        if "$ref" in node:
            return result | {"$ref": f"#/$defs/{self._define(node['$ref'])}"}
        for key in node.keys() & _ALTERNATIVES:
            result[key] = [self.close(option) for option in node[key]]
        declared = node.get("type", [])
        types = [declared] if isinstance(declared, str) else declared
        if "object" in types:
            result |= {"properties": self._properties(node), "additionalProperties": False}
        if "array" in types:
            result["items"] = self.close(node.get("items"))
        fixed = (node.get("const"), *node.get("enum", ()))
        if any(isinstance(value, dict | list) for value in fixed):
            raise _Open
        return result

    def _properties(self, node: Schema) -> dict[str, Any]:
        properties = node.get("properties", {})
        # JSON Schema allows extra keys by default. Assume none are wanted unless it says so.
        more = node.get("additionalProperties", not properties)
        if more is not False or set(node.get("required", ())) - set(properties):
            raise _Open
        return {name: self.close(shape) for name, shape in properties.items()}

    def _define(self, reference: str) -> str:
        if reference in self._entered:
            raise _Open
        if reference not in self._names:
            name = reference.rpartition("/")[2]
            if not name.isidentifier() or name in self._names.values():
                name = f"shape-{len(self._names)}"
            self._names[reference] = name
            self._entered.add(reference)
            self.definitions[name] = self.close(schemas.resolve(self._root, reference))
            self._entered.remove(reference)
        return self._names[reference]
