"""One row of a transcript of Claude Code, Codex or Gemini CLI, as blocks in Claude Code's form.

A block's `type` is `text`, `tool_use` or `tool_result`.
"""

import re
from typing import Any

USER, ASSISTANT = "user", "assistant"
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# For the rows of an older Codex, which does not label what it adds to the user's messages.
_FROM_CODEX = r"(?s)\s*(?:# AGENTS\.md instructions.*|<(\w+)\b[^>]*>.*</\1>)\s*"

Block = dict[str, Any]


def read(row: dict[str, Any]) -> tuple[str, list[Block]]:
    """Return who speaks in a row, and its blocks. Raises on a row of no known form."""
    if "payload" in row:
        return _of_codex(row["type"], row["payload"])
    if "content" in row and "id" in row:
        return _of_gemini(row)
    return _of_claude(row)


def as_blocks(content: object) -> list[Block]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [_text(content)] if isinstance(content, str) else []


def _of_claude(row: dict[str, Any]) -> tuple[str, list[Block]]:
    if any(map(row.get, _NOT_SPOKEN)):
        return USER, []
    if row["type"] != "attachment":
        return row["type"], as_blocks(row["message"]["content"])
    attached = row["attachment"]  # A message that was typed in mid-turn is one.
    is_queued = attached["type"] == "queued_command"
    is_typed = attached.get("commandMode", "prompt") == "prompt" and not attached.get("isMeta")
    return USER, as_blocks(attached["prompt"] if is_queued and is_typed else None)


def _of_codex(kind: str, payload: dict[str, Any]) -> tuple[str, list[Block]]:
    if kind == "response_item" and payload["type"] == "message":
        texts = [block.get("text", "") for block in payload["content"]]
        if payload["role"] == USER:
            texts = _typed_in_codex(payload, texts)
        return payload["role"], list(map(_text, texts))
    item = payload["item"]
    if item["type"] != "CommandExecution":
        return ASSISTANT, []
    arguments, output = {"command": item["command"][-1]}, item.get("aggregated_output")
    return ASSISTANT, _call("Bash", arguments, output, failed=bool(item.get("exit_code")))


def _typed_in_codex(message: dict[str, Any], texts: list[str]) -> list[str]:
    labels = message.get("internal_chat_message_metadata_passthrough") or {}
    if kinds := labels.get("content_item_kinds"):
        return [text for text, kind in zip(texts, kinds, strict=True) if kind == "user.text"]
    return [text for text in texts if not re.fullmatch(_FROM_CODEX, text)]


def _of_gemini(row: dict[str, Any]) -> tuple[str, list[Block]]:
    # `displayContent` is the prompt as typed, without the files that it brought in.
    parts = as_blocks(row.get("displayContent") or row["content"])
    blocks = [_text(part["text"]) for part in parts if "text" in part and not part.get("thought")]
    for call in row.get("toolCalls", ()):
        if call["name"] == "run_shell_command":
            blocks += _call("Bash", call["args"], call.get("resultDisplay"), failed=False)
    return ASSISTANT if row["type"] == "gemini" else row["type"], blocks


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _call(tool: str, arguments: object, output: object, *, failed: bool) -> list[Block]:
    return [
        {"type": "tool_use", "name": tool, "input": arguments},
        {"type": "tool_result", "content": output, "is_error": failed},
    ]
