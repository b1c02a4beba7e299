"""What Pensieve does on each Claude Code event. It calls no LLM and changes no note."""

import os
from collections.abc import Callable

from pensieve.api.display import printable
from pensieve.api.hook import Hooks, IndexNotReady, is_nested_run
from pensieve.integrations.claude.event import CATCH_UP, EDITS, Event

_NOT_TYPED = "<task-notification>"


def handle(named_bank: str | None, event: Event, send: Callable[[dict[str, str]], None]) -> None:
    if is_nested_run():
        return
    hooks = Hooks(named_bank, event.cwd, event.text("session_id"), event.text("agent_id"))
    conversation = hooks.conversation
    is_start = event.name in ("SessionStart", "SubagentStart")
    is_plugin = bool(os.environ.get("CLAUDE_PLUGIN_ROOT"))
    if is_start and conversation.is_echo(
        f"{event.name} {event.text('source')}", is_plugin=is_plugin
    ):
        return
    if event.is_wand and event.name == "PreToolUse" and event.cost:
        if reason := conversation.spend(event.text("tool_use_id"), event.cost):
            send({"permissionDecision": "deny", "permissionDecisionReason": f"Pensieve: {reason}"})
            return
    if event.is_wand and (is_start or event.name == "UserPromptSubmit"):
        conversation.new_budget()
    if event.name == "SessionStart" and event.text("source") != "resume":
        conversation.start_over()
    try:
        if text := _context_for(hooks, event):
            send({"additionalContext": printable(text)})
        if is_start or (event.name == "PostToolUse" and hooks.is_in_bank(event.edited)):
            hooks.sync_memory_files()
        if event.name == "SessionStart":
            hooks.record_start()
    except IndexNotReady:  # Leave it for now, and be ready for the next event.
        hooks.run_in_background("hook", CATCH_UP)


def _context_for(hooks: Hooks, event: Event) -> str:
    match event.name:
        case "SessionStart" | "SubagentStart":
            return hooks.on_start(for_wand=event.is_wand)
        case "UserPromptSubmit" if _is_typed_request(prompt := event.text("prompt").strip()):
            return hooks.on_prompt(prompt)
        case "PreToolUse" if event.tool in EDITS:
            return hooks.on_edit(event.edited, event.replaced)
        case "PostToolUseFailure":
            return hooks.on_failure(event.text("error"))
        case "Stop":
            return hooks.on_stop(event.text("transcript_path"), is_attended=event.is_attended)
    return ""


def _is_typed_request(prompt: str) -> bool:
    """Whether a prompt is neither the client's own nor a slash command. It may open with a path."""
    if not prompt or prompt.startswith(_NOT_TYPED):
        return False
    return prompt.split(maxsplit=1)[0].rfind("/") != 0
