"""What Pensieve does on each event. It calls no LLM and changes no note."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from pensieve.api.display import printable
from pensieve.api.hook import Hooks, IndexNotReady, is_nested_run
from pensieve.integrations.hooks import event as events
from pensieve.integrations.hooks.event import Adapter, Edit, Event, Message

_ENOUGH_CHARS = 4_000  # Past this, the other files of one edit wait for their next.


def handle(
    named_bank: str | None,
    adapter: Adapter,
    message: Message,
    event: Event,
    send: Callable[[dict[str, Any]], None],
) -> None:
    if is_nested_run():
        return
    session, subagent = message.text("session_id"), message.text("agent_id")
    hooks = Hooks(named_bank, message.cwd, session, subagent, adapter.INSTRUCTIONS)
    conversation = hooks.conversation
    is_start = event.kind == events.START
    is_main_start = is_start and not subagent
    is_plugin = bool(os.environ.get("CLAUDE_PLUGIN_ROOT"))
    source = message.text("source")
    if is_start and conversation.is_echo(f"{message.name} {source}", is_plugin=is_plugin):
        return
    if event.cost and (reason := conversation.spend(message.text("tool_use_id"), event.cost)):
        denial = {"permissionDecision": "deny", "permissionDecisionReason": f"Pensieve: {reason}"}
        send(message.with_output(**denial))
        return
    if event.is_wand and event.kind in (events.START, events.PROMPT):
        conversation.new_budget()
    if is_main_start and source != "resume":
        conversation.start_over()
    try:
        if text := _context_for(hooks, message, event):
            send(adapter.reply(message, printable(text)))
        if is_start or (event.kind == events.EDITED and hooks.is_in_bank(event.edits[0].path)):
            hooks.sync_memory_files()
        if is_main_start:
            hooks.record_start()
    except IndexNotReady:  # Leave it for now, and be ready for the next event.
        hooks.run_in_background("hook", events.CATCH_UP)


def _context_for(hooks: Hooks, message: Message, event: Event) -> str:
    match event.kind:
        case events.START:
            return hooks.on_start(for_wand=event.is_wand)
        case events.PROMPT if _is_request(event.text):
            return hooks.on_prompt(event.text)
        case events.EDIT:
            return _on_edits(hooks, event.edits)
        case events.FAILURE:
            return hooks.on_failure(event.text)
        case events.STOP:
            return hooks.on_stop(message.text("transcript_path"), is_attended=event.is_attended)
    return ""


def _on_edits(hooks: Hooks, edits: Sequence[Edit]) -> str:
    texts: list[str] = []
    for edit in edits:
        if sum(map(len, texts)) < _ENOUGH_CHARS:
            texts.append(hooks.on_edit(edit.path, edit.touched))
    return "\n".join(filter(None, texts))


def _is_request(prompt: str) -> bool:
    """Whether a prompt is neither empty nor a slash command. It may open with a path."""
    return bool(prompt) and prompt.split(maxsplit=1)[0].rfind("/") != 0
