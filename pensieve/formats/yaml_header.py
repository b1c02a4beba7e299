"""Parsing YAML frontmatter, a key at a time if it is not valid YAML."""

from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from pensieve.bank.files import Unreadable
from pensieve.formats.header_types import KEY, MAX_DEPTH, Header, Parts

_MAX_VALUES = 100_000
# Every scalar stays text, so the tag `no` is not False and the version `1.10` is not 1.1.
_TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(parts: Parts, name: str, *, typed: bool) -> Header:
    options = {} if typed else {"Loader": _TEXT_LOADER}
    try:
        _refuse_bombs(parts.header, name)
        data = YAMLHandler().load(parts.header, **options) or {}
    except (yaml.YAMLError, ValueError) as error:
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        line = getattr(getattr(error, "problem_mark", None), "line", 0)
        return Header(_by_line(parts), problem, parts.opening.count("\n") + line + 1)
    if not isinstance(data, dict):
        return Header(_by_line(parts), "it is not a list of `key: value` lines", 2)
    return Header({str(key).lower(): value for key, value in data.items()})


def _refuse_bombs(header: str, name: str) -> None:
    """Raise Unreadable if the YAML nests too deep or its aliases expand too far.

    It counts parser events, so nothing large or recursive is built.
    """
    if "*" not in header and sum(map(header.count, "[{-:?")) < MAX_DEPTH:
        return
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(header, Loader=_TEXT_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            sizes[event.anchor] = _MAX_VALUES  # An alias to a node that is still open never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > _MAX_VALUES or len(open_nodes) > MAX_DEPTH:
            raise Unreadable(
                name,
                "its frontmatter nests too deep or its YAML aliases expand too far. Simplify it.",
                1,
            )


def _by_line(parts: Parts) -> dict[str, Any]:
    """Read each top-level key on its own, so that one bad value spoils no other."""
    blocks: list[tuple[str, list[str]]] = []
    margin = parts.margin
    for written in parts.header.split("\n"):
        line = written.removeprefix(margin).replace("\t", "  ")
        if (match := KEY.match(line)) and not match[1]:
            blocks.append((match[2].lower(), [match[3].strip()]))
        elif blocks:
            blocks[-1][1].append(line)
    return {key: _value(lines) for key, lines in blocks}


def _value(lines: list[str]) -> object:
    """Parse the lines of one key's value: as YAML if valid, else as a list or as plain text."""
    try:
        block = "value: " + "\n".join(lines)
        _refuse_bombs(block, "")
        return yaml.load(block, Loader=_TEXT_LOADER)["value"]
    except (yaml.YAMLError, ValueError, Unreadable):
        rest = [line.strip() for line in lines if line.strip()]
    if not lines[0] and all(line.startswith("-") for line in rest):
        return [line[1:].strip() for line in rest]
    text = " ".join(rest)
    if text.startswith("[") and text.endswith("]"):
        return [item.strip(" \"'") for item in text[1:-1].split(",")]
    return text
