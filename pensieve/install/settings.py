"""Pensieve's hooks and MCP server in an agent's JSON settings. All else keeps its bytes."""

import json
from pathlib import Path
from typing import Any

from pensieve.errors import InputError
from pensieve.install import json_text
from pensieve.install.json_text import Place
from pensieve.install.plan import Plan

SERVER = "pensieve"
_NEW_FILE = "{\n}\n"
_MEND = "Mend it first; nothing was changed."

Object = dict[str, Any]


class Settings:
    """A settings file as it is edited. `save` adds the result to the plan."""

    def __init__(self, plan: Plan, path: Path, *, allows_comments: bool = False) -> None:
        self._plan, self._path, self._allows_comments = plan, path, allows_comments
        old = plan.text(path)
        self._text = self._original = old if old.strip() else _NEW_FILE

    def save(self) -> None:
        if self._text != self._original:
            is_empty = self._text == _NEW_FILE and not self._path.is_symlink()
            self._plan.set(self._path, None if is_empty else self._text)

    def replace(self, place: Place, value: str) -> None:
        self._text = json_text.replace(self._text, place, value)

    @property
    def has_our_hooks(self) -> bool:
        return any(map(self.our_hooks, self._events()))

    def our_hooks(self, event: str) -> list[tuple[Place, Object, Object]]:
        """Return the place, the group and the entry of each of Pensieve's hooks for an event."""
        found: list[tuple[Place, Object, Object]] = []
        for outer, group in enumerate(self._events().get(event, ())):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for inner, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                command = str(hook.get("command")) if isinstance(hook, dict) else ""
                if command.split()[:2] == ["pensieve", "hook"]:
                    found.append((["hooks", event, outer, "hooks", inner], group, hook))
        return found

    def add_hook(self, event: str, group: Object) -> None:
        """Add a group of hooks, unless the event has one of Pensieve's already."""
        if self.our_hooks(event):
            return
        if "hooks" not in self._object():
            self._append([], "hooks", {})
        if event not in self._events():
            self._append(["hooks"], event, [])
        self._append(["hooks", event], None, group)

    def remove_hooks(self) -> None:
        events = [event for event in self._events() if self.our_hooks(event)]
        for event in events:
            for place, group, _ in reversed(self.our_hooks(event)):
                self._remove(place[:-2] if len(group["hooks"]) == 1 else place)
            self._remove_if_ours_and_empty(["hooks", event])
        if events:
            self._remove_if_ours_and_empty(["hooks"])

    def add_server(self, key: str, server: Object) -> None:
        """Add the MCP server to those under `key`. One of the same name is the user's own."""
        place = self._servers(key)
        if place and key not in self._object():
            self._append([], key, {})
        found = self._object(*place).get(SERVER)
        if found is None:
            self._append(place, SERVER, server)
        elif found != server:
            self._plan.notices.append(left_server(self._path))

    def remove_server(self, key: str, server: Object) -> None:
        place = self._servers(key)
        found = self._object(*place).get(SERVER)
        if found == server:
            self._remove([*place, SERVER])
            if place:
                self._remove_if_ours_and_empty(place)
        elif found is not None:
            self._plan.notices.append(left_server(self._path))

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
            found = json.loads(
                json_text.strict(self._text) if self._allows_comments else self._text
            )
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


def left_server(path: Path) -> str:
    return f"Left the MCP server `{SERVER}` in {path} as it is: it is not as Pensieve writes it."
