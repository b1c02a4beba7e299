"""Where each agent other than Claude Code keeps its hooks and its MCP servers."""

from collections.abc import Mapping, Sequence
from typing import Any

from pensieve.record import Record


class Hook(Record):
    event: str  # The client's name for it. Its adapter in `integrations/hooks/` reads the event.
    tools: str = ""  # A pattern for the tools whose calls it is for.


class Hooks(Record):
    file: str
    timeout: int  # Five seconds, in the client's unit.
    events: Sequence[Hook]


class Server(Record):
    file: str
    key: str
    entry: Mapping[str, Any]


class Client(Record):
    title: str
    advice: str  # What the user must still do.
    hooks: Hooks | None = None
    servers: Sequence[Server] = ()
    toml_config: str | None = None

    @property
    def files(self) -> list[str]:
        names = [server.file for server in self.servers]
        names += [self.hooks.file] if self.hooks else []
        names += [self.toml_config] if self.toml_config else []
        return list(dict.fromkeys(names))


_SERVE = {"command": "pensieve", "args": ["mcp"]}
# An editor may start the server in any folder.
_SERVE_WORKSPACE = {"command": "pensieve", "args": ["mcp", "--dir", "${workspaceFolder}/.pensieve"]}
_STDIO = {"type": "stdio"}

CLIENTS = {
    "codex": Client(
        "Codex",
        "Codex uses them once you trust this project, and approve the hooks with /hooks.",
        Hooks(
            ".codex/hooks.json",
            timeout=5,
            events=(
                Hook("SessionStart"),
                Hook("UserPromptSubmit"),
                Hook("PreToolUse", "^apply_patch$"),
                Hook("PostToolUse", "^Bash$"),
                Hook("Stop"),
            ),
        ),
        toml_config=".codex/config.toml",
    ),
    "gemini": Client(
        "Gemini CLI",
        "Gemini CLI uses them once you trust this folder, if you start it here.",
        Hooks(
            ".gemini/settings.json",
            timeout=5_000,
            events=(
                Hook("SessionStart"),
                Hook("BeforeAgent"),
                Hook("AfterTool", "^(replace|write_file|run_shell_command)$"),
                Hook("AfterAgent"),
            ),
        ),
        servers=(Server(".gemini/settings.json", "mcpServers", _SERVE),),
    ),
    "cursor": Client(
        "Cursor",
        "If Cursor lists the server `pensieve` as off in its MCP settings, switch it on.",
        servers=(Server(".cursor/mcp.json", "mcpServers", _STDIO | _SERVE_WORKSPACE),),
    ),
    "copilot": Client(
        "Copilot",
        "Copilot CLI and VS Code start the server once you trust this folder.",
        servers=(
            Server(".github/mcp.json", "mcpServers", _STDIO | _SERVE | {"tools": ["*"]}),
            Server(".vscode/mcp.json", "servers", _STDIO | _SERVE_WORKSPACE),
        ),
    ),
}
