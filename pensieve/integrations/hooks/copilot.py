"""The adapter for Copilot CLI, whose events have Claude Code's names but fields of their own."""

import re
from typing import Any

from pensieve.integrations.hooks import event, patches
from pensieve.integrations.hooks.event import Edit, Event, Message, Reply

_EXIT_CODE = r"<[^<>\n]* completed with exit code -?[1-9]\d*>\s*\Z"


class Adapter(Message):
    instructions = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
    takes_long_replies = True
    blocks_a_stop = True

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        if not self.name and "agentName" in fields:
            self.name = "SubagentStart"
        self.session = self.text("parent_agent_id") or self.session

    def event(self) -> Event | None:
        match self.name:
            case "SessionStart" | "SubagentStart":
                return Event(event.START)
            # A subagent's prompt holds the opening, and so the words of every title.
            case "UserPromptSubmit" if not self.subagent:
                return Event(event.PROMPT, self.text("prompt").strip())
            case "PreToolUse" if self.tool in ("Edit", "Write"):
                return Event(event.EDIT, edits=self._edits())
            case "PostToolUse" if self.tool == "Bash":
                report = self.text("tool_result", "text_result_for_llm")
                output, has_failed = re.subn(_EXIT_CODE, "", report)
                return Event(event.FAILURE, output) if has_failed else Event(event.CALL)
            case "PreToolUse":
                return Event(event.CALL)
            case "PreCompact":
                return Event(event.COMPACTION)
            case "Stop" if self.may_go_on:
                return Event(event.STOP)
        return None

    def with_output(self, **output: object) -> Reply:
        """Return both forms. VS Code runs the same hooks, and its manual asks for the nested one."""
        return output | super().with_output(**output)

    def _edits(self) -> list[Edit]:
        if isinstance(patch := self.fields.get("tool_input"), str):
            return patches.edits(patch, self.cwd)
        path = self.path(self.argument("path"))
        return [Edit(path, [self.argument("old_str")], written=self.whole_text("file_text"))]
