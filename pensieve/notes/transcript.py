"""Reading a transcript of Claude Code, Codex or Gemini CLI: what was said.

Of Claude Code the tool calls are read too, for the nudge at the end of a turn.
What the client or a hook put in is left out, so Pensieve never takes in its own words.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from pensieve.errors import InputError
from pensieve.record import Record
from pensieve.text import speakers
from pensieve.text.escape import encodable

USER, ASSISTANT = "user", "assistant"
PACKED = ".zst"  # Codex compresses its older transcripts.
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_FROM_THE_CLIENT = ("[Request interrupted", "Stop hook feedback", "# AGENTS.md instructions")
# How the client reports a tool call that the user turned down with a reason.
_REFUSED = r"(?s)The user doesn't want to proceed.*?the user said:\s*(.+?)(?:\n\nNote: .*)?$"

# Part of a row, in Claude Code's form. Its `type` is `text`, `tool_use` or `tool_result`.
_Block = dict[str, Any]


class Utterance(Record):
    line: int
    role: str
    text: str
    is_refusal: bool = False  # The user's reason for turning a tool call down.
    time: str = ""  # In ISO 8601, if its row has one.


class Call(Record):
    tool: str
    arguments: dict[str, Any]
    output: str
    failed: bool

    @property
    def command(self) -> str:
        return str(self.arguments.get("command") or "")


Step = Utterance | Call


class _Row(Record):
    line: int
    time: str
    role: str
    blocks: list[_Block]


def read(
    path: Path,
    *,
    last_bytes: int | None = None,
    on_bad_line: Callable[[int], None] = lambda number: None,
) -> list[Step]:
    """Return a transcript's steps in order. A line that is no JSON is skipped.

    `on_bad_line` is given its number, unless it ends a conversation and may be half written.
    """
    steps: list[Step] = []
    waiting: dict[str, dict[str, Any]] = {}
    for row in _rows(path, last_bytes, on_bad_line):
        for block in row.blocks:
            match block.get("type"):
                case "text":
                    if text := _spoken(str(block.get("text") or "")):
                        steps.append(Utterance(row.line, row.role, text, time=row.time))
                case "tool_use":
                    waiting[str(block.get("id"))] = block
                case "tool_result":
                    use = waiting.pop(str(block.get("tool_use_id")), {})
                    steps.append(_outcome(row, use, block))
    return steps


def _rows(path: Path, last_bytes: int | None, on_bad_line: Callable[[int], None]) -> list[_Row]:
    rows: dict[object, _Row] = {}
    for number, line in enumerate(lines(path, last_bytes), 1):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            if line.strip() and (line.endswith(b"\n") or not rows):
                on_bad_line(number)
            continue
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            time = str(row.get("timestamp") or "")
            # Gemini CLI writes a row again, under the same id, each time that it changes.
            rows[row.get("id", number)] = _Row(number, time, *_read_row(row))
    return [row for row in rows.values() if row.role in (USER, ASSISTANT)]


def lines(path: Path, last_bytes: int | None = None) -> Iterator[bytes]:
    """Yield a transcript's lines. Raises InputError if it cannot be read."""
    try:
        with path.open("rb") as stream:
            if last_bytes and os.fstat(stream.fileno()).st_size > last_bytes:
                stream.seek(-last_bytes, os.SEEK_END)
            yield from _unpacked(stream) if path.suffix == PACKED else stream
    except OSError as error:
        raise InputError(f"Cannot read the transcript {path}: {error.strerror}.") from None


def _unpacked(stream: BinaryIO) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        yield from zstd.open(stream)
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "it is damaged") from None


def _spoken(text: str) -> str:
    text = encodable(speakers.spoken(text))
    return "" if text.startswith(_FROM_THE_CLIENT) else text


def _outcome(row: _Row, use: dict[str, Any], result: dict[str, Any]) -> Step:
    output = "\n".join(str(block.get("text", "")) for block in _as_blocks(result.get("content")))
    failed = bool(result.get("is_error"))
    if failed and (refusal := re.match(_REFUSED, output)):
        return Utterance(row.line, USER, _spoken(refusal[1]), is_refusal=True, time=row.time)
    arguments = use.get("input")
    return Call(
        str(use.get("name")), arguments if isinstance(arguments, dict) else {}, output, failed
    )


# The rows of each client


def _read_row(row: dict[str, Any]) -> tuple[str, list[_Block]]:
    """Return who speaks in a row, and its blocks. Raises on a row of no known form."""
    if row.get("type") == "response_item":
        role, texts = _of_codex(row["payload"])
    elif "content" in row and "id" in row:
        role, texts = _of_gemini(row)
    else:
        return _of_claude(row)
    return role, [block for text in texts for block in _as_blocks(text)]


def _as_blocks(content: object) -> list[_Block]:
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if isinstance(content, str) else []


def _of_claude(row: dict[str, Any]) -> tuple[str, list[_Block]]:
    if any(map(row.get, _NOT_SPOKEN)):
        return USER, []
    if row["type"] != "attachment":
        return row["type"], _as_blocks(row["message"]["content"])
    attached = row["attachment"]  # A message that was typed in mid-turn is one.
    is_queued = attached["type"] == "queued_command"
    is_typed = attached.get("commandMode", "prompt") == "prompt" and not attached.get("isMeta")
    return USER, _as_blocks(attached["prompt"] if is_queued and is_typed else None)


def _of_codex(message: dict[str, Any]) -> tuple[str, list[str]]:
    texts = [block.get("text", "") for block in message["content"]]
    labels = message.get("internal_chat_message_metadata_passthrough") or {}
    kinds = labels.get("content_item_kinds")  # An older Codex does not label what it adds.
    if message["role"] == USER and kinds:
        texts = [text for text, kind in zip(texts, kinds, strict=True) if kind == "user.text"]
    return message["role"], texts


def _of_gemini(row: dict[str, Any]) -> tuple[str, list[str]]:
    # `displayContent` is the prompt as typed, without the files that it brought in.
    parts = _as_blocks(row.get("displayContent") or row["content"])
    texts = [part["text"] for part in parts if "text" in part and not part.get("thought")]
    return ASSISTANT if row["type"] == "gemini" else row["type"], texts
