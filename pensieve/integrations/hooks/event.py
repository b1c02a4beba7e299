"""The events that Pensieve answers, whichever agent sends them.

Most of an agent's events concern nobody, so this and the adapters import next to nothing.
"""

import os
from collections.abc import Sequence
from typing import Any, Protocol

from pensieve.record import Record

START = "start"  # A conversation starts, or starts afresh.
PROMPT = "prompt"  # The user has sent a prompt.
EDIT = "edit"  # The agent changes files.
EDITED = "edited"  # It has changed files, which may be the bank's.
FAILURE = "failure"  # A command has failed.
STOP = "stop"  # The agent is about to end its turn, and can be asked to go on.
OTHER_CALL = "other call"  # The wand calls a tool that changes no file.

CATCH_UP = "--catch-up"  # How a hook runs itself in the background, for what it had no time for.


class Edit(Record):
    path: str
    touched: Sequence[str] = ()  # Texts of the file where it changes. With none, all of it may.


class Event(Record):
    kind: str
    text: str = ""  # The prompt, or a failed command's output.
    edits: Sequence[Edit] = ()
    is_wand: bool = False  # Whether it comes from Claude Code's `pensieve-wand` subagent.
    cost: str | None = None  # What the call counts as in the wand's budget.
    is_attended: bool = False  # Whether a person is known to be there, as against a script.


class Message:
    """The JSON that an agent sends. All of them name its common fields alike."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.cwd = self.text("cwd") or "."

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    def argument(self, key: str) -> str:
        """Return an argument of the tool call."""
        given = self.fields.get("tool_input")
        return str(given.get(key) or "") if isinstance(given, dict) else ""

    def path(self, name: str) -> str:
        return os.path.join(self.cwd, name)

    @property
    def may_go_on(self) -> bool:
        """At a stop: whether the agent is free to write, and no hook has prolonged its turn yet."""
        if self.fields.get("stop_hook_active"):
            return False
        return not (self.text("agent_id") or self.text("permission_mode") == "plan")

    def with_output(self, **output: str) -> dict[str, Any]:
        """Return the usual form of a reply."""
        return {"hookSpecificOutput": {"hookEventName": self.name, **output}}


class Adapter(Protocol):
    # The files that the agent loads by itself, which need no quoting. None stands for Claude Code's.
    INSTRUCTIONS: Sequence[str] | None

    def read(self, message: Message) -> Event | None:
        """Return the event, or None if it does not concern Pensieve."""

    def reply(self, message: Message, text: str) -> dict[str, Any]:
        """Return the reply that gives `text` to the model."""
