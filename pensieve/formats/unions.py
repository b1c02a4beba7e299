"""A model's frontmatter under git's merge by union, which keeps a changed line from each branch."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from pensieve.bank.files import line_end, split_lines
from pensieve.bank.note import BRANCHES, DOUBLED
from pensieve.formats import frontmatter

_BUFFER = "# Pensieve wrote the keys from `engine` on."
_KEY = re.compile(r"(?m)^ *[a-z_]+(?=:)")


def joined(parts: frontmatter.Parts, path: str) -> dict[str, Any]:
    """Return the values of a model's header that take both branches' lines into account."""
    doubled = [key for key, times in Counter(_KEY.findall(parts.header)).items() if times > 1]
    doubled = [key for key in doubled if not key.startswith(" ")]
    if not doubled:
        return {}

    def each(key: str) -> list[Any]:
        lines = re.findall(rf"(?m)^{key}: .*\n", parts.header)
        return [frontmatter.read(parts._replace(header=one), path).values.get(key) for one in lines]

    values: dict[str, Any] = {DOUBLED: doubled, BRANCHES: list(dict.fromkeys(each("content_hash")))}
    for key in {"sources", "source_tags"}.intersection(doubled):
        items = [item for listed in each(key) if isinstance(listed, list) for item in listed]
        values[key] = [item for at, item in enumerate(items) if item not in items[:at]]
    return values


def without_repeats(raw: str, keys: Collection[str]) -> str:
    """Return the file with only the last line for each of these keys, where each takes one line."""
    parts = frontmatter.split(raw)
    lines = split_lines(parts.header)
    names = [line.partition(": ")[0] for line in lines]
    kept = (
        line
        for at, line in enumerate(lines)
        if names[at] not in keys or names[at] not in names[at + 1 :]
    )
    return parts._replace(header="".join(kept)).joined()


def with_buffer(raw: str) -> str:
    """Return the file with two lines that never change at the end of its YAML header.

    Git joins conflicts that are fewer than four lines apart. Without these, one in the header and
    one in the first claims would become one, and the header's closing line would be doubled.
    """
    parts = frontmatter.split(raw)
    lines = split_lines(parts.header)
    last = [line for line in lines if line.startswith("stale_rule: ")]
    if not last:
        return raw
    others = (line for line in lines if line not in last and line.rstrip() != _BUFFER)
    return parts._replace(header="".join([*others, last[-1], _BUFFER + line_end(raw)])).joined()
