"""Setting one key of a TOML text, keeping its comments and all other bytes."""

import json
from collections.abc import MutableMapping, Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pensieve.bank.files import line_end
from pensieve.errors import InputError


def with_setting(raw: str, table: str, key: str, value: bool | str) -> str:
    """Return the text of `config.toml` with one setting changed."""
    try:
        return with_key(raw, [table, key], value)
    except ValueError:
        raise InputError(
            f"config.toml has `{table}` in a form that cannot be edited safely. "
            f"Set `{key} = {json.dumps(value, ensure_ascii=False)}` under [{table}] by hand."
        ) from None


def with_key(raw: str, path: Sequence[str], value: object) -> str:
    """Return the TOML with the key at `path` set, or removed if `value` is None.

    Keys match in any case. Raises ValueError if the text cannot be edited safely.
    """
    end = line_end(raw)
    if raw.replace(end, "\n").replace("\n", end) != raw:
        end = "\n"  # Mixed line ends stay as they are.
    source = raw.replace(end, "\n")  # tomlkit ends the lines that it adds with LF.
    try:
        document = tomlkit.parse(source)
        if document.as_string() != source:
            raise ValueError("tomlkit would reorder its tables")
        _set(document, path, value)
        edited = document.as_string()
        tomlkit.parse(edited)
    except (TOMLKitError, RecursionError) as error:
        raise ValueError(str(error)) from None
    return edited.replace("\n", end)


def _set(table: MutableMapping[str, Any], path: Sequence[str], value: object) -> None:
    key = next((name for name in table if name.lower() == path[0]), path[0])
    if len(path) == 1 and value is None:
        table.pop(key, None)
    elif len(path) == 1:
        table[key] = value
    elif key in table:
        if not isinstance(table[key], MutableMapping):
            raise ValueError(f"{key} is not a table")
        _set(table[key], path[1:], value)
    elif value is not None:
        _set(table.setdefault(key, tomlkit.table()), path[1:], value)
