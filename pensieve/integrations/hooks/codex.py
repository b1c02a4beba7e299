"""The adapter for Codex."""

import json
import os
import re
from itertools import groupby
from typing import Any

from pensieve.integrations.hooks import event
from pensieve.integrations.hooks.event import Edit, Event, Message

INSTRUCTIONS = ("AGENTS.md",)
_FILE_HEADER = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)$"
_TAIL_BYTES = 4 * 1024 * 1024  # A command's row holds its output.


def read(message: Message) -> Event | None:
    match message.name:
        case "SessionStart":
            return Event(event.START)
        case "UserPromptSubmit":
            return Event(event.PROMPT, message.text("prompt").strip())
        case "PreToolUse" if message.tool == "apply_patch":
            return Event(event.EDIT, edits=_edits(message))
        case "PostToolUse" if message.tool == "Bash" and _has_failed(message):
            return Event(event.FAILURE, message.text("tool_response"))
        case "Stop" if message.may_go_on:
            return Event(event.STOP)
    return None


def reply(message: Message, text: str) -> dict[str, Any]:
    if message.name == "Stop":
        return {"decision": "block", "reason": text}
    return message.with_output(additionalContext=text)


def _edits(message: Message) -> list[Edit]:
    """Read a patch: a header for each file, then hunks that each open with `@@`."""
    _, *parts = re.split(_FILE_HEADER, message.argument("command"))
    edits = []
    for name, changes in zip(parts[::2], parts[1::2], strict=True):
        touched = [text for hunk in re.split(r"(?m)^@@.*$", changes) for text in _touched(hunk)]
        edits.append(Edit(message.path(name.strip()), touched))
    return edits


def _touched(hunk: str) -> list[str]:
    """Return the texts that a hunk removes or, if it only adds, the lines around the addition."""
    lines = [line for line in hunk.splitlines() if line.startswith((" ", "-"))]
    runs = [
        (mark, "\n".join(line[1:] for line in run))
        for mark, run in groupby(lines, key=lambda line: line[0])
    ]
    return [text for mark, text in runs if mark == "-"] or [text for _, text in runs]


def _has_failed(message: Message) -> bool:
    """Whether a command failed. The event has no exit code, but the transcript's last rows do."""
    call = message.text("tool_use_id")
    with open(message.text("transcript_path"), "rb") as transcript:
        transcript.seek(max(0, os.fstat(transcript.fileno()).st_size - _TAIL_BYTES))
        rows = transcript.read().split(b"\n")[:-1]
    for row in reversed(rows):
        if call.encode() in row and b'"CommandExecution"' in row:
            item = json.loads(row)["payload"].get("item", {})
            if item.get("id") == call:
                return bool(item.get("exit_code"))
    return False
