"""What a command returns, and how it reaches a pipe or a terminal."""

import json
import re
import sys
import time
from collections.abc import Iterable

from pensieve.bank.folder import Bank, Listener
from pensieve.record import Record
from pensieve.text.escape import bullet, printable

_PATIENCE_SECONDS = 0.7
_BAR = 30


class Output(Record):
    data: object  # For --json. None: the command has used stdout itself.
    text: str = ""
    markdown: bool = False
    exit_code: int = 0
    changed: Bank | None = None  # The bank, if its routes may have changed.


def show(output: Output, *, as_json: bool) -> None:
    if output.data is None:
        return
    if as_json:
        text = json.dumps(output.data, default=vars, ensure_ascii=False, indent=2)
        print(
            re.sub(
                "[\x7f-\x9f\u202a-\u202e\u2066-\u2069]",
                lambda match: f"\\u{ord(match[0]):04x}",
                text,
            )
        )
    elif output.markdown and sys.stdout.isatty():
        from pensieve.cli import terminal

        terminal.show(printable(output.text))
    elif output.text:
        print(printable(output.text))
    sys.stdout.flush()


def say(message: str) -> None:
    """A message for the person, on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def section(heading: str, items: Iterable[str], empty: str = "", *, numbered: bool = False) -> str:
    body = (
        "\n".join(bullet(item, f"{at}." if numbered else "-") for at, item in enumerate(items, 1))
        or empty
    )
    return f"## {heading}\n\n{body}" if body else ""


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def sourced(
    text: str, source: str | None, label: str | None = None, heading: str | None = None
) -> str:
    """A statement with its source at the end of its first line, ahead of any list or code.

    One that opens with code, a list or a table is put under its heading.
    """
    first, newline, rest = text.partition("\n")
    if re.match(r"```|\||- |\d+\. ", first) and source:
        first, newline, rest = heading or "", "\n\n", text
    parts = [f"**{label}:**" if label else "", first, f"(`{source}`)" if source else ""]
    return " ".join(filter(None, parts)) + newline + rest


class Console(Listener):
    def __init__(self) -> None:
        self._started: dict[str, float] = {}
        self._drawn = 0.0

    def warn(self, message: str) -> None:
        say(f"Warning: {message}")

    def notice(self, message: str) -> None:
        say(message)

    def progress(self, label: str, done: int, total: int) -> None:
        """A bar on a terminal and one line elsewhere, once a step has gone on long enough to wonder about."""
        now = time.monotonic()
        if done >= total:
            if self._drawn and sys.stderr.isatty():
                print("\r" + " " * (_BAR + 40) + "\r", end="", file=sys.stderr, flush=True)
            self._started.pop(label, None)
            self._drawn = 0.0
        elif (
            now - self._started.setdefault(label, now) > _PATIENCE_SECONDS
            and now - self._drawn > 0.1
        ):
            if sys.stderr.isatty():
                bar = ("━" * (_BAR * done // total)).ljust(_BAR, "╌")
                print(f"\r{label} {bar} {done:,}/{total:,}", end="", file=sys.stderr, flush=True)
            elif not self._drawn:
                say(f"{label}: {done:,} of {total:,} done…")
            self._drawn = now
