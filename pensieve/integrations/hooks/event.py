"""The events that Pensieve answers, whichever agent sends them.

Most of an agent's events concern nobody, so this and the adapters import next to nothing.
"""

import os
from collections.abc import Sequence
from typing import Any

from pensieve.record import Record

START = "start"  # A conversation or a subagent starts, or starts afresh.
PROMPT = "prompt"  # The user has sent a prompt.
EDIT = "edit"  # The agent changes files.
FAILURE = "failure"  # A command has failed.
CALL = "call"  # The agent calls any other tool.
COMPACTION = "compaction"  # A summary is about to replace the conversation. No reply is heard.
STOP = "stop"  # The agent is about to end its turn, and can be asked to go on.

Reply = dict[str, Any]


class Edit(Record):
    path: str
    touched: Sequence[str] = ()  # Texts of the file where it changes. With none, all of it may.
    is_done: bool = False  # Whether the file has changed already.
    written: str | None = None  # The file's whole new text, if the tool replaces it all.


class Event(Record):
    kind: str
    text: str = ""  # The prompt, or a failed command's output.
    edits: Sequence[Edit] = ()
    is_wand: bool = False  # Whether it comes from Claude Code's `pensieve-wand` subagent.
    cost: str | None = None  # What the call counts as in the wand's budget.
    is_attended: bool = False  # Whether a person is known to be there, as against a script.
    # From a client whose events name no subagent: the one that acts from now on, or "" for none.
    hands_over_to: str | None = None


class Message:
    """The JSON that an agent sends, in Claude Code's terms. An adapter overrides what differs."""

    # The files that the agent loads by itself, which need no quoting. None stands for Claude Code's.
    instructions: Sequence[str] | None = None
    takes_long_replies = False  # Whether one reply may hold both the opening and reminders.
    blocks_a_stop = False  # Whether it goes on after a stop only if the reply blocks that.

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.cwd = self.text("cwd") or "."
        self.session = self.text("session_id")
        self.subagent = self.text("agent_id")

    def event(self) -> Event | None:
        """Return the event, or None if it does not concern Pensieve."""
        raise NotImplementedError

    def reply(self, text: str) -> Reply:
        """Return the reply that gives `text` to the model."""
        if self.name == "Stop" and self.blocks_a_stop:
            return {"decision": "block", "reason": text}
        return self.with_output(additionalContext=text)

    def last_compaction(self) -> str:
        """Return a name for the conversation's last compaction, if no event tells of it, or ""."""
        return ""

    def text(self, *keys: str) -> str:
        """Return a field, or with several keys a field within a field. A missing one is empty."""
        found: object = self.fields
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return str(found or "")

    def argument(self, key: str) -> str:
        """Return an argument of the tool call."""
        return self.text("tool_input", key)

    def whole_text(self, key: str = "content") -> str | None:
        """Return the text that the tool call puts in place of a file's, if it has one."""
        return self.argument(key) or None

    def path(self, name: str) -> str:
        return os.path.join(self.cwd, name)

    @property
    def may_go_on(self) -> bool:
        """At a stop: whether the agent is free to write, and no hook has prolonged its turn yet."""
        if self.fields.get("stop_hook_active"):
            return False
        return not (self.subagent or self.text("permission_mode") == "plan")

    def with_output(self, **output: object) -> Reply:
        """Return the usual form of a reply."""
        return {"hookSpecificOutput": {"hookEventName": self.name, **output}}
