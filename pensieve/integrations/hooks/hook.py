"""`pensieve hook`: whatever happens, it exits 0 within its deadline. Exit 2 blocks the prompt."""

import _thread
import gc
import json
import os
import sys
import time
from importlib import import_module
from typing import Any, NoReturn

from pensieve.integrations.hooks.event import START, Message, Reply

_DEADLINE_SECONDS = 2.5
_START_DEADLINE_SECONDS = 15  # A fresh clone has its index to build.
# The other clients that run Claude Code's hooks, each with a field that gives its events away.
_GUESTS = {"cursor": "workspace_roots", "copilot": "timestamp"}


class _Deadline:
    """Ends the process `seconds` after its making. They may be raised meanwhile."""

    def __init__(self) -> None:
        self.seconds: float = _DEADLINE_SECONDS
        # Unlike a signal, a thread works on Windows, and while SQLite or stdin is blocked.
        _thread.start_new_thread(self._wait, (time.monotonic(),))

    def _wait(self, start: float) -> None:
        while (left := start + self.seconds - time.monotonic()) > 0:
            time.sleep(left)
        os._exit(0)


def main(named_bank: str | None, agent: str | None) -> NoReturn:
    """Answer the event on stdin. Claude Code's hooks name no `agent`."""
    gc.disable()  # The process is gone before its garbage matters.
    try:
        _respond(named_bank, agent, _Deadline())
    except BaseException:  # Such as no bank, or a config that other commands will complain of.
        if os.environ.get("PENSIEVE_DEBUG"):
            sys.excepthook(*sys.exc_info())
    os._exit(0)


def _sender(fields: dict[str, Any]) -> str:
    """Return the agent that sent an event through Claude Code's hooks."""
    return next((agent for agent, field in _GUESTS.items() if field in fields), "claude")


def _respond(named_bank: str | None, agent: str | None, deadline: _Deadline) -> None:
    fields = json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").removeprefix("\ufeff"))
    adapter = import_module(f"pensieve.integrations.hooks.{agent or _sender(fields)}")
    message: Message = adapter.Adapter(fields)
    event = message.event()
    if event is None:
        return
    if event.kind == START:
        deadline.seconds = _START_DEADLINE_SECONDS
    from pensieve.integrations.hooks import handling

    installation = agent or ("plugin" if os.environ.get("CLAUDE_PLUGIN_ROOT") else "claude")
    handling.handle(named_bank, installation, message, event, _send)


def _send(reply: Reply) -> None:
    sys.stdout.write(json.dumps(reply) + "\n")
    sys.stdout.flush()
