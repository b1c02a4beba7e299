"""The adapter for Gemini CLI."""

import re
from typing import Any

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message

INSTRUCTIONS = ("GEMINI.md",)
_FROM_A_HOOK = r"(?s)<hook_context>.*?</hook_context>"
_EXIT_CODE = r"\nExit Code: -?[1-9]\d*(?:\n[A-Z][\w ]+: .*)*(?:\n</\w+>)?\s*\Z"


def read(message: Message) -> Event | None:
    match message.name:
        case "SessionStart":
            return Event(event.START)
        case "BeforeAgent":
            return Event(event.PROMPT, re.sub(_FROM_A_HOOK, "", message.text("prompt")).strip())
        # No text can be added before a tool runs. So the file already holds the edit's new text.
        case "AfterTool" if message.tool in ("replace", "write_file"):
            path = message.path(message.argument("file_path"))
            return Event(event.EDIT, edits=[Edit(path, [message.argument("new_string")])])
        case "AfterTool" if message.tool == "run_shell_command":
            return _failure(str(message.fields["tool_response"]["llmContent"]))
        case "AfterAgent" if message.may_go_on:
            return Event(event.STOP)
    return None


def reply(message: Message, text: str) -> dict[str, Any]:
    if message.name == "AfterAgent":  # The reason becomes a prompt, so mark it as a hook's.
        return {"decision": "deny", "reason": f"<hook_context>{text}</hook_context>"}
    return message.with_output(additionalContext=text)


def _failure(report: str) -> Event | None:
    """Read the shell tool's report. Its closing fields have the exit code, unless that is 0."""
    closing = re.search(_EXIT_CODE, report)
    if closing is None:
        return None
    return Event(event.FAILURE, report[: closing.start()].partition("Output: ")[2])
