"""Writing frontmatter: a new note, or single keys of an existing one with all other bytes kept."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from pensieve.bank.files import line_end, split_lines
from pensieve.errors import InputError
from pensieve.formats import frontmatter
from pensieve.formats.frontmatter import KEY
from pensieve.record import Record

# A value, then the comment that follows it.
_COMMENT = re.compile(r"""(?:"[^"]*"|'[^']*'|(?:\s*+[^#"'\s])*+)(\s+#.*)""")


class BlockList(list[str]):
    """A list that is written with one item a line."""


class SpacedList(BlockList):
    """A list that is written with a blank line between its items."""


class OneLine(Record):
    """A value that is written on one line, however much it holds."""

    value: object


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", text):
            # Bare, as people write dates.
            return self.represent_scalar("tag:yaml.org,2002:timestamp", text)
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_multi_representer(BlockList, _Dumper.represent_list)


def dump(key: str, value: object, indent: str = "") -> str:
    """Return `key: value` as YAML. A list of scalars takes one line, and a mapping one for each key."""
    if isinstance(value, OneLine):
        return f"{indent}{key}: {_flow(value.value)}\n"
    if isinstance(value, dict) and value and all(map(_is_plain_key, value)):
        return f"{indent}{key}:\n" + "".join(
            dump(name, item, indent + "  ") for name, item in value.items()
        )
    if isinstance(value, list) and (
        isinstance(value, BlockList) or any(isinstance(item, dict) for item in value)
    ):
        gap = "\n" if isinstance(value, SpacedList) else ""
        return f"{indent}{key}:\n" + gap.join(f"{indent}  - {_flow(item)}\n" for item in value)
    return f"{indent}{key}: {_flow(value)}\n"


def _is_plain_key(key: object) -> bool:
    return isinstance(key, str) and re.fullmatch(r"[a-z_]+", key) is not None


def _flow(value: object) -> str:
    """Return a value as one line of YAML."""
    text = yaml.dump(
        value,
        Dumper=_Dumper,
        default_flow_style=True,
        allow_unicode=True,
        sort_keys=False,
        width=1 << 30,
    )
    return text.removesuffix("\n...\n").rstrip("\n")


def document(values: Mapping[str, object], body: str) -> str:
    """Return the text of a new note. Keys whose value is None are left out."""
    header = "".join(dump(key, value) for key, value in values.items() if value is not None)
    return f"---\n{header}---\n\n{body.strip(chr(10))}\n"


def update(raw: str, changes: Mapping[str, object]) -> str:
    """Return the note with keys set, where `a.b` is `b` inside `a`, and None removes a key.

    Raises InputError unless the result parses as the old header with just those changes.
    """
    parts, end = frontmatter.split(raw), line_end(raw)
    before = _read(parts)
    header = parts.header
    if header and not header.endswith(("\n", "\r")):
        header += end
    try:
        for key, value in changes.items():
            header = _with_key(parts._replace(header=header), key.split("."), value, end)
    except (yaml.YAMLError, ValueError):
        raise _unsafe(changes) from None
    opening = parts.opening or f"---{end}"
    updated = opening + header + (parts.closing or f"---{end}") + parts.body
    if not _changed_only(before, _read(frontmatter.split(updated)), changes):
        raise _unsafe(changes)
    return updated


def without_key(raw: str, key: str) -> str:
    """Return the note without a key, and without its frontmatter if that was all it held."""
    parts = frontmatter.split(raw)
    header = _with_key(parts, [key], None, line_end(raw))
    return parts._replace(header=header).joined() if header else parts.body


def with_body(raw: str, body: str) -> str:
    """Return the note with another body, in its own line-end style."""
    parts = frontmatter.split(raw)
    return parts._replace(body=f"\n{body.strip()}\n".replace("\n", line_end(raw))).joined()


def _with_key(parts: frontmatter.Parts, path: list[str], value: object, end: str) -> str:
    """Return the header with the key at `path` set or removed, in the syntax that it has."""
    plain = value.value if isinstance(value, OneLine) else value
    if parts.is_toml:
        from pensieve.bank import config_edits  # tomlkit takes 30 ms to import.

        return config_edits.with_key(parts.header, path, plain)
    lines = split_lines(parts.header)
    if frontmatter.first_statement(lines).lstrip().startswith("{"):
        return _set_in_braces(parts.header, path, plain)
    return "".join(_set_in_block(lines, path, value, parts.margin, end))


