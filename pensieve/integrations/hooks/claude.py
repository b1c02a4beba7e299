"""The adapter for Claude Code."""

import os
import re
from typing import Any

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message

INSTRUCTIONS = None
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
    "reads": r"cat|head|tail|sed|less|pensieve +\w+ +show",
}


def read(message: Message) -> Event | None:
    is_wand = message.text("agent_type") in _WANDS
    match message.name:
        case "SessionStart":
            return Event(event.START, is_wand=is_wand)
        case "SubagentStart" if is_wand:
            return Event(event.START, is_wand=True)
        case "UserPromptSubmit":
            prompt = message.text("prompt").strip()
            return Event(event.PROMPT, "" if prompt.startswith(_NOT_TYPED) else prompt, (), is_wand)
        case "PreToolUse" if message.tool in _EDITS:
            cost = _cost(message) if is_wand else None
            return Event(event.EDIT, edits=[_edit(message)], is_wand=is_wand, cost=cost)
        case "PreToolUse" if is_wand:
            return Event(event.OTHER_CALL, is_wand=True, cost=_cost(message))
        case "PostToolUse" if message.tool in _EDITS:
            return Event(event.EDITED, edits=[_edit(message)])
        case "PostToolUseFailure" if message.tool in _SHELLS:
            is_interrupted = message.fields.get("is_interrupt")
            return None if is_interrupted else Event(event.FAILURE, message.text("error"))
        case "Stop" if message.may_go_on and not is_wand:
            return Event(event.STOP, is_attended=_is_attended())
    return None


def reply(message: Message, text: str) -> dict[str, Any]:
    return message.with_output(additionalContext=text)


def _edit(message: Message) -> Edit:
    given = message.fields.get("tool_input")
    edits = given.get("edits", [given]) if isinstance(given, dict) else []
    listed = edits if isinstance(edits, list) else []
    replaced = [str(edit.get("old_string") or "") for edit in listed if isinstance(edit, dict)]
    name = message.argument("file_path") or message.argument("notebook_path")
    return Edit(message.path(name), replaced)


def _cost(message: Message) -> str | None:
    """Return what a tool call counts as in the wand's budget: reads, searches, calls or None."""
    if message.tool in _REPORTING:
        return None
    if message.tool in _TOOLS:
        return _TOOLS[message.tool]
    for kind, names in _COMMANDS.items():
        if re.search(rf"(?:^|&&|;)\s*(?:{names})\s", message.argument("command")):
            return kind
    return "calls"


def _is_attended() -> bool:
    is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return not is_scripted and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
