"""`pensieve hook`: whatever happens, it exits 0 within its deadline. Exit 2 blocks the prompt."""

import _thread
import gc
import json
import os
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn, cast

from pensieve.integrations.hooks.event import CATCH_UP, Adapter, Message

_DEADLINE_SECONDS = 2.5


def main(named_bank: str | None, arguments: Sequence[str]) -> NoReturn:
    gc.disable()  # The process is gone before its garbage matters.
    try:
        if CATCH_UP in arguments:
            _catch_up(named_bank)
        else:
            # Unlike a signal, a thread works on Windows, and while SQLite or stdin is blocked.
            _thread.start_new_thread(_leave_after, (_DEADLINE_SECONDS,))
            _respond(named_bank, _adapter(arguments))
    except BaseException:  # Such as no bank, or a config that other commands will complain of.
        if os.environ.get("PENSIEVE_DEBUG"):
            sys.excepthook(*sys.exc_info())
    os._exit(0)


def _leave_after(seconds: float) -> None:
    time.sleep(seconds)
    os._exit(0)


def _adapter(arguments: Sequence[str]) -> Adapter:
    """Import the adapter that `--agent` names."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    name = words[words.index("--agent") + 1] if "--agent" in words else "claude"
    return cast(Adapter, import_module(f"pensieve.integrations.hooks.{name}"))


def _respond(named_bank: str | None, adapter: Adapter) -> None:
    sent = sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff")
    message = Message(json.loads(sent))
    event = adapter.read(message)
    if event is None:
        return
    from pensieve.integrations.hooks import handling

    handling.handle(named_bank, adapter, message, event, _send)


def _send(reply: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(reply) + "\n")
    sys.stdout.flush()


def _catch_up(named_bank: str | None) -> None:
    from pensieve.api.hook import catch_up

    gc.enable()
    catch_up(named_bank)
