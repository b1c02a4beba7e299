"""JSON Schemas: writing one, checking a user's own, and validating a value against one."""

from collections.abc import Iterator, Mapping
from typing import Any

from pensieve.engines.base import EngineError
from pensieve.errors import InputError

Schema = Mapping[str, Any]
TEXT = {"type": "string"}


def record(**fields: Schema) -> dict[str, Any]:
    """Return the schema of an object with just these fields."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def many(item: Schema) -> dict[str, Any]:
    return {"type": "array", "items": item}


CITATIONS = many(record(id=TEXT, quote=TEXT))

_REFERRING = ("$ref", "$dynamicRef")
_BOUNDS = (
    ("minimum", "maximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
)


def check_own(schema: object) -> dict[str, Any]:
    """Return a user's schema, or raise if it is invalid, impossible or has an external `$ref`."""
    import jsonschema

    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise InputError('The schema must be a JSON Schema with "type": "object" at its top.')
    try:
        _validator(schema).check_schema(schema)
        for reference in _references(schema):
            resolve(schema, reference)
        _check_possible(schema, schema, "$", set())
    except jsonschema.SchemaError as error:
        raise InputError(
            f"The schema is not valid at {error.json_path}: {error.message}."
        ) from None
    except RecursionError:
        raise InputError(
            "Nothing can fit the schema: it requires itself, or is nested too deeply."
        ) from None
    return schema


def resolve(schema: Schema, reference: str) -> Any:
    """Return the part of `schema` that a `$ref` names."""
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if not reference.startswith("#"):
        raise InputError(
            f"The schema refers to {reference}. Only references within it (#/…) are followed."
        )
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    try:
        target = resolver.lookup(reference).contents
    except (Unresolvable, ValueError, TypeError):
        target = None
    if not isinstance(target, dict | bool):
        raise InputError(f"The schema has a reference that leads nowhere: {reference}.")
    return target


def misfit(value: object, schema: Schema) -> str | None:
    """Describe where and how `value` violates the schema, or return None if it is valid."""
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator(schema)(schema, registry=Registry()).iter_errors(value))
    except (Unresolvable, RecursionError) as failure:
        raise InputError(f"The schema has a reference that leads nowhere: {failure}.") from None
    if error is None:
        return None
    message = error.message
    if len(message) > 200:  # Cut the middle: it starts with the value and ends with the fault.
        message = f"{message[:100]} … {message[-100:]}"
    return f"at {error.json_path}: {message}"


def validate(value: object, schema: Schema) -> None:
    """Raise EngineError if a reply violates the schema. Servers enforce it partly or not at all."""
    if fault := misfit(value, schema):
        raise EngineError(f"The LLM's reply does not fit the schema {fault}.")


def _validator(schema: Schema) -> Any:
    """Return the validator class for the draft that the schema names, else for the latest."""
    from jsonschema import Draft202012Validator
    from jsonschema.validators import validator_for

    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    return validator_for(schema, default=Draft202012Validator)


def _references(schema: Schema) -> Iterator[str]:
    """Yield the references in a schema, and in every schema inside it."""
    from referencing import Resource
    from referencing.jsonschema import DRAFT202012

    waiting = [Resource.from_contents(schema, default_specification=DRAFT202012)]
    while waiting:
        part = waiting.pop()
        if isinstance(part.contents, dict):
            yield from (part.contents[key] for key in _REFERRING if key in part.contents)
            waiting += part.subresources()


def _check_possible(root: Schema, node: Any, path: str, passed: set[str]) -> None:
    """Raise InputError if a required part of the schema plainly contradicts itself."""
    if node is True:
        return
    if node is False or node.get("enum") == []:
        raise InputError(f"Nothing can fit the schema: {path} is required but not allowed.")
    for low, high in _BOUNDS:
        if low in node and high in node and node[low] > node[high]:
            raise InputError(f"Nothing can fit the schema: at {path}, {low} is above {high}.")
    if "$ref" in node and node["$ref"] not in passed:
        _check_possible(root, resolve(root, node["$ref"]), path, passed)
        passed.add(node["$ref"])
    if node.get("type") != "object":
        return
    other = True if "patternProperties" in node else node.get("additionalProperties", True)
    for name in node.get("required", ()):
        _check_possible(root, node.get("properties", {}).get(name, other), f"{path}.{name}", passed)
