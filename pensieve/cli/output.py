"""A command's result, and printing it to a pipe or a terminal."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable
from typing import Any

from pensieve.api.display import Listener, bullet, fenced, opens_a_block, printable, wording_of
from pensieve.record import Record

_PATIENCE_SECONDS, _FRAME_SECONDS = 0.7, 0.1
_BAR = 30
_DRIVES_A_TERMINAL = "[\x7f-\x9f\u202a-\u202e\u2066-\u2069]"  # Controls that JSON leaves raw.


class Output(Record):
    data: object  # For --json. None: the command has used stdout itself.
    text: str = ""
    markdown: bool = False
    exit_code: int = 0


def show(output: Output, *, as_json: bool) -> None:
    if output.data is None:
        return
    if as_json:
        text = json_text(output.data)
        print(re.sub(_DRIVES_A_TERMINAL, lambda match: f"\\u{ord(match[0]):04x}", text))
    elif output.markdown and sys.stdout.isatty():
        from pensieve.cli import terminal

        terminal.show(printable(output.text))
    elif output.text:
        print(printable(output.text))
    sys.stdout.flush()


def json_text(value: object) -> str:
    return json.dumps(value, default=vars, ensure_ascii=False, indent=2)


def say(message: str) -> None:
    """Print a message for the user on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def section(heading: str, items: Iterable[str], *, numbered: bool = False) -> str:
    """Return a heading and a list, or "" if there are no items."""
    lines = [bullet(item, f"{at}." if numbered else "-") for at, item in enumerate(items, 1)]
    return f"## {heading}\n\n" + "\n".join(lines) if lines else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def warnings(drift: Iterable[str]) -> list[str]:
    """Format each message of a doubt as a warning in markdown, under its label."""
    return [f"**{wording_of([text]).label}:** this {text}." for text in drift]


def structured(result: object) -> str:
    """Format the result that fits a JSON Schema, or return "" if there is none."""
    return "" if result is None else fenced(json_text(result), "json")


def sourced(
    text: str, source: str | None, label: str | None = None, heading: str | None = None
) -> str:
    """Format a statement with its source at the end of the first line, before any list or code.

    If it opens with code, a list or a table, `heading` is used as the first line.
    """
    first, newline, rest = text.partition("\n")
    if opens_a_block(first) and source:
        first, newline, rest = heading or "", "\n\n", text
    parts = [f"**{label}:**" if label else "", first, f"(`{source}`)" if source else ""]
    return " ".join(filter(None, parts)) + newline + rest


class Console(Listener):
    def __init__(self, dir: str | None = None) -> None:
        if named := dir or os.environ.get("PENSIEVE_DIR"):
            self.dir_flag = ("--dir", named)
        self._started: dict[str, float] = {}
        self._drawn = 0.0

    def warn(self, message: str) -> None:
        say(f"Warning: {message}")

    def notice(self, message: str) -> None:
        say(message)

    def progress(self, label: str, done: int, total: int) -> None:
        """Show a slow step's progress: a bar on a terminal, or a single line elsewhere."""
        now = time.monotonic()
        started = self._started.setdefault(label, now)
        if done >= total:
            if self._drawn and sys.stderr.isatty():
                print("\r" + " " * (_BAR + 40) + "\r", end="", file=sys.stderr, flush=True)
            self._started.pop(label, None)
            self._drawn = 0.0
        elif now - started > _PATIENCE_SECONDS and now - self._drawn > _FRAME_SECONDS:
            if sys.stderr.isatty():
                bar = ("━" * (_BAR * done // total)).ljust(_BAR, "╌")
                print(f"\r{label} {bar} {done:,}/{total:,}", end="", file=sys.stderr, flush=True)
            elif not self._drawn:
                say(f"{label}: {done:,} of {total:,} done…")
            self._drawn = now


def an_item_a_line(document: dict[str, Any]) -> str:
    """Return JSON that costs its reader few tokens, and still has lines to page through."""
    fields = []
    for key, value in document.items():
        if isinstance(value, list) and value:
            items = ",\n".join(f"  {_compact(item)}" for item in value)
            fields.append(f'"{key}": [\n{items}\n]')
        else:
            fields.append(f'"{key}": {_compact(value)}')
    return "{\n" + ",\n".join(fields) + "\n}"


def _compact(value: object) -> str:
    return json.dumps(value, default=_filled_fields, ensure_ascii=False)


def _filled_fields(record: object) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value}
