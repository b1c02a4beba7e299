"""Writing frontmatter: a new document, or single keys of an existing one with every other byte kept."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from pensieve.bank import frontmatter
from pensieve.bank.files import line_end, split_lines


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", text):
            return self.represent_scalar(
                "tag:yaml.org,2002:timestamp", text
            )  # Bare, as people write dates.
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"'
        )


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(key: str, value: object, indent: str = "") -> str:
    """One `key: value` as YAML lines. Short lists stay on one line; a mapping gets a line a key."""
    if (
        isinstance(value, dict)
        and value
        and all(isinstance(k, str) and re.fullmatch(r"[a-z_]+", k) for k in value)
    ):
        return f"{indent}{key}:\n" + "".join(
            dump(name, item, indent + "  ") for name, item in value.items()
        )
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"{indent}{key}:\n" + "".join(f"{indent}  - {_flow(item)}\n" for item in value)
    return f"{indent}{key}: {_flow(value)}\n"


def _flow(value: object) -> str:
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
    """A new note. Keys whose value is None are left out."""
    header = "".join(dump(key, value) for key, value in values.items() if value is not None)
    return f"---\n{header}---\n\n{body.strip(chr(10))}\n"


def update(raw: str, changes: Mapping[str, object]) -> str:
    """Set keys, where `a.b` is the key `b` inside `a`. A value of None removes its key."""
    parts, end = frontmatter.split(raw), line_end(raw)
    lines = split_lines(parts.header)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += end
    for key, value in changes.items():
        lines = _set(lines, key.split("."), value, "", end)
    return (
        (parts.opening or f"---{end}")
        + "".join(lines)
        + (parts.closing or f"---{end}")
        + parts.body
    )


def with_body(raw: str, body: str) -> str:
    parts = frontmatter.split(raw)
    return (
        parts.opening
        + parts.header
        + parts.closing
        + f"\n{body.strip()}\n".replace("\n", line_end(raw))
    )


def _set(lines: list[str], path: list[str], value: object, indent: str, end: str) -> list[str]:
    start, stop = _span(lines, path[0], indent)
    old = lines[start:stop]
    match = frontmatter.KEY.match(old[0]) if old else None
    key, written = (match[2], match[3].strip()) if match else (path[0], "")
    if len(path) > 1 and len(old) > 1 and written[:1] in ("", "#"):
        inner = next(
            (m[1] for line in old[1:] if (m := frontmatter.KEY.match(line))), indent + "  "
        )
        return [*lines[: start + 1], *_set(old[1:], path[1:], value, inner, end), *lines[stop:]]
    if len(path) > 1:
        existing: Any = next(iter((yaml.safe_load("".join(old)) or {}).values()), None)
        merged = {**(existing if isinstance(existing, dict) else {}), path[1]: value}
        value = {name: item for name, item in merged.items() if item is not None} or None
    new = [] if value is None else dump(key, value, indent).split("\n")[:-1]
    if new and (
        comment := re.fullmatch(r"""(?:"[^"]*"|'[^']*'|[^#"']*?)(\s+#.*)""", f" {written}".strip())
    ):
        new[0] += comment[1]
    return [*lines[:start], *(line + end for line in new), *lines[stop:]]


def _span(lines: list[str], key: str, indent: str) -> tuple[int, int]:
    """The lines of a key's value. For a missing key, the empty span at the end."""
    for start, line in enumerate(lines):
        match = frontmatter.KEY.match(line)
        if match and match[1] == indent and match[2].lower() == key:
            stop = start + 1
            for number in range(start + 1, len(lines)):
                text = lines[number].strip()
                if text and not text.startswith("#"):
                    if not lines[number].startswith(
                        (f"{indent} ", f"{indent}\t", f"{indent}-", f"{indent}]")
                    ):
                        break
                    stop = number + 1
            return start, stop
    return len(lines), len(lines)