def _read(parts: frontmatter.Parts) -> frontmatter.Header:
    header = parts.header.replace("\r\n", "\n").replace("\r", "\n")
    return frontmatter.read(parts._replace(header=header), "The note")


def _changed_only(
    before: frontmatter.Header, after: frontmatter.Header, changes: Mapping[str, object]
) -> bool:
    """Whether the new header has the changes, and every other key as it was."""
    if after.error and not before.error:
        return False
    for key, value in changes.items():
        if "." not in key and isinstance(value, str | None) and after.values.get(key) != value:
            return False
    changed = {key.partition(".")[0] for key in changes}
    others = (before.values.keys() | after.values.keys()) - changed
    # Mending the one bad line changes how the rest is read, from line by line to YAML.
    was_mended = bool(before.error and not after.error)
    return was_mended or all(before.values.get(key) == after.values.get(key) for key in others)


def _unsafe(changes: Mapping[str, object]) -> InputError:
    return InputError(
        "The note's frontmatter is written in a way that cannot be changed safely, so it was left "
        f"as it is. Set {', '.join(changes)} by hand."
    )


def _set_in_block(
    lines: list[str], path: list[str], value: object, indent: str, end: str
) -> list[str]:
    """Return a YAML block's lines with the key at `path` set or removed, keeping its comment."""
    start, stop = _span(lines, path[0], indent)
    old = lines[start:stop]
    match = KEY.match(old[0]) if old else None
    key, written = (match[2], match[3].strip()) if match else (path[0], "")
    if len(path) > 1 and len(old) > 1 and written[:1] in ("", "#"):
        inner = next((m[1] for line in old[1:] if (m := KEY.match(line))), indent + "  ")
        return [
            *lines[: start + 1],
            *_set_in_block(old[1:], path[1:], value, inner, end),
            *lines[stop:],
        ]
    if len(path) > 1:
        existing = yaml.safe_load("".join(old))
        inside = next(iter(existing.values()), None) if isinstance(existing, dict) else None
        value = _merged(inside, path[1], value)
    new = [] if value is None else dump(key, value, indent).split("\n")[:-1]
    if new and (comment := _COMMENT.fullmatch(written)):
        new[0] += comment[1]
    return [*lines[:start], *(line + end for line in new), *lines[stop:]]


def _span(lines: list[str], key: str, indent: str) -> tuple[int, int]:
    """Return the range of lines that a key and its value take, or an empty range at the end.

    If the key is repeated, this is the last one, which is the one that YAML uses.
    """
    continued = tuple(indent + mark for mark in " \t-]}")
    for start in reversed(range(len(lines))):
        match = KEY.match(lines[start])
        if match and match[1] == indent and match[2].lower() == key:
            stop = start + 1
            for number in range(start + 1, len(lines)):
                text = lines[number].strip()
                if text and not text.startswith("#"):
                    if not lines[number].startswith(continued):
                        break
                    stop = number + 1
            return start, stop
    return len(lines), len(lines)


def _set_in_braces(header: str, path: list[str], value: object) -> str:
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
        value = _merged(values.get(path[0]), path[1], value)
    if at is None:
        return header if value is None else _appended(header, mapping, path[0], value)
    start, end = members[at]
    if value is not None:
        return header[: mapping.value[at][1].start_mark.index] + _json(value) + header[end:]
    if at:
        return header[: members[at - 1][1]] + header[end:]
    return header[:start] + header[members[1][0] if len(members) > 1 else end :]


def _merged(old: object, key: str, value: object) -> dict[str, Any] | None:
    """Return a copy of a mapping with one key set or removed, or None if that leaves it empty."""
    items = {**(old if isinstance(old, dict) else {}), key: value}
    return {name: item for name, item in items.items() if item is not None} or None


def _appended(header: str, mapping: yaml.Node, key: str, value: object) -> str:
    """Return a `{…}` header with a new last key, spaced like the one before it."""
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
