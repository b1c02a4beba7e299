"""The adapter for Cursor. It follows the code of `@cursor/sdk`, and has not met the editor."""

import json
import os
from typing import Any

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message, Reply


class Adapter(Message):
    instructions = ("AGENTS.md",)

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        roots = fields.get("workspace_roots") or ["."]
        self.cwd = os.environ.get("CURSOR_PROJECT_DIR") or str(roots[0])
        self.session = self.text("conversation_id") or self.session
        self.subagent = self.text("subagent_id")

    def event(self) -> Event | None:
        match self.name:
            case "sessionStart" | "subagentStart":
                return Event(event.START)
            case "beforeSubmitPrompt":
                return Event(event.PROMPT, self.text("prompt").strip())
            case "preToolUse" if self.tool in ("Write", "Delete"):
                edit = Edit(self.path(self.argument("file_path")), written=self.whole_text())
                return Event(event.EDIT, edits=[edit])
            case "preToolUse":
                return Event(event.CALL)
            case "postToolUse" if self.tool == "Shell":
                result = json.loads(self.text("tool_output"))
                return Event(event.FAILURE, result["output"]) if result.get("exitCode") else None
            case "postToolUseFailure" if self.tool == "Shell" and not self.text("is_interrupt"):
                return Event(event.FAILURE, self.text("error_message"))
            case "preCompact":
                return Event(event.COMPACTION)
            case "stop" if self.text("status") == "completed" and not self.text("loop_count"):
                return Event(event.STOP)
        return None

    def reply(self, text: str) -> Reply:
        return {"followup_message" if self.name == "stop" else "additional_context": text}
