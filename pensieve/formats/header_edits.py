"""Setting one key in frontmatter that is written as JSON or as `{a: b}`."""

import json
from typing import Any

import yaml


def in_braces(header: str, path: list[str], value: object) -> str:
    """Return a `{…}` header with one key set, or removed if `value` is None.

    The value is written as JSON, which is also valid YAML.
    """
    mapping = yaml.compose(header, Loader=yaml.BaseLoader)
    if not isinstance(mapping, yaml.MappingNode) or not mapping.flow_style:
        raise ValueError("it is not one mapping in braces")
    members = [(key.start_mark.index, item.end_mark.index) for key, item in mapping.value]
    names = [str(key.value).lower() for key, _ in mapping.value]
    at = max((at for at, name in enumerate(names) if name == path[0]), default=None)
    if len(path) > 1:
        values = {str(key).lower(): item for key, item in yaml.safe_load(header).items()}
        value = merged(values.get(path[0]), path[1], value)
    if at is None:
        return header if value is None else _appended(header, mapping, path[0], value)
    start, end = members[at]
    if value is not None:
        return header[: mapping.value[at][1].start_mark.index] + _json(value) + header[end:]
    if at:
        return header[: members[at - 1][1]] + header[end:]
    return header[:start] + header[members[1][0] if len(members) > 1 else end :]


def merged(old: object, key: str, value: object) -> dict[str, Any] | None:
    """Return a copy of a mapping with one key set or removed, or None if that leaves it empty."""
    items = {**(old if isinstance(old, dict) else {}), key: value}
    return {name: item for name, item in items.items() if item is not None} or None


def _appended(header: str, mapping: yaml.Node, key: str, value: object) -> str:
    member = f"{_json(key)}: {_json(value)}"
    if not mapping.value:
        at = mapping.start_mark.index + 1
        return header[:at] + member + header[at:]
    last_key, last_value = mapping.value[-1]
    before = header[: last_key.start_mark.index]
    gap = before[len(before.rstrip()) :] or " "
    at = last_value.end_mark.index
    return f"{header[:at]},{gap}{member}{header[at:]}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
