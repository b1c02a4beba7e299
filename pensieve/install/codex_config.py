"""The MCP server in Codex's `config.toml`, as a marked block at its end."""

import tomllib
from pathlib import Path

from pensieve.bank import templates
from pensieve.errors import InputError
from pensieve.install.plan import Plan, block_in, with_block
from pensieve.install.settings import SERVER, left_server

_MARKERS = ("# pensieve:mcp:start", "# pensieve:mcp:end")


def set_server(plan: Plan, path: Path, *, is_wanted: bool) -> None:
    """Add or remove the block, unless the user has settings of their own for the server."""
    text, ours = plan.text(path), templates.render("integrations/codex.toml")
    try:
        found = _server(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Mend it first; nothing was changed."
        ) from None
    if found is not None and (found != _server(ours) or not block_in(text, _MARKERS)):
        plan.notices.append(left_server(path))
        return
    if is_wanted:
        _require_room(path, with_block(text, _MARKERS, ours))
    plan.own_block(path, _MARKERS, ours if is_wanted else None, [ours])


def _server(text: str) -> object:
    servers = tomllib.loads(text).get("mcp_servers")
    return servers.get(SERVER) if isinstance(servers, dict) else None


def _require_room(path: Path, with_ours: str) -> None:
    try:
        tomllib.loads(with_ours)
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"{path} has `mcp_servers` on one line, so no table can be added to it. Write each "
            "server as [mcp_servers.NAME] first; nothing was changed."
        ) from None
