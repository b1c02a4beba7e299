"""The adapter for Codex."""

import json
import os

from pensieve.integrations.hooks import event, patches
from pensieve.integrations.hooks.event import Event, Message

_TAIL_BYTES = 4 * 1024 * 1024  # A command's row holds its output.


class Adapter(Message):
    instructions = ("AGENTS.md",)
    blocks_a_stop = True

    def event(self) -> Event | None:
        match self.name:
            case "SessionStart" | "SubagentStart":
                return Event(event.START)
            case "UserPromptSubmit":
                return Event(event.PROMPT, self.text("prompt").strip())
            case "PreToolUse" if self.tool == "apply_patch":
                return Event(event.EDIT, edits=patches.edits(self.argument("command"), self.cwd))
            case "PostToolUse" if self.tool == "Bash" and self._has_failed():
                return Event(event.FAILURE, self.text("tool_response"))
            case "Stop" if self.may_go_on:
                return Event(event.STOP)
        return None

    def _has_failed(self) -> bool:
        """Whether a command failed. The event has no exit code, but the transcript's last rows do."""
        call = self.text("tool_use_id")
        with open(self.text("transcript_path"), "rb") as transcript:
            transcript.seek(max(0, os.fstat(transcript.fileno()).st_size - _TAIL_BYTES))
            rows = transcript.read().split(b"\n")[:-1]
        for row in reversed(rows):
            if call.encode() in row and b'"CommandExecution"' in row:
                item = json.loads(row)["payload"].get("item", {})
                if item.get("id") == call:
                    return bool(item.get("exit_code"))
        return False
