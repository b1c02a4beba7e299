"""Changing one setting of `config.toml`, with its comments and every other byte kept."""

import json
import re
import tomllib

from pensieve.bank.files import line_end, normalise, split_lines
from pensieve.errors import InputError

_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s#]+)"""


def with_setting(raw: str, table: str, key: str, value: bool | str) -> str:
    written = json.dumps(value, ensure_ascii=False)
    edited = _edited(raw, table, key, written)
    try:
        tables = {name.lower(): found for name, found in tomllib.loads(normalise(edited)).items()}
        is_set = {name.lower(): found for name, found in tables[table].items()}[key] == value
    except (tomllib.TOMLDecodeError, KeyError, AttributeError):
        is_set = False
    if not is_set:
        raise InputError(
            f"config.toml has `{table}` in a form that cannot be edited safely. "
            f"Set `{key} = {written}` under [{table}] by hand."
        )
    return edited


def _edited(raw: str, table: str, key: str, written: str) -> str:
    lines, end = split_lines(raw), line_end(raw)
    current = ""
    home: tuple[int, str] | None = None  # The line after which a new key goes, and its prefix.
    for at, line in enumerate(lines):
        if header := re.match(r"\s*\[\s*([\w.-]+)\s*\]", line):
            current = header[1].lower()
            home = (at, "") if current == table else home
        elif setting := re.match(rf"(\s*([\w.]+)\s*=\s*){_VALUE}", line):
            name = f"{current}.{setting[2]}".lower().lstrip(".")
            if name == f"{table}.{key}":
                lines[at] = setting[1] + written + line[setting.end() :]
                return "".join(lines)
            if name.startswith(f"{table}."):
                home = (at, "" if current else f"{table}.")
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += end
    if home is None:
        lines += [end] if lines else []
        return "".join([*lines, f"[{table}]{end}{key} = {written}{end}"])
    lines.insert(home[0] + 1, f"{home[1]}{key} = {written}{end}")
    return "".join(lines)
