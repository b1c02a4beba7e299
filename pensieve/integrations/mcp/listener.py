"""What the library tells an agent that has tools and no shell: warnings, and what to call next."""

import json
from collections.abc import Sequence
from typing import Any

from pensieve.api.display import Listener
from pensieve.integrations.mcp.tool import McpTool

_TO_FILL_IN = "TEXT"  # In a command. In a call, it could be taken for the value to give.
_SCOPE_FLAGS = {"--tag": "tags", "--match": "match", "--where": "where"}


class CallListener(Listener):
    """Collects one call's warnings, and words each command as a call of one of `tools`."""

    def __init__(self, tools: Sequence[McpTool]) -> None:
        self._tools = tools
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def command(self, words: Sequence[str], scope_flags: Sequence[str]) -> str:
        """Return the tool call that does the same, or the command line if no tool can."""
        for tool in self._tools:
            if not tool.command or tuple(words[: len(tool.command)]) != tool.command:
                continue
            arguments = _arguments(tool, words[len(tool.command) :])
            if arguments is not None:
                return _call(tool, arguments | _scope(tool, scope_flags))
        return super().command(words, scope_flags)


def _arguments(tool: McpTool, words: Sequence[str]) -> dict[str, object] | None:
    """Read a command's arguments as a tool's. Return None if it lacks one of them."""
    defaults = {parameter.name: parameter.default for parameter in tool.parameters}
    arguments: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        name = word.removeprefix("--").replace("-", "_")
        if not (word.startswith("--") and name.isidentifier()):
            free = next((name for name in defaults if name not in arguments), None)
            if free is None:
                return None
            arguments[free] = word
        elif name in defaults:
            arguments[name] = True if defaults[name] is False else next(rest, "")
        elif word == "--tag" and "tags" in defaults:
            arguments.setdefault("tags", []).append(next(rest, ""))
        else:
            return None
    return arguments


def _scope(tool: McpTool, flags: Sequence[str]) -> dict[str, object]:
    """Return the arguments that select a scope. A tool with no filter keeps to the server's."""
    if not tool.filters:
        return {}
    pairs = list(zip(flags[::2], flags[1::2], strict=True))
    tags = [value for flag, value in pairs if flag == "--tag"]
    return {_SCOPE_FLAGS[flag]: tags if flag == "--tag" else value for flag, value in pairs}


def _call(tool: McpTool, arguments: dict[str, object]) -> str:
    given = [
        f"{name}={'…' if value == _TO_FILL_IN else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    ]
    to_fill_in = [
        f"{parameter.name}=…"
        for parameter in tool.parameters
        if parameter.default is parameter.empty and parameter.name not in arguments
    ]
    return f"{tool.name}({', '.join(given + to_fill_in)})"
