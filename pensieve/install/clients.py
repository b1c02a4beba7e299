"""The table of coding agents: where each keeps its skills, its hooks and its MCP servers.

An agent's events are read by the module of the same name in `integrations/hooks/`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.bank import templates
from pensieve.record import Record

Object = dict[str, Any]

# A start may wait for a fresh clone's index. Every other event is answered within 2.5 seconds.
_START_SECONDS, _SECONDS = 20, 5


class HookConfig(Record):
    file: str
    events: Mapping[str, Object]  # By the client's name for an event: the item for its list.
    has_version: bool = False  # Whether the file must say `"version": 1`.


class ServerConfig(Record):
    file: str
    key: str
    entry: Mapping[str, Any]


class Client(Record):
    title: str
    advice: str  # What the user must still do or know.
    hooks: HookConfig | None = None
    servers: Sequence[ServerConfig] = ()
    toml_config: str | None = None
    own_files: Sequence[tuple[str, str]] = ()  # Each path, with its template.
    skills: str = ".agents/skills"
    has_strict_json: bool = False  # Whether it ignores a settings file that has a comment.

    @property
    def files(self) -> list[str]:
        """The settings files, which may hold the user's own settings too."""
        names = [server.file for server in self.servers]
        names += [self.hooks.file] if self.hooks else []
        names += [self.toml_config] if self.toml_config else []
        return list(dict.fromkeys(names))


def claude(folder: str = ".claude", settings: str = "settings.json") -> Client:
    """Return the row of Claude Code, which has several places. Its hooks are the plugin's."""
    hooks = json.loads(templates.render("claude/hooks.json"))["hooks"]
    return Client(
        "Claude",
        "When a conversation shows a lesson and no note was written, Claude is asked once to record "
        "it. To turn that off, set `nudge = false` under `[capture]` in the bank's config.toml.",
        HookConfig(f"{folder}/{settings}", {event: group for event, (group,) in hooks.items()}),
        own_files=[(f"{folder}/agents/pensieve-wand.md", "claude/pensieve-wand.md")],
        skills=f"{folder}/skills",
        has_strict_json=True,
    )


def _command(agent: str) -> str:
    # This is valid in PowerShell too. Without `exit 0`, a client would take a missing `pensieve`
    # for a refusal of the prompt or the tool.
    return f"pensieve hook --agent {agent} ; exit 0"


def _for_tools(pattern: str, item: Object) -> Object:
    return {"matcher": pattern} | item if pattern else item


def _codex(tools: str = "", seconds: int = _SECONDS) -> Object:
    entry = {"type": "command", "command": _command("codex"), "timeout": seconds}
    return _for_tools(tools, {"hooks": [entry]})


def _gemini(tools: str = "", seconds: int = _SECONDS) -> Object:
    entry = {"type": "command", "command": _command("gemini"), "timeout": seconds * 1_000}
    return _for_tools(tools, {"hooks": [entry]})


def _cursor(tools: str = "", seconds: int = _SECONDS) -> Object:
    return _for_tools(tools, {"command": _command("cursor"), "timeout": seconds})


def _copilot(tools: str = "", seconds: int = _SECONDS) -> Object:
    command = _command("copilot")
    entry = {"type": "command", "bash": command, "powershell": command, "timeoutSec": seconds}
    return _for_tools(tools, entry)


_SERVE = {"command": "pensieve", "args": ["mcp"]}
# An editor may start the server in any folder.
_SERVE_WORKSPACE = {"command": "pensieve", "args": ["mcp", "--dir", "${workspaceFolder}/.pensieve"]}
_STDIO = {"type": "stdio"}

CLIENTS = {
    "claude": claude(),
    "codex": Client(
        "Codex",
        "Codex uses them once you trust this project, and approve the hooks with /hooks.",
        HookConfig(
            ".codex/hooks.json",
            {
                "SessionStart": _codex(seconds=_START_SECONDS),
                "SubagentStart": _codex(seconds=_START_SECONDS),
                "UserPromptSubmit": _codex(),
                "PreToolUse": _codex("^apply_patch$"),
                "PostToolUse": _codex("^Bash$"),
                "Stop": _codex(),
            },
        ),
        toml_config=".codex/config.toml",
    ),
    "gemini": Client(
        "Gemini CLI",
        "Gemini CLI uses them once you trust this folder, if you start it here.",
        HookConfig(
            ".gemini/settings.json",
            {
                "SessionStart": _gemini(seconds=_START_SECONDS),
                "BeforeAgent": _gemini(),
                "BeforeTool": _gemini("^invoke_agent$", _START_SECONDS),
                "AfterTool": _gemini(),
                "AfterAgent": _gemini(),
            },
        ),
        servers=(ServerConfig(".gemini/settings.json", "mcpServers", _SERVE),),
    ),
    "cursor": Client(
        "Cursor",
        "If Cursor lists the server `pensieve` as off in its MCP settings, switch it on.",
        HookConfig(
            ".cursor/hooks.json",
            {
                "sessionStart": _cursor(seconds=_START_SECONDS),
                "subagentStart": _cursor(seconds=_START_SECONDS),
                "beforeSubmitPrompt": _cursor(),
                "preToolUse": _cursor(),
                "postToolUse": _cursor("^Shell$"),
                "postToolUseFailure": _cursor("^Shell$"),
                "preCompact": _cursor(),
                "stop": _cursor(),
            },
            has_version=True,
        ),
        servers=(ServerConfig(".cursor/mcp.json", "mcpServers", _STDIO | _SERVE_WORKSPACE),),
    ),
    "copilot": Client(
        "Copilot",
        "Copilot uses them once you trust this folder.",
        HookConfig(
            ".github/hooks/pensieve.json",
            {  # Under these names it sends the same events as through Claude Code's hooks.
                "SessionStart": _copilot(seconds=_START_SECONDS),
                "SubagentStart": _copilot(seconds=_START_SECONDS),
                "UserPromptSubmit": _copilot(),
                "PreToolUse": _copilot(),
                "PostToolUse": _copilot("Bash"),
                "PreCompact": _copilot(),
                "Stop": _copilot(),
            },
            has_version=True,
        ),
        servers=(
            ServerConfig(".github/mcp.json", "mcpServers", _STDIO | _SERVE | {"tools": ["*"]}),
            ServerConfig(".vscode/mcp.json", "servers", _STDIO | _SERVE_WORKSPACE),
        ),
    ),
    "opencode": Client(
        "OpenCode",
        "OpenCode loads them when it next starts.",
        servers=(
            ServerConfig("opencode.json", "mcp", {"type": "local", "command": ["pensieve", "mcp"]}),
        ),
        own_files=[(".opencode/plugins/pensieve.js", "integrations/opencode.js")],
    ),
}
