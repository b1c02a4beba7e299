"""One hook event, as Claude Code sends it. Most concern nobody, so this imports next to nothing."""

import os
import re

WANDS = ("pensieve-wand", "pensieve:pensieve-wand")  # As installed, and as the plugin's.
EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
SHELLS = ("Bash", "PowerShell")
CATCH_UP = "--catch-up"  # How a hook runs itself in the background, for what it had no time for.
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
    "reads": r"cat|head|tail|sed|less|pensieve +\w+ +show",
}


class Event:
    def __init__(self, fields: dict[str, object]) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.cwd = self.text("cwd") or "."
        self.is_wand = self.text("agent_type") in WANDS

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    def argument(self, key: str) -> str:
        """Of the tool call."""
        given = self.fields.get("tool_input")
        return str(given.get(key) or "") if isinstance(given, dict) else ""

    @property
    def edited(self) -> str:
        return os.path.join(self.cwd, self.argument("file_path") or self.argument("notebook_path"))

    @property
    def replaced(self) -> list[str]:
        """The texts that an edit replaces. A whole file that is written has none."""
        given = self.fields.get("tool_input")
        edits = given.get("edits", [given]) if isinstance(given, dict) else []
        listed = edits if isinstance(edits, list) else []
        return [str(edit.get("old_string") or "") for edit in listed if isinstance(edit, dict)]

    @property
    def is_attended(self) -> bool:
        """Whether a person is there, as against a script."""
        is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        return not is_scripted and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    @property
    def cost(self) -> str | None:
        """What the tool call counts as in the wand's budget: reads, searches, calls, or nothing."""
        if self.tool in _REPORTING:
            return None
        if self.tool in _TOOLS:
            return _TOOLS[self.tool]
        for kind, names in _COMMANDS.items():
            if re.search(rf"(?:^|&&|;)\s*(?:{names})\s", self.argument("command")):
                return kind
        return "calls"

    @property
    def concerns_us(self) -> bool:
        """Told before the bank is even looked for."""
        match self.name:
            case "SessionStart" | "UserPromptSubmit":
                return True
            case "SubagentStart":
                return self.is_wand
            case "PreToolUse":
                return self.is_wand or self.tool in EDITS
            case "PostToolUse":
                return self.tool in EDITS
            case "PostToolUseFailure":
                return self.tool in SHELLS and not self.fields.get("is_interrupt")
            case "Stop":
                return self._may_be_prolonged()
        return False

    def _may_be_prolonged(self) -> bool:
        """Whether Claude is free to write, and no hook has prolonged this turn yet."""
        if self.fields.get("stop_hook_active"):
            return False
        return not (self.is_wand or self.text("agent_id") or self.text("permission_mode") == "plan")
