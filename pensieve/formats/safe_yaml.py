"""Loading YAML within limits. It is imported only to parse a header, since PyYAML is slow to load."""

from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

_MAX_DEPTH, _MAX_VALUES = 100, 100_000
# Every scalar stays text, so the tag `no` is not False and the version `1.10` is not 1.1.
_TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Invalid(Exception):
    """Raised for a text that is not YAML. Its lines are counted from 1."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


class TooLarge(Exception):
    """Raised for YAML that nests too deep, or whose aliases expand too far."""


def load(text: str, *, typed: bool = False) -> Any:
    """Parse YAML. Scalars are strings, unless `typed`."""
    options = {} if typed else {"Loader": _TEXT_LOADER}
    try:
        _check_size(text)
        return YAMLHandler().load(text, **options)
    except (yaml.YAMLError, ValueError) as error:
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        line = getattr(getattr(error, "problem_mark", None), "line", 0)
        raise Invalid(problem, line + 1) from None


def _check_size(text: str) -> None:
    """Raise TooLarge past a limit. It counts parser events, so nothing large or recursive is built."""
    if "*" not in text and sum(map(text.count, "[{-:?")) < _MAX_DEPTH:
        return
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, Loader=_TEXT_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            sizes[event.anchor] = _MAX_VALUES  # An alias to a node that is still open never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 100
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if total > _MAX_VALUES or len(open_nodes) > _MAX_DEPTH:
            raise TooLarge
