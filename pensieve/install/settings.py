"""Pensieve's hooks and MCP server in an agent's settings. All else keeps its bytes."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pensieve.bank import templates
from pensieve.errors import InputError
from pensieve.install import json_text
from pensieve.install.json_text import Place
from pensieve.install.plan import Plan, block_in, with_block
from pensieve.record import Record

_SERVER = "pensieve"
_TOML_MARKERS = ("# pensieve:mcp:start", "# pensieve:mcp:end")
_NEW_FILE = "{\n}\n"
_NEW_VERSIONED_FILE = '{\n  "version": 1\n}\n'
# What releases wrote in the hooks and is now replaced. Any other value is the user's own choice.
_EARLIER: dict[str, tuple[object, ...]] = {
    "command": ("pensieve hook 2>/dev/null || true",),
    "timeout": (5, 5_000),
    "matcher": (
        "pensieve-wand",
        "^(pensieve:)?pensieve-wand$",
        "Edit|Write|MultiEdit",
        "^(replace|write_file|run_shell_command)$",
    ),
}
_MEND = "Mend it first; nothing was changed."

Object = dict[str, Any]


class _Hook(Record):
    place: Place
    is_alone: bool  # Whether its item in the event's list holds nobody else's hook.


class SettingsFile:
    """A JSON settings file as it is edited. `save` adds the result to the plan."""

    def __init__(self, plan: Plan, path: Path, *, has_version: bool, is_strict: bool) -> None:
        self._plan, self._path, self._has_version = plan, path, has_version
        self._is_strict = is_strict  # Whether the client refuses comments.
        self._blank = _NEW_VERSIONED_FILE if has_version else _NEW_FILE
        old = plan.text(path)
        self._text = self._original = old if old.strip() else self._blank

    def save(self) -> None:
        if self._text != self._original:
            is_empty = self._text == self._blank and not self._path.is_symlink()
            self._plan.set(self._path, None if is_empty else self._text)

    def add_hooks(self, events: Mapping[str, Object]) -> None:
        """Add the item of each event that lacks Pensieve's hook, and update an earlier release's."""
        if self._has_version and "version" not in self._object():
            self._plan.notices.append(f'Add `"version": 1` to {self._path}, or it is not read.')
        if "hooks" not in self._object():
            self._append([], "hooks", {})
        for event, item in events.items():
            if event not in self._events():
                self._append(["hooks"], event, [])
            if not self._our_hooks(event):
                self._append(["hooks", event], None, item)
            for hook in self._our_hooks(event):
                self._update(hook.place, item.get("hooks", [item])[0], "command", "timeout")
                if hook.is_alone:
                    self._update(hook.place[:3], item, "matcher")

    def remove_hooks(self) -> None:
        events = [event for event in self._events() if self._our_hooks(event)]
        for event in events:
            for hook in reversed(self._our_hooks(event)):
                self._remove(hook.place[:3] if hook.is_alone else hook.place)
            self._remove_if_ours_and_empty(["hooks", event])
        if events:
            self._remove_if_ours_and_empty(["hooks"])

    def _our_hooks(self, event: str) -> list[_Hook]:
        """Return Pensieve's hooks for an event. An item of its list is a hook, or a group of them."""
        found = []
        for outer, item in enumerate(self._events().get(event, ())):
            if _is_ours(item):
                found.append(_Hook(["hooks", event, outer], is_alone=True))
            group = item.get("hooks") if isinstance(item, dict) else None
            group = group if isinstance(group, list) else []
            for inner, hook in enumerate(group):
                if _is_ours(hook):
                    found.append(_Hook(["hooks", event, outer, "hooks", inner], len(group) == 1))
        return found

    def _update(self, place: Place, wanted: Object, *keys: str) -> None:
        """Give the object at `place` the `wanted` value for each key that has an earlier one."""
        found: Any = self._object()
        for step in place:
            found = found[step]
        for key in keys:
            if found.get(key) not in _EARLIER[key]:
                continue
            if key in wanted:
                self._text = json_text.replace(self._text, [*place, key], wanted[key])
            else:
                self._remove([*place, key])

    def add_server(self, key: str, server: Object) -> None:
        """Add the MCP server to those under `key`. One of the same name is the user's own."""
        place = self._servers(key)
        if place and key not in self._object():
            self._append([], key, {})
        found = self._object(*place).get(_SERVER)
        if found is None:
            self._append(place, _SERVER, server)
        elif found != server:
            self._plan.notices.append(_left_server(self._path))

    def remove_server(self, key: str, server: Object) -> None:
        place = self._servers(key)
        found = self._object(*place).get(_SERVER)
        if found == server:
            self._remove([*place, _SERVER])
            if place:
                self._remove_if_ours_and_empty(place)
        elif found is not None:
            self._plan.notices.append(_left_server(self._path))

    def _servers(self, key: str) -> list[str]:
        """Return the place of the servers. An `mcp.json` may list them at its top, with no key."""
        top = self._object()
        is_bare = self._path.name == "mcp.json" and any(
            isinstance(value, dict) and ("command" in value or "url" in value)
            for value in top.values()
        )
        return [] if is_bare and key not in top else [key]

    def _events(self) -> dict[str, list[Any]]:
        events = self._object("hooks")
        if not all(isinstance(groups, list) for groups in events.values()):
            raise InputError(f"{self._path}: each event under `hooks` must be a list. {_MEND}")
        return events

    def _object(self, *keys: str) -> Object:
        """Return the document, or the object under `keys`. A missing one is empty."""
        try:
            found = json.loads(self._text if self._is_strict else json_text.strict(self._text))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self._path}:{error.lineno}: not valid JSON: {error.msg}. {_MEND}"
            ) from None
        except RecursionError:
            raise InputError(f"{self._path}: it nests too deep. {_MEND}") from None
        if not isinstance(found, dict):
            raise InputError(f"{self._path}: it must hold a JSON object. {_MEND}")
        for key in keys:
            found = found.get(key, {})
            if not isinstance(found, dict):
                raise InputError(f"{self._path}: `{key}` must be an object. {_MEND}")
        return found

    def _append(self, place: Place, key: str | None, value: object) -> None:
        self._text = json_text.append(self._text, place, key, value)

    def _remove(self, place: Place) -> None:
        self._text = json_text.remove(self._text, place)

    def _remove_if_ours_and_empty(self, place: Place) -> None:
        if json_text.is_ours_and_empty(self._text, place):
            self._remove(place)


