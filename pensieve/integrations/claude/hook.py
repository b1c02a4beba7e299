"""`pensieve hook`: whatever happens, it exits 0 within its deadline. Exit 2 would block the user's prompt."""

import _thread
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

_DEADLINE_SECONDS = 2.5


def main(arguments: Sequence[str]) -> NoReturn:
    # A thread rather than a signal: it also works on Windows, and while SQLite or a read of stdin is blocked.
    _thread.start_new_thread(_leave_after, (_DEADLINE_SECONDS,))
    try:
        _respond(arguments)
    except BaseException:
        if os.environ.get("PENSIEVE_DEBUG"):
            sys.excepthook(*sys.exc_info())
    os._exit(0)


def _leave_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _respond(arguments: Sequence[str]) -> None:
    event = json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff"))
    from pensieve.bank.folder import NESTED, Bank, Listener
    from pensieve.errors import InputError
    from pensieve.integrations.claude import events

    class Silent(Listener):
        def warn(self, message: str) -> None:
            pass

    if os.environ.get(NESTED) or not events.concerns_us(event):
        return
    named = arguments[arguments.index("--dir") + 1] if "--dir" in arguments[:-1] else None
    with suppress(InputError):  # No bank here, or a config that other commands will complain of.
        bank = Bank.find(named, Silent(), cwd=str(event.get("cwd") or ".")).reloaded()
        if reply := events.reply(bank, event):
            document = {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **reply}}
            sys.stdout.write(json.dumps(document) + "\n")
            sys.stdout.flush()
