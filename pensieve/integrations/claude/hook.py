"""`pensieve hook`: whatever happens, it exits 0 within its deadline. Exit 2 blocks the prompt."""

import _thread
import gc
import json
import os
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from pensieve.integrations.claude.event import CATCH_UP, Event

_DEADLINE_SECONDS = 2.5


def main(named_bank: str | None, arguments: Sequence[str]) -> NoReturn:
    gc.disable()  # The process is gone before its garbage matters.
    try:
        if CATCH_UP in arguments:
            _catch_up(named_bank)
        else:
            # Unlike a signal, a thread works on Windows, and while SQLite or stdin is blocked.
            _thread.start_new_thread(_leave_after, (_DEADLINE_SECONDS,))
            _respond(named_bank)
    except BaseException:  # Such as no bank, or a config that other commands will complain of.
        if os.environ.get("PENSIEVE_DEBUG"):
            sys.excepthook(*sys.exc_info())
    os._exit(0)


def _leave_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _respond(named_bank: str | None) -> None:
    event = Event(json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff")))
    if not event.concerns_us:
        return
    from pensieve.api.head_start import HeadStart

    def send(reply: dict[str, str]) -> None:
        document = {"hookSpecificOutput": {"hookEventName": event.name, **reply}}
        sys.stdout.write(json.dumps(document) + "\n")
        sys.stdout.flush()

    with HeadStart(named_bank, event.cwd):
        from pensieve.integrations.claude import events

        events.handle(named_bank, event, send)


def _catch_up(named_bank: str | None) -> None:
    from pensieve.api.hook import catch_up

    gc.enable()
    catch_up(named_bank)