def set_toml_server(plan: Plan, path: Path, *, is_wanted: bool) -> None:
    """Add or remove the server's marked block, unless the user has their own settings for it."""
    text, ours = plan.text(path), templates.render("integrations/codex.toml")
    try:
        found = _toml_server(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}. {_MEND}") from None
    if found is not None and (found != _toml_server(ours) or not block_in(text, _TOML_MARKERS)):
        plan.notices.append(_left_server(path))
        return
    if is_wanted:
        _require_room(path, with_block(text, _TOML_MARKERS, ours))
    plan.own_block(path, _TOML_MARKERS, ours if is_wanted else None, [ours])


def _toml_server(text: str) -> object:
    servers = tomllib.loads(text).get("mcp_servers")
    return servers.get(_SERVER) if isinstance(servers, dict) else None


def _require_room(path: Path, with_ours: str) -> None:
    try:
        tomllib.loads(with_ours)
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"{path} has `mcp_servers` on one line, so no table can be added to it. Write each "
            "server as [mcp_servers.NAME] first; nothing was changed."
        ) from None


def _is_ours(hook: object) -> bool:
    command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else None
    return str(command).split()[:2] == ["pensieve", "hook"]


def _left_server(path: Path) -> str:
    return f"Left the MCP server `{_SERVER}` in {path} as it is: it is not as Pensieve writes it."
