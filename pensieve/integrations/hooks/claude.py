"""The adapter for Claude Code."""

import os
import re

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message

_WANDS = ("pensieve-wand", "pensieve:pensieve-wand")  # As installed, and as the plugin's.
_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SHELLS = ("Bash", "PowerShell")
_NOT_TYPED = "<task-notification>"
_REPORTING = ("SubagentHandback", "StructuredOutput")  # How an agent answers. It is never denied.
_TOOLS = {
    "Read": "reads",
    "NotebookRead": "reads",
    "Grep": "searches",
    "Glob": "searches",
    "WebSearch": "searches",
    "WebFetch": "reads",
}
# The shell is not a way round the budget.
_COMMANDS = {
    "searches": r"(?:git +)?grep|rg|ag|find|fd|pensieve +recall",
    "reads": r"cat|head|tail|sed|less|pensieve +(?:read|\w+ +show)",
}


class Adapter(Message):
    def event(self) -> Event | None:
        is_wand = self.text("agent_type") in _WANDS
        match self.name:
            case "SessionStart" | "SubagentStart":
                return Event(event.START, is_wand=is_wand)
            case "UserPromptSubmit":
                prompt = self.text("prompt").strip()
                typed = "" if prompt.startswith(_NOT_TYPED) else prompt
                return Event(event.PROMPT, typed, is_wand=is_wand)
            case "PreToolUse" if self.tool in _EDITS:
                cost = self._cost() if is_wand else None
                return Event(event.EDIT, edits=[self._edit()], is_wand=is_wand, cost=cost)
            case "PreToolUse" if is_wand:
                return Event(event.CALL, is_wand=True, cost=self._cost())
            case "PostToolUseFailure" if self.tool in _SHELLS and not self.text("is_interrupt"):
                return Event(event.FAILURE, self.text("error"))
            case "Stop" if self.may_go_on and not is_wand:
                return Event(event.STOP, is_attended=_is_attended())
        return None

    def _edit(self) -> Edit:
        given = self.fields.get("tool_input")
        edits = given.get("edits", [given]) if isinstance(given, dict) else []
        listed = edits if isinstance(edits, list) else []
        replaced = [str(edit.get("old_string") or "") for edit in listed if isinstance(edit, dict)]
        name = self.argument("file_path") or self.argument("notebook_path")
        return Edit(self.path(name), replaced, written=self.whole_text())

    def _cost(self) -> str | None:
        """Return what a tool call counts as in the wand's budget: reads, searches, calls or None."""
        if self.tool in _REPORTING:
            return None
        if self.tool in _TOOLS:
            return _TOOLS[self.tool]
        for kind, names in _COMMANDS.items():
            if re.search(rf"(?:^|&&|;)\s*(?:{names})\s", self.argument("command")):
                return kind
        return "calls"


def _is_attended() -> bool:
    is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return not is_scripted and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
