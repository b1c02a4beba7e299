"""Setting one key in frontmatter that is not a YAML block: in braces, as JSON is, or in TOML."""

import json
import re
import tomllib
from typing import Any

import yaml

from pensieve.bank.files import split_lines


def in_braces(header: str, path: list[str], value: object) -> str:
    """JSON is YAML too, so what is written here suits both. A value of None removes its key."""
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


def in_toml(header: str, path: list[str], value: object, end: str) -> str:
    """A key of the top table, which ends where the first named table begins."""
    key = ".".join(path)
    new = [] if value is None else [f"{key} = {_json(value)}{end}"]
    statements = _statements(header)
    tables = (at for at, text in enumerate(statements) if text.lstrip().startswith("["))
    top = next(tables, len(statements))
    for at, text in enumerate(statements[:top]):
        if re.match(rf"""(?i)\s*["']?{re.escape(key)}["']?\s*=""", text):
            return "".join([*statements[:at], *new, *statements[at + 1 :]])
    while top and not statements[top - 1].strip():
        top -= 1
    return "".join([*statements[:top], *new, *statements[top:]])


def merged(old: object, key: str, value: object) -> dict[str, Any] | None:
    """A mapping with one key set or removed, or None if that leaves it empty."""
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


def _statements(header: str) -> list[str]:
    """The lines of a TOML text, with those of a long string or array joined."""
    found: list[str] = []
    pending = ""
    for line in split_lines(header):
        pending += line
        may_close = pending == line or re.search(r"""\]|"{3}|'{3}""", line)
        if may_close and _is_toml(pending):
            found.append(pending)
            pending = ""
    return [*found, pending] if pending else found


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
