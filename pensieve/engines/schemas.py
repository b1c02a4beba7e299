"""JSON Schemas: the shapes that an LLM is asked for, and checking a user's own."""

from collections.abc import Iterator, Mapping
from typing import Any

from pensieve.engines.base import EngineError
from pensieve.errors import InputError

Schema = Mapping[str, Any]
TEXT = {"type": "string"}


def record(**fields: Schema) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def many(item: Schema) -> dict[str, Any]:
    return {"type": "array", "items": item}


_CITATIONS = many(record(id=TEXT, quote=TEXT))
_CITED = many(record(text=TEXT, citations=_CITATIONS))
ANSWER = record(claims=many(record(section=TEXT, text=TEXT, citations=_CITATIONS)))
OBSERVATIONS = record(
    topics=many(
        record(
            topic={"type": "integer"},
            claims=many(record(text=TEXT, until=TEXT, citations=_CITATIONS)),
        )
    )
)
FACTS = record(facts=many(record(text=TEXT, quote=TEXT)))
BRIEFING = record(
    outcome={"type": "string", "enum": ["answered", "partial", "unknown"]},
    known=_CITED,
    pitfalls=_CITED,
    path=_CITED,
    explore=many(TEXT),
)


def check_own(schema: object) -> dict[str, Any]:
    """A user's schema, if it is one that can be asked for and checked without the network."""
    import jsonschema

    if not isinstance(schema, dict) or schema.get("type") != "object":
        raise InputError('The schema must be a JSON Schema with "type": "object" at its top.')
    try:
        jsonschema.Draft202012Validator.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise InputError(
            f"The schema is not valid at {error.json_path}: {error.message}."
        ) from None
    if remote := [target for target in _references(schema) if not target.startswith("#")]:
        raise InputError(
            f"The schema refers to {remote[0]}. Only references within it (#/…) are followed."
        )
    return schema


def validate(value: object, schema: Schema) -> None:
    """The API enforces a schema's shape but not its bounds, and a stand-in for it may enforce nothing."""
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        jsonschema.Draft202012Validator(schema, registry=Registry()).validate(value)
    except jsonschema.ValidationError as error:
        raise EngineError(
            f"Claude's reply does not fit the schema at {error.json_path}: {error.message[:200]}."
        ) from None
    except (Unresolvable, RecursionError) as error:
        raise InputError(f"The schema has a reference that leads nowhere: {error}.") from None


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("$ref", "$dynamicRef") if isinstance(node.get(key), str))
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from _references(item)
