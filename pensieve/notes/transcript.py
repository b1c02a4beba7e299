"""An agent's transcript: what the user and the agent said, and the tools that were called.

What the client or a hook put in is left out, so Pensieve never takes in its own words.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pensieve.errors import InputError
from pensieve.notes import transcript_rows
from pensieve.notes.transcript_rows import ASSISTANT, USER, Block, as_blocks
from pensieve.record import Record
from pensieve.text import speakers

__all__ = ["ASSISTANT", "USER", "Call", "Message", "Step", "read"]
_FROM_THE_CLIENT = (
    r"\s*(?:<(?:command-|local-command-|bash-|task-notification)|\[Request interrupted"
    r"|Stop hook feedback)"
)
# How the client reports a tool call that the user turned down with a reason.
_REFUSED = r"(?s)The user doesn't want to proceed.*?the user said:\s*(.+?)(?:\n\nNote: .*)?$"


class Message(Record):
    line: int
    role: str
    text: str
    is_refusal: bool = False  # The user's reason for turning a tool call down.


class Call(Record):
    tool: str
    arguments: dict[str, Any]
    output: str
    failed: bool

    @property
    def command(self) -> str:
        return str(self.arguments.get("command") or "")


Step = Message | Call


def read(path: Path, *, last_bytes: int | None = None) -> list[Step]:
    """Return a transcript's steps in order. Bad lines are skipped: the last may be half written."""
    steps: list[Step] = []
    waiting: dict[str, dict[str, Any]] = {}
    for line, role, block in _blocks(path, last_bytes):
        match block.get("type"):
            case "text":
                if text := _spoken(str(block.get("text") or "")):
                    steps.append(Message(line, role, text))
            case "tool_use":
                waiting[str(block.get("id"))] = block
            case "tool_result":
                steps.append(_outcome(line, waiting.pop(str(block.get("tool_use_id")), {}), block))
    return steps


def _blocks(path: Path, last_bytes: int | None) -> Iterator[tuple[int, str, Block]]:
    rows: dict[object, tuple[int, str, list[Block]]] = {}
    for number, line in enumerate(_lines(path, last_bytes), 1):
        with suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
            row = json.loads(line)
            # Gemini CLI writes a row again, under the same id, each time that it changes.
            rows[row.get("id", number)] = (number, *transcript_rows.read(row))
    for number, role, blocks in rows.values():
        if role in (USER, ASSISTANT):
            yield from ((number, role, block) for block in blocks)


def _lines(path: Path, last_bytes: int | None) -> Iterator[bytes]:
    try:
        with path.open("rb") as stream:
            if last_bytes and os.fstat(stream.fileno()).st_size > last_bytes:
                stream.seek(-last_bytes, os.SEEK_END)
            yield from stream
    except OSError as error:
        raise InputError(f"Cannot read the transcript {path}: {error.strerror}.") from None


def _spoken(text: str) -> str:
    text = speakers.spoken(text).encode("utf-8", "replace").decode()
    return "" if re.match(_FROM_THE_CLIENT, text) else text


def _outcome(line: int, use: dict[str, Any], result: dict[str, Any]) -> Step:
    output = "\n".join(str(block.get("text", "")) for block in as_blocks(result.get("content")))
    failed = bool(result.get("is_error"))
    if failed and (refusal := re.match(_REFUSED, output)):
        return Message(line, USER, _spoken(refusal[1]), is_refusal=True)
    arguments = use.get("input")
    return Call(
        str(use.get("name")), arguments if isinstance(arguments, dict) else {}, output, failed
    )
